"""The desktop firmware and the real nodes, each in a process, with a wire between them that can misbehave.

Simulated time moves only once every message that is due has arrived, so that a loaded machine changes no outcome.
"""

import os
import time
from collections import deque
from contextlib import ExitStack, contextmanager

from firmware.rig import ENGAGED, PATIENCE, STANDBY, Board, LinkStatus, Rig
from graph_processes import Processes, new_namespace, probe
from rclpy.qos import qos_profile_sensor_data as best_effort
from std_srvs.srv import SetBool

from smc_rl_control import load_design, msg
from smc_rl_control.ros.graph import Flight

BRIDGE = "microros_vehicle"
GLANCE = 0.05
"""How long to wait for a message that may never come, as the middleware is still connecting, s."""


def intact(message):
    return [message]


class Wire:
    """`upward` and `downward` turn each state and each command into the list of those that arrive."""

    def __init__(self, program, design, processes, watcher):
        self.program, self.processes, self.watcher = program, processes, watcher
        self.upward = self.downward = intact
        self.agent_present = True
        self.state, self.delivered = None, deque(maxlen=200)
        self._states, self._commands = [], []
        node = watcher.node
        self._to_bridge = node.create_publisher(msg.BoardState, "board/state", best_effort)
        self._to_board = node.create_publisher(msg.BoardCommand, "far/board/command", best_effort)
        traces = node.create_publisher(msg.BoardTrace, "board/trace", best_effort)
        node.create_subscription(msg.BoardState, "far/board/state", self._states.append, best_effort)
        node.create_subscription(msg.BoardCommand, "board/command", self._commands.append, best_effort)
        node.create_subscription(msg.BoardTrace, "far/board/trace", lambda trace: traces.publish(trace), best_effort)
        self._service = node.create_client(SetBool, "engage")
        self.rig = Rig(self._boot(), design, angles=(0, 0, 2.0))
        self.rig.step()

    def reset_board(self):
        """With the same boot id, which is the worst case."""
        self.rig.board.close()
        self.rig.board, self.rig.sample.micros = self._boot(), 0
        self.rig.step()

    def link(self):
        return self.rig.board.ask(b"L" + bytes([self.agent_present]), LinkStatus)

    def tick(self, *, answered=True, sure=True):
        """Up to the next measurement. Unless `sure`, messages may be lost. Returns whether the answer came."""
        last = self.rig.report().tick
        while (tick := self.rig.report().tick) == last:
            self.rig.step()
        if not self._wait(lambda: self._states and self._states[-1].tick == tick, sure):
            return False
        self.state = self._states[-1]
        self._states.clear()
        arriving = self.upward(self.state)
        for state in arriving:
            self._to_bridge.publish(state)
        if not (arriving and answered):
            return False
        newest = max(state.tick for state in arriving)
        came = self._wait(lambda: any(command.tick == newest for command in self._commands), sure)
        commands = [each for command in self._commands for each in self.downward(command)]
        self._commands.clear()
        delivered = [self.deliver(command, sure) for command in commands]
        return came and all(delivered)

    def fly(self, ticks, status=ENGAGED, after=""):
        for _ in range(ticks):
            self.tick()
            assert self.state.status == status, (after, self.state, self._logs())

    def deliver(self, command, sure=True):
        count = self.link().commands
        self._to_board.publish(command)
        self.delivered.append(command)
        return self._wait(lambda: self.link().commands > count, sure, pause=0.0002)

    def connect(self):
        """Until messages pass both ways, and the pilot flies."""
        deadline = time.monotonic() + 2 * PATIENCE
        while not (self.tick(sure=False) and self.state.status == STANDBY):
            assert time.monotonic() < deadline, self._logs()

    def request(self, engaged=True):
        """A new server may answer before it can reach the client, so ask again."""
        for _ in range(round(PATIENCE)):
            self.watcher.until(self._service.service_is_ready)
            answer = self._service.call_async(SetBool.Request(data=engaged))
            self.watcher.executor.spin_until_future_complete(answer, timeout_sec=2.0)
            if answer.done():
                return answer.result()
        raise AssertionError(self._logs())

    def engage(self):
        """As a user would: ask until the nodes are up and the board holds."""
        deadline = time.monotonic() + 2 * PATIENCE
        while time.monotonic() < deadline:
            self.request()
            self.tick(sure=False)
            if self.state.status == ENGAGED and self.tick(sure=False) and self.state.status == ENGAGED:
                return
        raise AssertionError(self._logs())

    def counts(self):
        """Of the bridge's newest diagnostic."""
        statuses = [status for message in self.watcher.seen["diagnostics"] for status in message.status]
        own = [status for status in statuses if status.name.endswith(BRIDGE)]
        return {pair.key: int(pair.value) for pair in own[-1].values} if own else {}

    def _boot(self):
        domain = int(os.environ.get("ROS_DOMAIN_ID") or 0)
        return Board(self.program, namespace=f"{self.processes.namespace}/far", domain=domain)

    def _wait(self, condition, sure, pause=0.005):
        deadline = time.monotonic() + (PATIENCE if sure else GLANCE)
        while not condition():
            if time.monotonic() > deadline:
                assert not sure, self._logs()
                return False
            self.watcher.executor.spin_once(timeout_sec=pause)
        return True

    def _logs(self):
        return "\n".join(self.processes.log(name)[-1500:] for name in self.processes.nodes)


@contextmanager
def wired(program, design, folder, scenario="", **options):
    """The graph as hardware.launch.py starts it, but for the wall-clock limits, which simulated time would trip."""
    extra = {BRIDGE: {"board_timeout": 3600.0}, "smc_controller": {"policy_timeout": 2.0}}
    flight = Flight(design, scenario, "microros", allow_uncertified=True, extra=extra, **options)
    with ExitStack() as stack:
        watcher = stack.enter_context(probe(namespace := new_namespace(), "diagnostics"))
        processes = stack.enter_context(Processes(flight.nodes(), folder, namespace))
        wire = Wire(program, load_design(design), processes, watcher)
        stack.callback(lambda: wire.rig.board.close())
        wire.connect()
        yield wire
        wire.rig.assert_within_limits()

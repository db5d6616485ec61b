"""The bridge against a scripted board, and the programs around it."""

import math
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from graph_processes import PATIENCE, new_namespace
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import serialize_message
from scipy.spatial.transform import Rotation
from std_srvs.srv import SetBool

from smc_rl_control import load_model, make_design, msg
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.export.sources import design_id
from smc_rl_control.ros.microros.agent import BAUD, agent_command, running_agent
from smc_rl_control.ros.microros.bridge import MIN_PERIOD
from smc_rl_control.ros.microros.clock import BoardClock
from smc_rl_control.ros.microros.frames import measured_motion
from smc_rl_control.ros.process import running

State, Command = msg.BoardState, msg.BoardCommand
MILLISECOND = 1_000_000


class ScriptedBoard:
    """Hands states to the bridge directly, and notes what it publishes."""

    def __init__(self, host):
        self.host, (self.bridge,) = host, host.nodes.values()
        self.tick, self.fields = 100, {"session": 5, "consent": True, "design": design_id(self.bridge.design)}
        self.commands, self.imu = [], []
        self.bridge._commands.publish = self.commands.append
        self.bridge.channels["imu"].receivers.append(self.imu.append)

    def report(self, **changes):
        self.tick += 1
        self.fields |= changes
        fields = {"protocol": State.PROTOCOL, "quaternion": [1.0, 0.0, 0.0, 0.0]} | self.fields
        self.bridge._on_bytes(serialize_message(State(tick=self.tick, time=20_000 * self.tick, **fields)))

    def answer(self, rates=(0.0, 0.0, 0.0)):
        self.bridge.apply(msg.RateCommand(header=self.imu[-1].header, body_rates=rates, thrust=9.0))
        return self.commands[-1]

    def engage(self):
        return self.bridge._on_engage(SetBool.Request(data=True), SetBool.Response())


@contextmanager
def scripted(namespace=None, **parameters):
    defaults = {"design": "pid", "allow_uncertified": True, "board_timeout": 3600.0}
    with running({"microros_vehicle": defaults | parameters}, namespace or new_namespace()) as host:
        yield ScriptedBoard(host)


@pytest.fixture
def board():
    with scripted() as made:
        yield made


def test_known_absolute_poses():
    def convert(yaw, pitch, roll):
        attitude = np.roll(Rotation.from_euler("ZYX", [yaw, pitch, roll]).as_quat(), 1).tolist()
        motion = measured_motion(
            State(quaternion=attitude, body_rates=[1.0, 2.0, 3.0], position=[1.0, 2.0, -3.0], velocity=[4.0, 0.0, 5.0])
        )
        assert [motion.body_rates.tolist(), motion.position.tolist()] == [[1, -2, -3], [2, 1, 3]]
        assert motion.velocity.tolist() == [0, 4, -5]
        return Rotation.from_quat(np.roll(motion.quaternion, -1))

    nose, left_wing = np.eye(3)[:2]
    assert convert(0, 0, 0).apply(nose) == pytest.approx([0, 1, 0], abs=1e-6)  # North.
    assert convert(math.pi / 2, 0, 0).apply(nose) == pytest.approx([1, 0, 0], abs=1e-6)  # East.
    assert convert(0, math.pi / 6, 0).apply(nose) == pytest.approx([0, 0.75**0.5, 0.5], abs=1e-6)  # Climbing.
    assert convert(0, 0, math.pi / 6).apply(left_wing) == pytest.approx([-(0.75**0.5), 0, 0.5], abs=1e-6)


@pytest.mark.parametrize(("change", "words"), [({"protocol": 2}, "protocol 2"), ({"design": 1}, "0000000000000001")])
def test_another_protocol_or_design_is_refused(board, change, words):
    board.report(**change)
    answer = board.engage()
    assert (answer.success, board.commands, board.imu) == (False, [], [])
    assert words in answer.message


def test_each_refusal_to_engage_names_its_cause(board):
    assert "board/state: nothing publishes it" in board.engage().message
    board.report(consent=False)
    assert "switch" in board.engage().message
    board.report(consent=True, cause=State.CAUSE_SELF_TEST)
    assert "self-test" in board.engage().message
    board.report(cause=State.CAUSE_TILT, status=State.LEVELLING)
    assert "not yet" in board.engage().message
    assert {command.action for command in board.commands} == {Command.RELEASE}


def test_only_a_nodes_answer_keeps_the_board_alive(board):
    board.report()
    assert board.engage().success
    board.report()
    command = board.answer((0.5, 1.0, -2.0))
    assert (command.action, command.session, command.tick) == (Command.ENGAGE, 5, board.tick)
    assert [*command.setpoint, command.thrust] == [0.5, -1, 2, 9]
    board.commands.clear()
    for _ in range(3):
        board.report(status=State.ENGAGED)
    assert board.bridge.engaged
    assert board.commands == []
    assert board.answer().action == Command.FOLLOW
    board.answer()
    assert len(board.commands) == 1


def test_a_chirp_starts_from_the_pilots_heading_and_tells_the_board_of_its_excitation():
    with scripted(scenario="chirp", scripted=True, mode="onboard") as board:
        board.report()
        board.engage()
        for _ in range(200):
            board.report(status=State.ENGAGED)
    flown = board.commands[1:-1]
    assert all(command.pilot_thrust and command.onboard for command in flown)
    assert np.array([command.setpoint for command in flown]) == pytest.approx(np.tile([0, 0, math.pi / 2], (200, 1)))
    assert np.abs([command.excitation for command in flown]).max() > 0.3
    assert board.commands[-1].action == Command.RELEASE


def test_a_request_lapses(board):
    board.report()
    board.engage()
    for _ in range(26):
        board.report()
    assert board.answer().action == Command.RELEASE
    assert board.bridge.health.counts["fallback: lapsed"] == 1


@pytest.mark.parametrize(("cause", "kind"), [(State.CAUSE_TILT, "tilt"), (State.CAUSE_OSCILLATION, "oscillation")])
def test_the_boards_own_fallbacks_are_diagnosed(board, cause, kind):
    board.report()
    board.engage()
    board.report(status=State.ENGAGED)
    board.report(status=State.LEVELLING, cause=cause, session=6)
    assert (board.bridge.engaged, board.bridge.health.counts[f"fallback: {kind}"]) == (False, 1)


def test_a_board_that_someone_else_engaged_is_released(board):
    board.report(status=State.ENGAGED)
    assert (board.bridge.engaged, board.answer().action) == (False, Command.RELEASE)


def test_silence_ends_the_engagement_for_good():
    with scripted(board_timeout=0.05) as board:
        board.report()
        board.engage()
        board.report(status=State.ENGAGED)
        deadline = time.monotonic() + PATIENCE
        while board.bridge.engaged and time.monotonic() < deadline:
            board.host.spin_once()
        assert board.bridge.health.counts["link lost"] == 1
        board.report()
        assert board.answer().action == Command.RELEASE


def test_an_uncertified_or_too_fast_design_is_refused(tmp_path):
    make_design(load_model("paper"), "pid", period=0.004).save(path := str(tmp_path / "fast.yaml"))
    with pytest.raises(RefusalError, match="certificate"), scripted(design=path, allow_uncertified=False):
        pass
    with pytest.raises(InputError, match="overloads the serial link"), scripted(design=path):
        pass


def test_the_link_budget_leaves_half_to_spare():
    def on_the_wire(kind):
        """XRCE-DDS drops the 4 bytes of CDR's header, and adds 12 of its own and 7 of serial framing."""
        return len(serialize_message(kind())) - 4 + 12 + 7

    assert [on_the_wire(kind) for kind in (State, msg.BoardTrace, Command)] == [115, 191, 67]
    escapes = 1 + 2 / 256
    assert (115 + 191) * escapes * 10 / MIN_PERIOD <= BAUD / 2


def test_the_engage_command(cli):
    with scripted(namespace := new_namespace()) as board, ThreadPoolExecutor() as pool:

        def run(*arguments, **options):
            done = pool.submit(cli, "engage", "--namespace", namespace, *arguments, **options)
            while not done.done():
                board.host.spin_once(0.02)
                board.report()
                wanted = board.answer().action != Command.RELEASE
                board.fields["status"] = State.ENGAGED if wanted else State.STANDBY
            return done.result()

        assert run("--json").json == {"engaged": True}
        assert board.bridge.engaged
        assert "Released" in run("--release").stdout
        board.fields["consent"] = False
        assert "pilot's switch" in run(status=1).stderr
        assert not board.bridge.engaged


def test_the_agent_is_found_started_and_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="no micro-ROS agent"):
        agent_command(os.devnull)
    with pytest.raises(InputError, match="no serial device"):
        agent_command(__file__)

    agent, said, device = tmp_path / "lib/micro_ros_agent/micro_ros_agent", tmp_path / "said", tmp_path / "tty; 0"
    agent.parent.mkdir(parents=True)
    agent.write_text(f'#!/bin/sh\nprintf "%s\\n" $$ "$@" > {said}\nexec /bin/sleep 600\n')
    agent.chmod(0o755)
    os.mkfifo(said)
    with running_agent(str(device)):
        process, *arguments = said.read_text().splitlines()
    assert arguments == ["serial", "--dev", str(device), "--baudrate", "921600"]
    with pytest.raises(ProcessLookupError):
        os.kill(int(process), 0)


@pytest.mark.parametrize("drift", [0, 50e-6, -0.01, 0.01])
def test_stamps_follow_the_boards_clock_through_its_wrap_and_not_the_links_jitter(drift):
    clock, random = BoardClock(0.02), np.random.default_rng(0)
    true = 10**18 + 20 * MILLISECOND * np.arange(5000)
    micros = (2**32 - 10**6 + np.arange(5000) * 20_000 * (1 + drift)).astype(int) % 2**32
    arrivals = true + (MILLISECOND * (1 + random.exponential(2, 5000))).astype(int)
    stamps = np.array(
        [clock.stamp(*pair, engaged=True) for pair in zip(micros.tolist(), arrivals.tolist(), strict=True)]
    )
    assert np.abs(stamps - true)[200:].max() < (3 if abs(drift) < 0.001 else 10) * MILLISECOND
    assert np.abs(np.diff(stamps) - 20 * MILLISECOND).max() < 0.7 * MILLISECOND


def test_a_jump_of_the_hosts_clock_waits_for_the_end_of_the_engagement():
    clock, hour = BoardClock(0.02), 3600 * 10**9
    assert clock.stamp(0, hour, engaged=False) == hour
    assert clock.stamp(20_000, 2 * hour, engaged=True) == pytest.approx(hour + 20 * MILLISECOND, abs=MILLISECOND)
    assert clock.stamp(40_000, 2 * hour, engaged=False) == 2 * hour


@given(st.lists(st.tuples(st.integers(0, 2**32 - 1) | st.integers(0, 2), st.integers(0, 10**18), st.booleans())))
def test_stamps_never_repeat_or_go_back(readings):
    clock = BoardClock(0.02)
    stamps = [clock.stamp(micros, now, engaged=engaged) for micros, now, engaged in readings]
    assert stamps == sorted(set(stamps))

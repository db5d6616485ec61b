"""What every vehicle node does: publish measurements, take commands, keep the score and end the flight."""

import json
import math
from time import monotonic
from typing import Any

from pydantic import Field
from rclpy.duration import Duration
from std_msgs.msg import Bool, String

from smc_rl_control import msg
from smc_rl_control.control.model import AXES, axis_index
from smc_rl_control.control.motion import GRAVITY, Motion
from smc_rl_control.control.position import MIN_UPRIGHT
from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError
from smc_rl_control.ros import messages
from smc_rl_control.ros.fitted_plant import AttitudeScript
from smc_rl_control.ros.mission import MissionSettings
from smc_rl_control.ros.node import GraphNode
from smc_rl_control.ros.score import Score
from smc_rl_control.ros.stamps import NANOSECONDS, Matcher
from smc_rl_control.sim.attitude_scenario import Stimulus
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.scenario import as_flight, load_scenario


class VehicleSettings(MissionSettings):
    axis: str = Field("roll", description="The axis whose figures stand for an attitude flight.")
    scripted: bool = Field(False, description="Publish an attitude scenario's targets, with no position controller.")


class Vehicle(GraphNode):
    """A subclass calls `report` once a period and implements `apply`."""

    schema: type[VehicleSettings] = VehicleSettings
    plant_name: str

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        settings, period = self.settings, self.design.period
        self.scenario = load_scenario(settings.scenario) if settings.scenario else None
        flight = as_flight(self.scenario) if self.scenario else None
        self.ticks = flight.ticks(period) if flight else math.inf
        """How long the flight is."""
        self.script: AttitudeScript | None = None
        if settings.scripted:
            if flight is None or isinstance(flight, PositionScenario):
                raise InputError("the parameter scripted needs an attitude scenario")
            self.script = AttitudeScript(self.design, flight.attitude, settings.seed)
        self.tracks_position = flight is None or isinstance(flight, PositionScenario)
        axis = None if self.tracks_position else AXES[axis_index(settings.axis)]
        self.score = Score(period, axis, flight.max_error if flight else math.inf)
        self.result: dict[str, Any] | None = None
        self.engaged, self.tick, self.reported = True, 0, 0
        self._first_stamp: int | None = None
        self._began = monotonic()
        self._body = messages.body_frame(self.get_namespace())
        self.advertise("imu", "odometry", "truth", "flight", "engaged", "result", *["target"] * settings.scripted)
        self.subscribe("rate_command", self._on_command)
        scored = ["reference", "control_state", *["position_state"] * (not settings.scripted)]
        self._matcher = Matcher(1 + len(scored), self._on_scored)
        for index, topic in enumerate(scored, start=1):
            self.subscribe(topic, self._matcher.input(index), observer=True)

    def start(self) -> None:
        super().start()
        scenario = self.scenario.to_yaml() if self.scenario else ""
        self.publish(
            "flight",
            msg.FlightInfo(
                format=msg.FlightInfo.FORMAT, plant=self.plant_name, scenario=scenario, seed=self.settings.seed
            ),
        )

    def apply(self, command: Any) -> None:
        """Take a finite `RateCommand`. Its stamp says which measurement it answers, and so whether it is stale."""
        raise NotImplementedError

    def scored(self) -> None:
        """Called when all that follows from a measurement has been counted."""

    def set_engaged(self, engaged: bool) -> None:
        """While not engaged, the nodes start afresh at every measurement, and the scenario waits at its start."""
        self.engaged = engaged
        self.publish("engaged", Bool(data=engaged))

    def report(
        self,
        stamp: int,
        measured: Motion,
        truth: Motion | None = None,
        specific_force: Array | None = None,
        *,
        located: bool = True,
    ) -> None:
        """Publish a measurement, stamped in ns. Unless `located`, it has no position, and there is no odometry."""
        if self.result is not None:
            return
        if self._first_stamp is None or not self.engaged:
            self._first_stamp, self._began = stamp, monotonic()
        self.tick = max(0, round((stamp - self._first_stamp) / NANOSECONDS / self.design.period))
        if self.tick >= self.ticks or self.score.diverged:
            self.finish()
            return
        if self.engaged:
            self.reported += 1
            self._matcher.put(0, stamp, truth or measured)
        body, world = messages.header(stamp, self._body), messages.header(stamp, messages.WORLD)
        if self.script:
            self.publish("target", self._target(body, self.script.at(self.tick), measured))
        if located and self.has_audience("odometry"):
            self.publish("odometry", messages.odometry(world, self._body, measured))
        self.publish("imu", messages.imu(body, measured, specific_force))
        if truth and self.has_audience("truth"):
            self.publish("truth", messages.odometry(world, self._body, truth))

    def finish(self, error: str | None = None, *, interrupted: bool = False) -> None:
        """Publish the figures and stop this process."""
        if self.result is None:
            self.result = self.score.figures() | {
                "missed_ticks": self.reported - self.score.ticks,
                "plant": self.plant_name,
                "seconds": monotonic() - self._began,
                "interrupted": interrupted,
                **({"error": error} if error else {}),
            }
            self.publish("result", String(data=json.dumps(self.result)))
        self.host.stop()

    def close(self) -> None:
        if self.result is not None and self.remote_peers:
            for channel in self.channels.values():
                channel.publisher.wait_for_all_acked(Duration(seconds=0.2))

    def _target(self, head: Any, stimuli: Array, measured: Motion) -> Any:
        wanted = Stimulus(*stimuli.T.copy())
        _, x, y, _ = measured.quaternion.tolist()
        thrust = GRAVITY / max(1 - 2 * (x * x + y * y), MIN_UPRIGHT)
        return msg.Target(header=head, angle=wanted.target, thrust=thrust, excitation=wanted.excitation)

    def _on_command(self, command: Any) -> None:
        if messages.bounded(*command.body_rates.tolist(), command.thrust):
            self.apply(command)
        else:
            self.health.warn("bad command", "a rate_command that is not finite was ignored")

    def _on_scored(self, *parts: Any) -> None:
        self.score.add(*parts)
        self.scored()

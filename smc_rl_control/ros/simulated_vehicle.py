"""The built-in and the Gazebo vehicle: one node around different physics, in lockstep or in real time."""

import math
from time import monotonic
from typing import Any

import numpy as np
from pydantic import Field
from rosgraph_msgs.msg import Clock

from smc_rl_control.control.motion import GRAVITY
from smc_rl_control.errors import InputError
from smc_rl_control.ros import messages
from smc_rl_control.ros.fitted_plant import FittedPlant
from smc_rl_control.ros.parameters import live
from smc_rl_control.ros.stamps import NANOSECONDS, stamp_of
from smc_rl_control.ros.vehicle import Vehicle, VehicleSettings
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.plant import BuiltinPlant, Plant
from smc_rl_control.sim.stand_in import for_design

STALE_TICKS = 3
"""In real time, a command holds for this many periods; then the vehicle stops turning."""
MAX_MISSED = 0.1
"""The figures leave out ticks with no command. Past this share of them, they no longer describe the flight."""


class SimulationSettings(VehicleSettings):
    scenario: str = Field("helix", min_length=1, description="A scenario file or a shipped name.")
    command_timeout: float = live(
        60.0, ge=0.1, le=86400, description="The flight ends if the graph is not up, or is silent, for this long, s."
    )


class GazeboSettings(SimulationSettings):
    gui: bool = Field(False, description="Open Gazebo's window.")


class SimulatedVehicle(Vehicle):
    schema: type[VehicleSettings] = SimulationSettings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._absent: set[str] = set()
        self._setpoint, self._thrust = np.zeros(3), GRAVITY
        self._stamp = self._answered = -1
        self._counted, self._due = False, 0.0
        self._period = round(self.design.period * NANOSECONDS)
        self.advertise("clock")
        self.subscribe("ready", self._on_ready, needed=False)
        if self.tracks_position:
            self.subscribe("goal", self._on_goal, needed=False)
        self.plant = self.make_plant()

    def make_plant(self) -> Plant | FittedPlant:
        raise NotImplementedError

    def mission(self) -> Mission:
        return Mission(for_design(self.settings.flight(), self.design), self.design.period, self.settings.seed)

    def start(self) -> None:
        self._absent = set(self.remote_peers)
        super().start()
        self.host.call_after(self.settings.command_timeout, self._give_up)
        if not self.remote_peers:
            self.host.call_after(0.0, self._take_off)

    def close(self) -> None:
        super().close()
        self.plant.close()

    def finish(self, error: str | None = None, *, interrupted: bool = False) -> None:
        missed = self.reported - self.score.ticks
        if not (error or interrupted) and missed > MAX_MISSED * self.reported:
            error = f"{missed} of {self.reported} measurements got no command"
        super().finish(error, interrupted=interrupted)

    def apply(self, command: Any) -> None:
        if self._answered < stamp_of(command) <= self._stamp:
            self._setpoint, self._thrust, self._answered = command.body_rates, command.thrust, stamp_of(command)
            self.host.call_after(self.settings.command_timeout, self._give_up)
            self._step_if_answered()

    def scored(self) -> None:
        self._counted = True
        self._step_if_answered()

    def _on_ready(self, message: Any) -> None:
        if message.data in self._absent:
            self._absent.remove(message.data)
            if not self._absent:
                self._take_off()

    def _on_goal(self, goal: Any) -> None:
        """A goal leaves the scenario's path, and the flight then lasts until it is stopped."""
        if self._stamp >= 0 and not messages.goal_fault(goal, messages.WORLD):
            self.ticks = math.inf

    def _take_off(self) -> None:
        if not self.connected():
            self.host.call_after(0.05, self._take_off)
            return
        self._due = monotonic()
        self._measure()

    def _step_if_answered(self) -> None:
        if self.settings.lockstep and self._counted and self._answered == self._stamp:
            self.host.call_after(0.0, self._step)

    def _step(self) -> None:
        if self._stamp - self._answered >= STALE_TICKS * self._period:
            self._setpoint = np.zeros(3)
            self.health.warn("stale command", "commands are late, so the vehicle has stopped turning")
        self.plant.advance(self._setpoint, self._thrust)
        self._measure()

    def _measure(self) -> None:
        plant = self.plant
        self._stamp, self._counted = plant.tick * self._period, False
        if self.has_audience("clock"):
            self.publish("clock", Clock(clock=messages.header(self._stamp, "").stamp))
        self.report(self._stamp, plant.measured, plant.truth, plant.specific_force, located=not self.script)
        if not self.settings.lockstep:
            # After a stall, time slips. Catching up would leave the controller no time to answer.
            self._due = max(self._due + self.design.period, monotonic() + self.design.period / 2)
            self.host.call_after(self._due - monotonic(), self._step)

    def _give_up(self) -> None:
        if self._absent:
            self.finish(f"these nodes did not come up: {', '.join(sorted(self._absent))}")
        else:
            self.finish(self.health.explain(min(self.health.heard, key=self.health.heard.__getitem__)))


class BuiltinVehicle(SimulatedVehicle):
    plant_name = "builtin"

    def make_plant(self) -> Plant | FittedPlant:
        return FittedPlant(self.script) if self.script else BuiltinPlant(self.mission())


class GazeboVehicle(SimulatedVehicle):
    plant_name = "gazebo"
    schema = GazeboSettings

    def make_plant(self) -> Plant:
        from smc_rl_control.ros.gazebo.plant import GazeboPlant

        if self.script:
            raise InputError("Gazebo needs the position controller to hold its height; leave scripted false")
        return GazeboPlant(self.mission(), gui=self.settings.gui)

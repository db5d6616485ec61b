"""odometry, goal → target and position_state."""

import math
from typing import Any

import numpy as np

from smc_rl_control import msg
from smc_rl_control.control.motion import Motion
from smc_rl_control.control.tree import Array
from smc_rl_control.ros import messages
from smc_rl_control.ros.mission import MissionSettings
from smc_rl_control.ros.node import GraphNode
from smc_rl_control.ros.stamps import Cadence, stamp_of
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.pilot import Pilot

START_HEIGHT, START_SPEED = 0.15, 0.3
"""A scenario begins only this near its starting height, in m, and this slow, in m/s: its first ticks may cut thrust."""


class PositionController(GraphNode):
    schema = MissionSettings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        settings = self.settings
        self._mission = Mission(settings.flight(), self.design.period, settings.seed) if settings.scenario else None
        self._free, self._scripted = Pilot(self.design), Pilot(self.design, self._mission)
        self._pilot = self._free
        self._origin: Array = np.zeros(3)
        self._cadence = Cadence(self.design.period, self.health.warn)
        self._tick, self._frame = 0, ""
        self._engaged = self._may_begin = True
        self.advertise("target", "position_state")
        self.subscribe("odometry", self._on_odometry)
        self.subscribe("goal", self._on_goal, needed=False)
        self.subscribe("engaged", self._on_engaged, needed=False)

    def _on_engaged(self, message: Any) -> None:
        self._may_begin |= not message.data
        self._engaged = message.data

    def _on_goal(self, goal: Any) -> None:
        fault = messages.goal_fault(goal, self._frame)
        if self._may_begin:
            fault = "the vehicle is not under control yet"
        if fault:
            self.health.warn("bad goal", f"a goal was ignored: {fault}")
            return
        self._pilot.go_to(messages.vector(goal.pose.position) - self._origin, messages.heading(goal.pose.orientation))
        if self._pilot is self._scripted:
            self._mission = None

    def _on_odometry(self, odometry: Any) -> None:
        if fault := messages.odometry_fault(odometry):
            self.health.warn("bad odometry", f"an odometry message was ignored: {fault}")
            return
        periods = self._cadence.advance(stamp_of(odometry))
        if periods is None:
            return
        self._frame, motion = odometry.header.frame_id, messages.motion(odometry)
        if self._engaged and self._may_begin and self._at_start(motion):
            self._begin(self._scripted, motion, (motion.position - self._start_position()) * (1, 1, 0))
        elif periods == 0 or self._may_begin:
            self._begin(self._free, motion, np.zeros(3))
            self._free.go_to(motion.position, messages.heading(odometry.pose.pose.orientation))
        else:
            self._tick += periods
        self._may_begin = not self._engaged
        guidance = self._pilot.step(self._tick * self.design.period, self._local(motion))
        head, loop = odometry.header, guidance.loop
        self.publish(
            "target",
            msg.Target(header=head, angle=guidance.target, thrust=guidance.thrust, excitation=guidance.excitation),
        )
        self.publish(
            "position_state",
            msg.PositionState(
                header=head,
                reference_position=loop.setpoint.position + self._origin,
                reference_velocity=loop.setpoint.velocity,
                reference_acceleration=loop.setpoint.acceleration,
                reference_yaw=loop.setpoint.yaw,
                sliding=loop.sliding,
                gain=loop.gain,
                disturbance=loop.disturbance,
                acceleration=loop.acceleration,
            ),
        )

    def _start_position(self) -> Array:
        return self._mission.start.motion.position if self._mission else np.zeros(3)

    def _at_start(self, motion: Motion) -> bool:
        if self._mission is None:
            return False
        height = self._start_position()[2]
        if abs(motion.position[2] - height) < START_HEIGHT and math.hypot(*motion.velocity) < START_SPEED:
            return True
        self.health.warn("not at start", f"the scenario starts at rest at z = {height:g} m; holding position instead")
        return False

    def _begin(self, pilot: Pilot, motion: Motion, origin: Array) -> None:
        self._pilot, self._origin, self._tick = pilot, origin, 0
        pilot.reset(self._local(motion))

    def _local(self, motion: Motion) -> Motion:
        """A scenario's path starts from wherever on the ground the vehicle stands."""
        return motion._replace(position=motion.position - self._origin)

"""A design's position loop: its gains, and the loop itself flown tick by tick along a mission or toward goals."""

import math
from typing import NamedTuple

import casadi as ca
import numpy as np
from numpy.typing import ArrayLike

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import goal, position
from smc_rl_control.control.frames import euler_angles
from smc_rl_control.control.goal import Goal, GoalState
from smc_rl_control.control.motion import Motion
from smc_rl_control.control.position import (
    Channel,
    FixedGain,
    PositionDesign,
    PositionGains,
    PositionInput,
    PositionOutput,
    PositionState,
    Schedule,
    Setpoint,
)
from smc_rl_control.control.reference import follow
from smc_rl_control.control.shaping import shaped_lag, shaping_gains
from smc_rl_control.control.tree import Value, pack, unpack
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError
from smc_rl_control.sim.flight_scenario import Cue
from smc_rl_control.sim.mission import Mission

MAX_COORDINATE = 1e6
MAX_TILT_BANDWIDTH = 12.0


class Guidance(NamedTuple):
    """For the attitude loop, in rad and rad/s, and the thrust in m/s² for the vehicle."""

    target: Value = np.zeros(3)
    thrust: Value = 0.0
    excitation: Value = np.zeros(3)
    loop: PositionOutput = PositionOutput()


def default_position(design: Design) -> PositionDesign:
    """A cautious loop for a design that has none: a boundary layer and the force estimate, scaled to its rate loop."""
    tilting = [(axis.model, axis.limit) for axis in (design.axes.roll, design.axes.pitch)]
    response = max(model.delay + 2 * model.damping / model.natural_frequency for model, _ in tilting)
    # A low limit on the rate command calls for a slower loop, or gusts would hold it at the limit.
    bandwidth = min(MAX_TILT_BANDWIDTH, 1 / response, *(7 * limit * model.gain for model, limit in tilting))
    pace = 1 / (shaped_lag(bandwidth) + max(model.delay for model, _ in tilting) + design.period)

    def channel(slope: float, linear_gain: float, estimate: float) -> Channel:
        gains = {"slope": slope * pace, "linear_gain": linear_gain * pace, "estimate": estimate * pace}
        return Channel(**gains, gain=0.1 * pace, width=0.5)

    return PositionDesign(
        horizontal=channel(0.45, 0.35, 2.0), vertical=channel(0.7, 0.6, 2.0), tilt_bandwidth=bandwidth
    )


def position_gains(design: Design, loop: PositionDesign | None = None) -> PositionGains:
    """The numbers that the position loop's graph takes: of `loop`, or else the design's own, or else the default."""
    loop = loop or design.position or default_position(design)
    period, tilting = design.period, (design.axes.roll, design.axes.pitch)
    slope, linear_gain, gain, width, estimate = np.array([pack(channel) for channel in loop.channels]).T
    schedules: tuple[Schedule, ...] = tuple(map(FixedGain, gain))
    if loop.anfis:
        schedules = loop.anfis.x, loop.anfis.y, loop.anfis.z
    delay = float(np.mean([axis.model.delay for axis in tilting]))
    # The rate model's second coefficient is the rotors' bandwidth, which the thrust shares.
    thrust_lag = delay + float(np.mean([0.5 / (axis.model.damping * axis.model.natural_frequency) for axis in tilting]))
    pole = np.exp(-estimate * period)  # A double one.
    references = (design.reference.gains(period, axis.limit * axis.model.gain) for axis in tilting)
    return PositionGains(
        schedules,
        slope,
        linear_gain,
        width,
        velocity_correction=np.where(estimate > 0, 1 - pole**2, 1.0),
        force_correction=(1 - pole) ** 2 / period,
        lag=np.array([shaped_lag(loop.tilt_bandwidth) + delay] * 2 + [thrust_lag]),
        thrust_step=period / (thrust_lag + period),
        shaping=tuple(shaping_gains(reference, loop.tilt_bandwidth, period) for reference in references),
        max_slant=math.tan(loop.max_tilt),
        max_speed=loop.max_speed,
        period=period,
    )


def guide(state: PositionState, cue: Cue, motion: Motion, gains: PositionGains) -> tuple[PositionState, Guidance]:
    """One tick of the position loop, with the scenario's attitude targets in place of its own where there are any."""
    moved, loop = position.step(state, PositionInput(cue.setpoint, motion), gains)
    # The copy of the reference model follows whoever steers, so that it is true when a goal takes over.
    references = tuple(
        ca.if_else(cue.steered, follow(before, cue.target[index], gains.shaping[index].reference)[0], after)
        for index, (before, after) in enumerate(zip(state.references, moved.references, strict=True))
    )
    target = ca.if_else(cue.steered, cue.target, loop.target)
    return moved._replace(references=references), Guidance(target, loop.thrust, cue.excitation, loop)


class Pilot:
    """Call `step` once every period. Without a mission or a goal, it holds the position at which it was reset."""

    def __init__(self, design: Design, mission: Mission | None = None) -> None:
        gains = position_gains(design)
        self._mission, self._period = mission, design.period
        self._start = Tick(_start, Motion(), gains)
        self._follow = Tick(_follow, GoalState(), Goal(), gains)
        self._guide = Tick(guide, position.rest(), Cue(), Motion(), gains)
        self._goal: Value = None
        self._state: Value = None
        self._approach: Value = None

    def reset(self, motion: Motion) -> None:
        """Forget all but the goal, and continue from a measured motion."""
        self._state, _, self._here = (each.copy() for each in self._start(_checked(pack(motion), "motion")))
        self._approach = None

    def go_to(self, position: ArrayLike, yaw: float = 0.0) -> None:
        """Leave the mission for good, and fly to a position in m and a yaw in rad."""
        self._goal = _checked(np.append(position, yaw), "goal")

    def step(self, time: float, motion: Motion) -> Guidance:
        """`time` counts from the mission's start, in s. A motion that is not finite raises and changes nothing."""
        measured = _checked(np.concatenate(motion), "motion")
        if self._state is None:
            self.reset(motion)
        if self._mission and self._goal is None:
            cue = self._mission.packed_cue(round(time / self._period))
        else:
            if self._approach is None:
                self._approach = self._start(measured)[1]
            self._approach, cue = self._follow(self._approach, self._here if self._goal is None else self._goal)
        self._state, guidance = self._guide(self._state, cue, measured)
        return _unpack_guidance(guidance.copy())


def _start(motion: Motion, gains: PositionGains) -> tuple[PositionState, GoalState, Goal]:
    yaw = euler_angles(motion.quaternion)[2]
    approach = goal.start(motion.position, motion.velocity, yaw, gains)
    return position.start(motion, gains), approach, Goal(motion.position, yaw)


def _follow(state: GoalState, wanted: Goal, gains: PositionGains) -> tuple[GoalState, Cue]:
    state, setpoint = goal.step(state, wanted, gains)
    return state, Cue(setpoint)


def _checked(values: Value, name: str) -> Value:
    if not np.abs(values).max() < MAX_COORDINATE:
        raise InputError(f"the {name} must be finite numbers below {MAX_COORDINATE:g}, not {values}")
    return values


_PLACES = unpack(Guidance(), np.arange(pack(Guidance()).size))


def _unpack_guidance(packed: Value) -> Guidance:
    """As `unpack`, with the places worked out beforehand."""
    *loop, setpoint = _PLACES.loop
    output = PositionOutput._make([*(packed[each] for each in loop), Setpoint._make(packed[each] for each in setpoint)])
    return Guidance._make([*(packed[each] for each in _PLACES[:3]), output])

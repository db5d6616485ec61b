"""The position loop: a setpoint and the measured motion in, attitude targets and a thrust out. On x, y and z,

    e = p_d − p,    s = ė + λe,    a = p̈_d + λė + K1 s / (|s| + δ) + K2 s − d̂

With δ = 0 and no estimate d̂ of the disturbing force, this is the position paper's law. ANFIS may schedule K1.
"""

from typing import NamedTuple, Protocol

import casadi as ca
import numpy as np
from pydantic import Field

from smc_rl_control.control.anfis import Networks
from smc_rl_control.control.elementary import clip
from smc_rl_control.control.frames import euler_angles, euler_rates
from smc_rl_control.control.motion import GRAVITY, UP, Motion, rotation, shorten, unit
from smc_rl_control.control.reference import start_reference
from smc_rl_control.control.shaping import ShapingGains, shape
from smc_rl_control.control.tree import Value
from smc_rl_control.files import Section

LIFT = (0.3 * GRAVITY, 2.0 * GRAVITY)
"""The range of the thrust's vertical part. Its lower end keeps the rotors turning and the tilt in authority."""
MAX_DISTURBANCE = 0.8 * GRAVITY
MIN_UPRIGHT = 0.5
"""The cosine of the tilt beyond which more thrust no longer makes up for it."""
TOUCHDOWN_HEIGHT = 0.02
"""Above a grounded setpoint, m."""
SINK_RATE = 0.3
"""m/s"""


class Channel(Section):
    """The law's numbers for x and y, or for z."""

    slope: float = Field(gt=0, le=100, description="λ, 1/s")
    linear_gain: float = Field(gt=0, le=100, description="K2, 1/s")
    gain: float = Field(0.0, ge=0, le=20, description="K1 where no ANFIS schedules it, m/s²")
    width: float = Field(0.0, ge=0, le=100, description="δ of the boundary layer, m/s; 0 switches by sign(s)")
    estimate: float = Field(0.0, ge=0, le=100, description="bandwidth of the force estimate, rad/s; 0 for none")


class PositionDesign(Section):
    """The `position` section of a design."""

    horizontal: Channel
    vertical: Channel
    tilt_bandwidth: float = Field(ge=0.1, le=100, description="to which the reference model is hurried, rad/s")
    max_tilt: float = Field(0.7, ge=0.05, le=1.0, description="rad")
    max_speed: float = Field(2.0, ge=0.05, le=30, description="at which a goal or a large error is approached, m/s")
    anfis: Networks | None = None

    @property
    def channels(self) -> tuple[Channel, Channel, Channel]:
        return self.horizontal, self.horizontal, self.vertical


class Schedule(Protocol):
    def gain(self, along: Value, across: Value) -> Value:
        """K1 in m/s², from L_o and |L_sn|."""


class FixedGain(NamedTuple):
    value: Value

    def gain(self, along: Value, across: Value) -> Value:
        return self.value


class PositionGains(NamedTuple):
    """The first six hold x, y and z."""

    schedules: tuple[Schedule, ...]
    slope: Value
    linear_gain: Value
    width: Value
    velocity_correction: Value
    force_correction: Value
    lag: Value
    """How long a commanded acceleration takes to come about, for x, y and z, in s."""
    thrust_step: Value
    shaping: tuple[ShapingGains, ...]
    max_slant: Value
    """The tangent of the largest tilt."""
    max_speed: Value
    period: Value


class Setpoint(NamedTuple):
    """In the world frame, in m, s and rad."""

    position: Value = np.zeros(3)
    velocity: Value = np.zeros(3)
    acceleration: Value = np.zeros(3)
    jerk: Value = np.zeros(3)
    yaw: Value = 0.0
    grounded: Value = 0.0
    """1 where the position is on the ground: the vehicle sinks to it, and only then stops its rotors."""


class PositionState(NamedTuple):
    velocity: Value = np.zeros(3)
    """As the force estimator predicts it."""
    disturbance: Value = np.zeros(3)
    thrust: Value = GRAVITY
    """What the rotors are thought to deliver by now."""
    references: tuple[Value, ...] = (np.zeros(3),) * 2
    sunk: Value = 0.0
    landed: Value = 0.0


class PositionInput(NamedTuple):
    setpoint: Setpoint = Setpoint()
    motion: Motion = Motion()


class PositionOutput(NamedTuple):
    target: Value = np.zeros(3)
    """For the attitude loop, rad. It leads `attitude`."""
    thrust: Value = 0.0
    """Per unit of mass, m/s². Zero only once landed."""
    attitude: Value = np.zeros(3)
    acceleration: Value = np.zeros(3)
    """Commanded, without gravity, m/s²."""
    sliding: Value = np.zeros(3)
    gain: Value = np.zeros(3)
    disturbance: Value = np.zeros(3)
    along: Value = np.zeros(3)
    across: Value = np.zeros(3)
    setpoint: Setpoint = Setpoint()


def rest() -> PositionState:
    """The state in a level hover; also the template of the state's layout."""
    return PositionState()


def start(motion: Motion, gains: PositionGains) -> PositionState:
    """The state that takes over a measured motion, and remembers nothing else."""
    angles, turning = euler_angles(motion.quaternion), euler_rates(motion.quaternion, motion.body_rates)
    references = tuple(start_reference(angles[index], turning[index]) for index in range(len(gains.shaping)))
    return PositionState(motion.velocity, references=references)


def step(state: PositionState, inputs: PositionInput, gains: PositionGains) -> tuple[PositionState, PositionOutput]:
    """One measurement in, attitude targets and a thrust out."""
    setpoint, motion = inputs
    body = rotation(unit(motion.quaternion))
    innovation = motion.velocity - state.velocity
    disturbance = clip(state.disturbance + gains.force_correction * innovation, MAX_DISTURBANCE)

    error = setpoint.position - motion.position
    landed = setpoint.grounded * ca.logic_or(state.landed, error[2] > -TOUCHDOWN_HEIGHT)
    law = _slide(error - state.sunk * UP, setpoint.velocity - motion.velocity, gains)
    wanted = setpoint.acceleration + gains.lag * setpoint.jerk + law.acceleration - disturbance

    def flying(value: Value, otherwise: Value = 0) -> Value:
        return ca.if_else(landed, otherwise, value)

    lift = flying(ca.fmin(ca.fmax(GRAVITY + wanted[2], LIFT[0]), LIFT[1]), GRAVITY)
    sideways = flying(shorten(wanted[:2], gains.max_slant * lift))
    thrust = flying(lift / ca.fmax(body[2, 2], MIN_UPRIGHT))
    tilt = _tilt(sideways, lift, body[:2, 0])
    references, targets = zip(*map(shape, state.references, ca.vertsplit(tilt), gains.shaping), strict=True)

    delivered = state.thrust + gains.thrust_step * (thrust - state.thrust)
    expected = delivered * body[:, 2] - GRAVITY * UP + disturbance
    velocity = state.velocity + gains.velocity_correction * innovation + gains.period * expected
    sunk = flying(setpoint.grounded * (state.sunk + SINK_RATE * gains.period))
    return (
        PositionState(
            flying(velocity, motion.velocity), flying(disturbance), flying(delivered, GRAVITY), references, sunk, landed
        ),
        law._replace(
            target=ca.vertcat(*targets, setpoint.yaw),
            thrust=thrust,
            attitude=ca.vertcat(tilt, setpoint.yaw),
            acceleration=ca.vertcat(sideways, lift - GRAVITY),
            disturbance=disturbance,
            setpoint=setpoint,
        ),
    )


def _slide(error: Value, error_rate: Value, gains: PositionGains) -> PositionOutput:
    """The sliding law's share of the output. Far from the setpoint, λe levels off at the largest speed."""
    easing = 1 / ca.sqrt(1 + (gains.slope * error / gains.max_speed) ** 2)
    sliding = error_rate + gains.slope * easing * error
    norm = 1 / ca.sqrt(1 + gains.slope**2)
    along, across = ca.fabs(error - gains.slope * error_rate) * norm, ca.fabs(sliding) * norm
    gain = ca.vertcat(*(each.gain(along[index], across[index]) for index, each in enumerate(gains.schedules)))
    reaching = (gain / (ca.fabs(sliding) + gains.width + 1e-12) + gains.linear_gain) * sliding
    acceleration = gains.slope * easing * easing * easing * error_rate + reaching
    return PositionOutput(acceleration=acceleration, sliding=sliding, gain=gain, along=along, across=across)


def _tilt(sideways: Value, lift: Value, nose: Value) -> Value:
    """The roll and pitch that point the thrust as wanted, at the heading that the nose has now."""
    heading = nose / ca.fmax(ca.norm_2(nose), 1e-6)
    forward, left = ca.dot(heading, sideways), heading[0] * sideways[1] - heading[1] * sideways[0]
    return ca.atan(ca.vertcat(-left / ca.sqrt(forward**2 + lift**2), forward / lift))

"""Roll, pitch and yaw together: an attitude and body rates in, a body rate setpoint out."""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control import axis
from smc_rl_control.control.axis import AxisGains, AxisInput, AxisOutput, AxisState
from smc_rl_control.control.frames import body_rates, euler_angles, euler_rates
from smc_rl_control.control.tree import Value

AttitudeGains = tuple[AxisGains, ...]
AttitudeState = tuple[AxisState, ...]


class AttitudeInput(NamedTuple):
    """Target angles in rad, the measured quaternion and body rates, and any excitation in rad/s."""

    target: Value = np.zeros(3)
    quaternion: Value = np.array([1.0, 0.0, 0.0, 0.0])
    body_rates: Value = np.zeros(3)
    excitation: Value = np.zeros(3)


class AttitudeOutput(NamedTuple):
    body_rate_setpoint: Value = np.zeros(3)
    axes: tuple[AxisOutput, ...] = (AxisOutput(),) * 3


def rest(gains: AttitudeGains) -> AttitudeState:
    """The state at rest and level; also the template of the state's layout."""
    return tuple(axis.rest(each) for each in gains)


def start(quaternion: Value, rates: Value, gains: AttitudeGains) -> AttitudeState:
    """The state that takes over a measured motion without a kick."""
    angles, turning = euler_angles(quaternion), euler_rates(quaternion, rates)
    return tuple(axis.start(angles[index], turning[index], each) for index, each in enumerate(gains))


def body_setpoint(quaternion: Value, commands: Value, limits: Value) -> Value:
    """The axes' commands in the body frame, scaled down together if one would pass its limit there."""
    wanted = body_rates(quaternion, commands)
    scaled = wanted / ca.fmax(ca.mmax(ca.fabs(wanted) / limits), 1)
    return ca.fmin(ca.fmax(scaled, -limits), limits)  # The division may round to just past the limit.


def step(state: AttitudeState, inputs: AttitudeInput, gains: AttitudeGains) -> tuple[AttitudeState, AttitudeOutput]:
    """One measurement in, one body rate setpoint out."""
    angles, turning = euler_angles(inputs.quaternion), euler_rates(inputs.quaternion, inputs.body_rates)
    states, outputs = zip(
        *(
            axis.step(
                state[index],
                AxisInput(inputs.target[index], angles[index], turning[index], inputs.excitation[index]),
                each,
            )
            for index, each in enumerate(gains)
        ),
        strict=True,
    )
    commands, limits = ca.vertcat(*(each.command for each in outputs)), ca.vertcat(*(each.limit for each in gains))
    return states, AttitudeOutput(body_setpoint(inputs.quaternion, commands, limits), outputs)

"""The vehicle's own inner loop: a body rate setpoint and a thrust in, rotor speeds out.

    τ = J k (e + ki ∫e) + ω × (Jω + h),    e = ω_sp − ω

h is the rotors' net angular momentum, which is large while the vehicle yaws. With the rotors' lag T this
closes to about the second-order model of `model`, with ωn² = k / T and 2ζωn = 1 / T.
"""

import math
from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.elementary import clip
from smc_rl_control.control.mixer import MixerGains, mix, mixer_gains
from smc_rl_control.control.motion import UP
from smc_rl_control.control.tree import Value
from smc_rl_control.control.vehicle import SPINS, Vehicle

MAX_INTEGRAL = 1.0
"""rad/s of setpoint."""


class RateGains(NamedTuple):
    inertia: Value
    gain: Value
    integral_step: Value
    yaw_step: Value
    rotor_step: Value
    rotor_inertia: Value
    mixer: MixerGains


class RateState(NamedTuple):
    integral: Value = np.zeros(3)
    yaw_torque: Value = 0.0
    rotor_momentum: Value = 0.0
    """h, as follows from the speeds commanded so far."""


class RateInput(NamedTuple):
    """Rates in rad/s. The thrust is per unit of the vehicle file's mass, in m/s²; zero stops the rotors."""

    setpoint: Value = np.zeros(3)
    thrust: Value = 0.0
    body_rates: Value = np.zeros(3)


def rate_gains(vehicle: Vehicle, period: float | None = None) -> RateGains:
    """For a step of `period` seconds; by default that of the vehicle file."""
    loop, rotor = vehicle.rate_loop, vehicle.rotor
    period = period or 1 / loop.frequency
    # Speeding a rotor up twists the body at once, long before its drag does. A lag on the yaw torque cancels that.
    lead = rotor.inertia / (2 * rotor.torque_coefficient * vehicle.hover_speed)
    yaw_step = -math.expm1(-period / lead) if lead else 1.0
    rotor_step = -math.expm1(-period / rotor.time_constant)
    return RateGains(
        np.array(vehicle.inertia),
        np.array(loop.gain),
        loop.integral * period,
        yaw_step,
        rotor_step,
        rotor.inertia,
        mixer_gains(vehicle),
    )


def rest() -> RateState:
    return RateState()


def step(state: RateState, inputs: RateInput, gains: RateGains) -> tuple[RateState, Value]:
    """One gyro sample in, four rotor speeds out, in rad/s."""
    rates = inputs.body_rates
    error = inputs.setpoint - rates
    momentum = gains.inertia * rates + state.rotor_momentum * UP
    torque = gains.inertia * gains.gain * (error + state.integral) + ca.cross(rates, momentum)
    yaw_torque = state.yaw_torque + gains.yaw_step * (torque[2] - state.yaw_torque)
    speeds, delivered = mix(inputs.thrust, ca.vertcat(torque[:2], yaw_torque), gains.mixer)
    integral = clip(state.integral + ca.if_else(delivered < 1, 0, gains.integral_step * error), MAX_INTEGRAL)
    spinning = gains.rotor_inertia * ca.dot(SPINS, speeds)
    rotor_momentum = state.rotor_momentum + gains.rotor_step * (spinning - state.rotor_momentum)
    kept = (ca.if_else(inputs.thrust > 0, each, 0) for each in (integral, yaw_torque * delivered[2], rotor_momentum))
    return RateState(*kept), speeds

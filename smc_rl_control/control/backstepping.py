"""The attitude half of the position paper's six-axis controller, which commands torques with no rate loop below it.

    e = μ_d − μ,    s = ė + λe,    τ = J (λė + K1 sign(s) + K2 s) + ω × (Jω + Jr Ω_d ẑ)

As in the paper's model, the body rates stand for the rates of the angles. The gains are ours.
"""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.elementary import wrap
from smc_rl_control.control.frames import euler_angles
from smc_rl_control.control.mixer import MixerGains, mix, mixer_gains
from smc_rl_control.control.motion import UP, Motion
from smc_rl_control.control.tree import Value
from smc_rl_control.control.vehicle import SPINS, Vehicle


class BacksteppingGains(NamedTuple):
    inertia: Value
    rotor_inertia: Value
    mixer: MixerGains
    slope: Value = np.array([12.0, 12.0, 3.0])
    """λ, 1/s"""
    gain: Value = np.array([1.0, 1.0, 0.2])
    """K1, rad/s²"""
    linear_gain: Value = np.array([18.0, 18.0, 5.0])
    """K2, 1/s"""

    @property
    def lag(self) -> float:
        """Of roll and pitch behind a ramp, s."""
        return 1 / self.slope[0] + 1 / self.linear_gain[0]


def backstepping_gains(vehicle: Vehicle) -> BacksteppingGains:
    return BacksteppingGains(np.array(vehicle.inertia), vehicle.rotor.inertia, mixer_gains(vehicle))


def step(wanted: Value, thrust: Value, motion: Motion, rotor_speeds: Value, gains: BacksteppingGains) -> Value:
    """Rotor speeds in rad/s, from the wanted angles in rad and the thrust in m/s²."""
    rates = motion.body_rates
    sliding = gains.slope * wrap(wanted - euler_angles(motion.quaternion)) - rates
    acceleration = gains.gain * ca.sign(sliding) + gains.linear_gain * sliding - gains.slope * rates
    momentum = gains.inertia * rates + gains.rotor_inertia * ca.dot(SPINS, rotor_speeds) * UP
    return mix(thrust, gains.inertia * acceleration + ca.cross(rates, momentum), gains.mixer)[0]

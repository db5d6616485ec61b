"""Thrust and torque to rotor speeds. When the rotors cannot give all, roll and pitch come first, then thrust."""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.tree import Value
from smc_rl_control.control.vehicle import Vehicle


class MixerGains(NamedTuple):
    """In squared rotor speeds, (rad/s)²."""

    per_thrust: Value
    per_torque: Value
    """[rotor, axis]"""
    low: Value
    high: Value


def mixer_gains(vehicle: Vehicle) -> MixerGains:
    rotor = vehicle.rotor
    return MixerGains(
        vehicle.mass / (4 * rotor.thrust_coefficient),
        np.linalg.pinv(vehicle.torque_map()) / rotor.thrust_coefficient,
        rotor.idle_speed**2,
        rotor.max_speed**2,
    )


def mix(thrust: Value, torque: Value, gains: MixerGains) -> tuple[Value, Value]:
    """Rotor speeds in rad/s, and the share of each torque that they deliver. Thrust in m/s², torque in N·m.

    A thrust of zero or less stops the rotors.
    """
    room = gains.high - gains.low
    tilting = gains.per_torque[:, :2] @ torque[:2]
    # Opposite rotors take opposite shares, so the largest tells the spread.
    reach = ca.fmax(ca.fabs(tilting[0]), ca.fabs(tilting[1]))
    tilt_share = room / ca.fmax(2 * reach, room)
    reach *= tilt_share
    squares = tilt_share * tilting + ca.fmin(ca.fmax(gains.per_thrust * thrust, gains.low + reach), gains.high - reach)

    turning = gains.per_torque[:, 2] * torque[2]
    headroom = ca.mmin(ca.if_else(turning > 0, gains.high - squares, squares - gains.low))
    yaw_share = ca.fmin(ca.fmax(headroom, 0) / (ca.fabs(turning[0]) + 1e-9), 1)
    speeds = ca.sqrt(ca.fmin(ca.fmax(squares + yaw_share * turning, gains.low), gains.high))
    return ca.if_else(thrust > 0, speeds, 0), ca.vertcat(tilt_share, tilt_share, yaw_share)

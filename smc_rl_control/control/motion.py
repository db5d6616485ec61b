"""The motion of a rigid body, in the frames of `frames`."""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.tree import Value

GRAVITY = 9.81
UP = np.array([0.0, 0.0, 1.0])


class Motion(NamedTuple):
    """Position in m and velocity in m/s in the world, the attitude, and body rates in rad/s."""

    position: Value = np.zeros(3)
    velocity: Value = np.zeros(3)
    quaternion: Value = np.array([1.0, 0.0, 0.0, 0.0])
    body_rates: Value = np.zeros(3)


def rotation(quaternion: Value) -> Value:
    """The matrix from body to world, of a unit quaternion."""
    w, x, y, z = (quaternion[index] for index in range(4))
    return 2 * ca.blockcat(
        [
            [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
            [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
            [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
        ]
    )


def quaternion_rate(quaternion: Value, body_rates: Value) -> Value:
    """q̇ = ½ q ⊗ [0, ω]"""
    half = 0.5 * body_rates
    return ca.vertcat(-ca.dot(quaternion[1:], half), quaternion[0] * half + ca.cross(quaternion[1:], half))


def unit(vector: Value) -> Value:
    return vector * (1 / ca.norm_2(vector))


def shorten(vector: Value, length: Value) -> Value:
    """The same direction, and no longer than a positive `length`."""
    return vector * (length / ca.fmax(ca.norm_2(vector), length))

"""Attitude in REP 103 frames: body x forward, y left, z up; world z up.

Angles are [roll, pitch, yaw], with R = Rz(yaw) Ry(pitch) Rx(roll). Quaternions are [w, x, y, z], body to world.
"""

import casadi as ca

from smc_rl_control.control.elementary import clip
from smc_rl_control.control.tree import Value

MIN_COS_PITCH = 0.05
"""Euler rates are singular at ± 90° of pitch; this keeps them finite."""


def euler_angles(quaternion: Value) -> Value:
    """Roll, pitch and yaw of a quaternion of any non-zero length."""
    w, x, y, z = (quaternion[index] for index in range(4))
    return ca.vertcat(
        ca.atan2(2 * (w * x + y * z), w * w - x * x - y * y + z * z),
        ca.asin(clip(2 * (w * y - x * z) / (w * w + x * x + y * y + z * z), 1)),
        ca.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z),
    )


def quaternion_of(angles: Value) -> Value:
    """The unit quaternion of roll, pitch and yaw."""
    cr, cp, cy = (ca.cos(angles[index] / 2) for index in range(3))
    sr, sp, sy = (ca.sin(angles[index] / 2) for index in range(3))
    return ca.vertcat(
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def euler_rates(quaternion: Value, body: Value) -> Value:
    """The rates of roll, pitch and yaw, from body rates."""
    sin_roll, cos_roll, sin_pitch, cos_pitch = _tilt(quaternion)
    yaw = (sin_roll * body[1] + cos_roll * body[2]) / cos_pitch
    return ca.vertcat(body[0] + sin_pitch * yaw, cos_roll * body[1] - sin_roll * body[2], yaw)


def body_rates(quaternion: Value, euler: Value) -> Value:
    """Body rates, from the rates of roll, pitch and yaw."""
    sin_roll, cos_roll, sin_pitch, cos_pitch = _tilt(quaternion)
    return ca.vertcat(
        euler[0] - sin_pitch * euler[2],
        cos_roll * euler[1] + sin_roll * cos_pitch * euler[2],
        cos_roll * cos_pitch * euler[2] - sin_roll * euler[1],
    )


def _tilt(quaternion: Value) -> tuple[Value, Value, Value, Value]:
    """Sine and cosine of roll, then of pitch, with no trigonometry."""
    w, x, y, z = (quaternion[index] for index in range(4))
    scale = 1 / (w * w + x * x + y * y + z * z)
    sideways, upright = 2 * (w * x + y * z) * scale, (w * w - x * x - y * y + z * z) * scale
    cos_pitch = ca.fmax(ca.sqrt(sideways**2 + upright**2), MIN_COS_PITCH)
    return sideways / cos_pitch, upright / cos_pitch, 2 * (w * y - x * z) * scale, cos_pitch

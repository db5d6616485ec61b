"""Standard messages to and from arrays, and the checks on those that come from outside."""

import math
from array import array
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu
from std_msgs.msg import Header

from smc_rl_control.control.frames import euler_angles
from smc_rl_control.control.motion import GRAVITY, Motion
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.ros.stamps import NANOSECONDS

WORLD = "map"
MAX_VALUE = 1e6
MAX_RATE = 100.0
"""Beyond any gyroscope's range, rad/s."""
MAX_THRUST = 10 * GRAVITY


def body_frame(namespace: str) -> str:
    """Frames are global, so each vehicle's carries its namespace."""
    return f"{namespace}/base_link".lstrip("/")


def header(stamp: int, frame: str) -> Any:
    return Header(stamp=Time(sec=stamp // NANOSECONDS, nanosec=stamp % NANOSECONDS), frame_id=frame)


def vector(message: Any) -> Array:
    return np.array((message.x, message.y, message.z))


def quaternion(message: Any) -> Array:
    return np.array((message.w, message.x, message.y, message.z))


def heading(message: Any) -> float:
    """The yaw of a quaternion, rad."""
    return float(euler_angles(quaternion(message))[2])


def fill(message: Any, values: Array) -> None:
    """Set a vector, a point or, from [w, x, y, z], a quaternion."""
    *scalar, message.x, message.y, message.z = values.tolist()
    if scalar:
        message.w = scalar[0]


def sequence(values: Array) -> "array[float]":
    """The form in which a message takes a `float64[]` without converting each number."""
    return array("d", values.tobytes())


def imu(head: Any, motion: Motion, specific_force: Array | None) -> Any:
    message = Imu(header=head)
    fill(message.orientation, motion.quaternion)
    fill(message.angular_velocity, motion.body_rates)
    if specific_force is None:
        message.linear_acceleration_covariance[0] = -1.0  # The message's sign for "not measured".
    else:
        fill(message.linear_acceleration, specific_force)
    return message


def odometry(head: Any, body: str, motion: Motion) -> Any:
    message = Odometry(header=head, child_frame_id=body)
    pose, twist = message.pose.pose, message.twist.twist
    fill(pose.position, motion.position)
    fill(pose.orientation, motion.quaternion)
    fill(twist.linear, _rotate(motion.quaternion * (1, -1, -1, -1), motion.velocity))
    fill(twist.angular, motion.body_rates)
    return message


def motion(message: Any) -> Motion:
    """Of an odometry message that has passed `odometry_fault`."""
    pose, twist = message.pose.pose, message.twist.twist
    attitude = quaternion(pose.orientation)
    attitude /= math.hypot(*attitude)
    return Motion(vector(pose.position), _rotate(attitude, vector(twist.linear)), attitude, vector(twist.angular))


def bounded(*values: float, limit: float = MAX_VALUE) -> bool:
    """False for NaN too."""
    return math.hypot(*values) < limit


def imu_fault(message: Any) -> str | None:
    if message.orientation_covariance[0] == -1:
        return "it has no orientation"
    return _turning_fault(message.orientation, message.angular_velocity)


def odometry_fault(message: Any) -> str | None:
    pose, twist = message.pose.pose, message.twist.twist
    if not bounded(*vector(pose.position), *vector(twist.linear)):
        return "its position or velocity is not finite"
    return _turning_fault(pose.orientation, twist.angular)


def target_fault(message: Any) -> str | None:
    if not bounded(*message.angle.tolist(), *message.excitation.tolist()):
        return "its angles or excitation are not finite"
    if not 0 <= message.thrust <= MAX_THRUST:
        return f"its thrust is {message.thrust:g}, and must be between 0 and {MAX_THRUST:g} m/s²"
    return None


def goal_fault(message: Any, frame: str) -> str | None:
    """`frame` is the odometry's. A goal that names none is taken to be in it."""
    if message.header.frame_id not in ("", frame):
        return f"its frame is '{message.header.frame_id}', and must be '{frame}'"
    if not bounded(*vector(message.pose.position), *quaternion(message.pose.orientation), limit=MAX_VALUE / 10):
        return "it is not finite"
    if message.pose.position.z < 0:
        return "it is below the ground; z points up"
    return None


def _turning_fault(attitude: Any, rates: Any) -> str | None:
    if not 0.9 < math.hypot(attitude.w, attitude.x, attitude.y, attitude.z) < 1.1:
        return "its orientation is not a unit quaternion"
    if not bounded(rates.x, rates.y, rates.z, limit=MAX_RATE):
        return f"its angular velocity is not finite, or is over {MAX_RATE:g} rad/s"
    return None


def _rotate(attitude: Value, values: Array) -> Array:
    """By a unit quaternion. Plain floats are several times faster here than NumPy or SciPy."""
    (w, x, y, z), (a, b, c) = attitude.tolist(), values.tolist()
    i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return np.array((a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i))

"""What the tables of each autopilot and of ROS mean. For each signal, the first rule that fits a log applies."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Mask
from smc_rl_control.logs.options import DEGREE


class Rule(NamedTuple):
    role: str
    """A signal of `Flight`."""
    kind: str
    columns: str
    """With spaces between them."""
    convert: Callable[[Array], Array | Mask] = np.asarray
    """From [sample, column] to SI units and REP 103 frames. A row of NaN is dropped."""
    topic: str = ""
    """A pattern that the table's name must hold."""
    held: bool = False


def from_frd(rates: Array) -> Array:
    return rates * [1, -1, -1]


def from_ned(position: Array) -> Array:
    return position[:, [1, 0, 2]] * [1, 1, -1]


def from_aerospace(angles: Array) -> Array:
    """Roll right, nose up and heading from north become roll right, nose down and yaw from east."""
    return wrapped(from_frd(angles) + np.array([0, 0, math.pi / 2]))


def wrapped(angles: Array) -> Array:
    return (angles + math.pi) % math.tau - math.pi


def euler(quaternions: Array) -> Array:
    """Rows of w, x, y, z to roll, pitch and yaw. All zeros, which stand for no attitude, give NaN."""
    length = np.linalg.norm(quaternions, axis=1)
    w, x, y, z = quaternions.T / np.where(length > 0.5, length, np.nan)
    roll = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    yaw = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    return np.column_stack([roll, np.arcsin(np.clip(2 * (w * y - x * z), -1, 1)), yaw])


def _indexed(name: str, count: int = 3) -> str:
    return " ".join(f"{name}[{index}]" for index in range(count))


def _fields(name: str, letters: str = "xyz") -> str:
    return " ".join(f"{name}.{letter}" for letter in letters)


def _px4_attitude(quaternions: Array) -> Array:
    return from_aerospace(euler(quaternions))


def _any(flags: Array) -> Array:
    return flags.max(axis=1, keepdims=True)


def _motor_limits(status: Array) -> Array:
    """Bits 3 to 8 are roll, pitch and yaw, each in both directions."""
    return (status.astype(int) & [0x18, 0x60, 0x180]).astype(float)


def _unless_masked(bits: int, convert: Callable[[Array], Array] = np.asarray) -> Callable[[Array], Array]:
    """The first column is MAVLink's mask of the fields to ignore."""
    return lambda rows: np.where(rows[:, :1].astype(int) & bits, np.nan, convert(rows[:, 1:]))


def _nose_up_degrees(values: Array) -> Array:
    return values * [DEGREE, -DEGREE, DEGREE]


OURS = "smc_rl_control/msg/"
IMU, ODOMETRY, POSE = "sensor_msgs/msg/Imu", "nav_msgs/msg/Odometry", "geometry_msgs/msg/PoseStamped"
MAVROS_TARGET = "mavros_msgs/msg/AttitudeTarget"
NOT_A_GOAL = "^(?!.*(goal|setpoint|target|cmd|command|desired|reference))"
SPEEDS = "rollspeed pitchspeed yawspeed"

OWN_RULES = [
    Rule("rate_setpoint", OURS + "RateCommand", _indexed("body_rates"), held=True),
    Rule("thrust", OURS + "RateCommand", "thrust", held=True),
    Rule("attitude", ODOMETRY, _fields("pose.pose.orientation", "wxyz"), euler, "(^|/)truth$"),
    Rule("position", ODOMETRY, _fields("pose.pose.position"), topic="(^|/)truth$"),
    Rule("attitude_setpoint", OURS + "Target", _indexed("angle"), held=True),
    Rule("reference", OURS + "Reference", _indexed("angle")),
    Rule("sliding", OURS + "ControlState", _indexed("sigma")),
    *(Rule(name, OURS + "ControlState", _indexed(name), held=True) for name in ("equivalent", "switching", "command")),
    Rule("fallback", OURS + "ControlState", "fallback"),
    Rule("position_setpoint", OURS + "PositionState", _indexed("reference_position")),
    Rule("position_sliding", OURS + "PositionState", _indexed("sliding")),
    Rule("position_gain", OURS + "PositionState", _indexed("gain")),
    Rule("acceleration_command", OURS + "PositionState", _indexed("acceleration"), held=True),
]

# ULog, ulog2csv and px4_msgs share these. Under /fmu/in/ are a companion computer's commands, which PX4 holds.
PX4_RULES = [
    Rule("rate", "vehicle_angular_velocity", _indexed("xyz"), from_frd),
    Rule("rate", "vehicle_attitude", SPEEDS, from_frd),
    Rule("rate", "control_state", "roll_rate pitch_rate yaw_rate", from_frd),
    Rule("rate", "vehicle_odometry", _indexed("angular_velocity"), from_frd, "/out"),
    Rule("rate", "sensor_combined", _indexed("gyro_rad"), from_frd),
    Rule("gyro", "sensor_gyro", "x y z", from_frd),
    Rule("gyro", "sensor_gyro_fifo", "x y z", from_frd),
    Rule("rate_setpoint", "vehicle_rates_setpoint", "roll pitch yaw", from_frd, "/in(/|$)", held=True),
    Rule("rate_setpoint", "vehicle_rates_setpoint", "roll pitch yaw", from_frd),
    Rule("attitude", "vehicle_attitude", _indexed("q", 4), _px4_attitude),
    Rule("attitude", "vehicle_odometry", _indexed("q", 4), _px4_attitude, "/out"),
    Rule("attitude_setpoint", "vehicle_attitude_setpoint", _indexed("q_d", 4), _px4_attitude),
    Rule("attitude_setpoint", "vehicle_attitude_setpoint", "roll_body pitch_body yaw_body", from_aerospace),
    Rule("position", "vehicle_local_position", "x y z", from_ned),
    Rule("position", "vehicle_odometry", _indexed("position"), from_ned, "/out"),
    Rule("position_setpoint", "vehicle_local_position_setpoint", "x y z", from_ned),
    Rule("thrust", "vehicle_rates_setpoint", "thrust_body[2]", np.abs),
    Rule("thrust", "vehicle_rates_setpoint", "thrust"),
    Rule("torque", "vehicle_torque_setpoint", _indexed("xyz"), from_frd),
    Rule("torque", "actuator_controls_0", _indexed("control"), from_frd),
    Rule("disarmed", "actuator_armed", "armed", lambda armed: armed == 0),
    Rule("disarmed", "vehicle_status", "arming_state", lambda state: state != 2),
    Rule("landed", "vehicle_land_detected", "landed maybe_landed ground_contact", _any),
    Rule("landed", "vehicle_land_detected", "landed"),
    Rule("winged", "vehicle_status", "vehicle_type in_transition_mode", lambda rows: _any(rows == [2, 1])),
    Rule("winged", "vehicle_status", "is_rotary_wing", lambda rotary: rotary == 0),
    Rule("saturated", "multirotor_motor_limits", "saturation_status", _motor_limits),
    Rule("saturated", "control_allocator_status", _indexed("unallocated_torque"), lambda left: np.abs(left) > 0.01),
]

# The reader has made RATE rad/s, and EV two flags.
ARDUPILOT_RULES = [
    Rule("rate", "RATE", "r p y", from_frd),
    Rule("rate", "IMU", "gyrx gyry gyrz", from_frd),
    Rule("gyro", "SIDD", "gx gy gz", lambda rates: from_frd(DEGREE * rates)),
    *(Rule("gyro", name, "gyrx gyry gyrz", from_frd) for name in ("GYR", "GYR1", "ISBD")),
    Rule("rate_setpoint", "RATE", "rdes pdes ydes", from_frd),
    *(
        Rule(role, name, columns, lambda angles: from_aerospace(DEGREE * angles))
        for name in ("ANG", "ATT")
        for role, columns in (("attitude", "roll pitch yaw"), ("attitude_setpoint", "desroll despitch desyaw"))
    ),
    *(Rule("position", name, "pn pe pd", from_ned) for name in ("XKF1", "NKF1", "EKF1")),
    Rule("thrust", "RATE", "aout"),
    *(Rule("thrust", "CTUN", column) for column in ("tho", "throut")),
    Rule("torque", "RATE", "rout pout yout", from_frd),
    Rule("saturated", "RATE", "rout pout yout", lambda torque: np.abs(torque) >= 1),
    *(Rule(flag, "EV", flag) for flag in ("disarmed", "landed")),
]

# MAVROS has already turned PX4's and ArduPilot's frames into those of ROS.
ROS_RULES = [
    *(
        rule
        for topic in ("mavros/imu/data$", "(^|/)imu(/data)?$", "")
        for rule in (
            Rule("rate", IMU, _fields("angular_velocity"), topic=topic),
            Rule("attitude", IMU, _fields("orientation", "wxyz"), euler, topic),
        )
    ),
    Rule("gyro", IMU, _fields("angular_velocity"), topic="mavros/imu/data_raw$"),
    *(
        rule
        for topic, held in (("setpoint_raw/attitude$", True), ("target_attitude$", False), ("", True))
        for rule in (
            Rule("rate_setpoint", MAVROS_TARGET, "type_mask " + _fields("body_rate"), _unless_masked(3), topic, held),
            Rule(
                "attitude_setpoint",
                MAVROS_TARGET,
                "type_mask " + _fields("orientation", "wxyz"),
                _unless_masked(128, euler),
                topic,
                held,
            ),
            Rule("thrust", MAVROS_TARGET, "type_mask thrust", _unless_masked(64), topic, held),
        )
    ),
    Rule(
        "rate_setpoint",
        "geometry_msgs/msg/TwistStamped",
        _fields("twist.angular"),
        topic="setpoint_attitude/cmd_vel$",
        held=True,
    ),
    Rule("attitude_setpoint", POSE, _fields("pose.orientation", "wxyz"), euler, "setpoint_attitude/attitude$", True),
    Rule("position_setpoint", POSE, _fields("pose.position"), topic="setpoint_position/local$", held=True),
    Rule("disarmed", "mavros_msgs/msg/State", "armed", lambda armed: armed == 0),
    Rule("landed", "mavros_msgs/msg/ExtendedState", "landed_state", lambda state: state == 1),
    *(
        rule
        for kind, pose, topic in (
            (POSE, "pose", "local_position/pose$"),
            (ODOMETRY, "pose.pose", NOT_A_GOAL),
            (POSE, "pose", NOT_A_GOAL),
        )
        for rule in (
            Rule("position", kind, _fields(f"{pose}.position"), topic=topic),
            Rule("attitude", kind, _fields(f"{pose}.orientation", "wxyz"), euler, topic),
        )
    ),
]

# The reader has made the rates of Betaflight and INAV rad/s. Their axes are those of ROS.
BLACKBOX_RULES = [
    Rule("rate", "blackbox", _indexed("gyroadc")),
    Rule("rate_setpoint", "blackbox", _indexed("setpoint")),
    Rule("rate_setpoint", "blackbox", _indexed("axisrate")),
    Rule("thrust", "blackbox", "rccommand[3]", lambda pulse: np.maximum(pulse - 1000, 0)),
    Rule("thrust", "blackbox", "setpoint[3]"),
    Rule("saturated", "blackbox", _indexed("motor", 4), lambda motors: np.repeat(_any(motors) >= 2000, 3, axis=1)),
]

# The Crazyflie's firmware counts pitch nose up, although its other axes are those of ROS.
CRAZYFLIE_RULES = [
    Rule("attitude", "crazyflie", "stateestimate.roll stateestimate.pitch stateestimate.yaw", _nose_up_degrees),
    Rule("attitude_setpoint", "crazyflie", "controller.roll controller.pitch controller.yaw", _nose_up_degrees),
    Rule("rate_setpoint", "crazyflie", "controller.rollrate controller.pitchrate controller.yawrate", _nose_up_degrees),
    Rule("rate", "crazyflie", _fields("gyro"), lambda rates: DEGREE * rates),
    Rule("thrust", "crazyflie", "controller.cmd_thrust"),
]

RULES = [*OWN_RULES, *PX4_RULES, *ARDUPILOT_RULES, *ROS_RULES, *BLACKBOX_RULES, *CRAZYFLIE_RULES]

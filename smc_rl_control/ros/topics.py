"""Each topic's message type and quality of service."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu
from std_msgs.msg import Bool, String
from visualization_msgs.msg import MarkerArray

from smc_rl_control import msg

TYPES: dict[str, Any] = {
    "imu": Imu,
    "odometry": Odometry,
    "truth": Odometry,
    "goal": PoseStamped,
    "target": msg.Target,
    "position_state": msg.PositionState,
    "estimate": msg.Estimate,
    "reference": msg.Reference,
    "policy_request": msg.PolicyRequest,
    "policy_response": msg.PolicyResponse,
    "control_state": msg.ControlState,
    "rate_command": msg.RateCommand,
    "design": String,
    "flight": msg.FlightInfo,
    "engaged": Bool,
    "result": String,
    "ready": String,
    "diagnostics": DiagnosticArray,
    "clock": Clock,
    "path": Path,
    "reference_path": Path,
    "markers": MarkerArray,
}
LATCHED = frozenset({"design", "flight", "engaged", "result", "ready", "markers"})
MEASURED = frozenset(TYPES) - LATCHED - {"goal", "diagnostics", "clock"}
"""Topics that carry a measurement's stamp."""
SENSED = frozenset({"imu", "odometry"})
"""Topics that a driver may publish as best effort."""


def type_name(kind: Any) -> str:
    """Such as sensor_msgs/msg/Imu."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def offered(topic: str) -> QoSProfile:
    """Publishers are reliable, which suits every subscriber."""
    if topic in LATCHED:
        return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=100)


def requested(topic: str, lockstep: bool, depth: int) -> QoSProfile:
    """In lockstep nothing may be lost. Otherwise sensors are taken as best effort, which suits every publisher."""
    profile = QoSProfile(depth=depth, durability=offered(topic).durability)
    if topic in SENSED and not lockstep:
        profile.reliability = ReliabilityPolicy.BEST_EFFORT
    return profile

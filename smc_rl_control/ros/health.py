"""A node's diagnostics: which topic is silent and why, and what it has had to refuse."""

from collections import Counter
from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.qos import QoSCompatibility, qos_check_compatible

from smc_rl_control.ros.topics import type_name

INTERVAL = 1.0
PATIENCE, STARTING = 5.0, 15.0
"""How long a topic may be silent before the log says so too, in s: once heard, and while other nodes start."""


class Health:
    def __init__(self, node: Any) -> None:
        self._node = node
        self.heard: dict[str, float] = {}
        """When each topic that the node needs last had a message, on the monotonic clock."""
        self.counts: Counter[str] = Counter()
        self._recent: dict[str, str] = {}
        self._logged: dict[str, float] = {}
        self._started = 0.0

    def start(self) -> None:
        self._started = monotonic()
        self.heard.update(dict.fromkeys(self.heard, self._started))
        self._node.host.call_after(INTERVAL, self.report)

    def warn(self, kind: str, text: str) -> None:
        """Count an event. The first of its kind is published at once, and the rest once a second."""
        self.counts[kind] += 1
        self._recent[kind] = text
        if self.counts[kind] == 1:
            self._publish([])
        if monotonic() - self._logged.get(kind, -PATIENCE) >= PATIENCE:
            self._logged[kind] = monotonic()
            self._node.get_logger().warning(text)

    def report(self) -> None:
        now, silences = monotonic(), []
        for subscription in self._node.subscriptions:
            name = subscription.topic_name
            if name.rpartition("/")[2] in self.heard and self._node.count_publishers(name) > 1:
                self.warn("two publishers", f"several nodes publish {name}; give each vehicle its own namespace")
        for topic, heard in self.heard.items():
            if now - heard > INTERVAL:
                silences.append(self.explain(topic))
                if (
                    now - heard > (STARTING if heard == self._started else PATIENCE)
                    and self._logged.get(topic) != heard
                ):
                    self._logged[topic] = heard
                    self._node.get_logger().warning(silences[-1])
        self._publish(silences)
        self._recent.clear()
        self._node.host.call_after(INTERVAL, self.report)

    def explain(self, topic: str) -> str:
        """Why a topic might be silent."""
        node = self._node
        name = node.resolve_topic_name(topic)
        publishers = node.get_publishers_info_by_topic(name)
        wanted = type_name(node.type_of(topic))
        if not publishers:
            return f"no data on {name}: nothing publishes it"
        source = publishers[0]
        if source.topic_type != wanted:
            return f"no data on {name}: {source.node_name} publishes {source.topic_type}, not {wanted}"
        verdict, reason = qos_check_compatible(source.qos_profile, node.requested_qos(topic))
        if verdict == QoSCompatibility.ERROR:
            return f"no data on {name}: the QoS of {source.node_name} does not match ({reason})"
        return f"no data on {name}: {source.node_name} is silent"

    def _publish(self, silences: list[str]) -> None:
        node = self._node
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR
            if silences
            else DiagnosticStatus.WARN
            if self._recent
            else DiagnosticStatus.OK,
            name=node.get_fully_qualified_name(),
            message="; ".join([*silences, *self._recent.values()]) or "running",
            hardware_id=node.get_namespace(),
            values=[KeyValue(key=kind, value=str(count)) for kind, count in self.counts.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = node.get_clock().now().to_msg()
        node.publish("diagnostics", message)

"""What every node of the graph has: checked parameters, topics by name, and diagnostics."""

from functools import cached_property
from time import monotonic
from typing import Any, Literal

from pydantic import Field
from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from std_msgs.msg import String

from smc_rl_control.design import Design, load_design
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.files import Section
from smc_rl_control.ros import parameters, topics
from smc_rl_control.ros.graph import ROLES, Parameters
from smc_rl_control.ros.health import Health
from smc_rl_control.ros.host import Callback, Channel, Host

LONGEST_SIMULATION = 10**8
"""A stamp beyond this many seconds is a date."""


class Settings(Section):
    design: str = Field("neural", description="A design file or a shipped name; the same for all nodes.")
    lockstep: bool = Field(False, description="Whether the vehicle is a simulation that waits for each command.")
    clock: Literal["simulated", "wall", "any"] = Field(
        "any", description="Whose stamps to take: a simulation's, which count from 0, a real vehicle's, or any."
    )
    peers: str = Field("", description="The graph's nodes, separated by spaces. A simulation waits for them.")


class GraphNode(Node):
    """Subclasses call `advertise` and `subscribe` when made, and may `publish` from `start` on."""

    schema: type[Settings] = Settings
    queue_depth = 10

    def __init__(self, name: str, host: Host, overrides: Parameters) -> None:
        super().__init__(
            name,
            context=host.context,
            namespace=host.namespace,
            parameter_overrides=[Parameter(key, value=value) for key, value in overrides.items()],
        )
        self.role, self.host = name, host
        self.settings: Any = parameters.declare(self, self.schema)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.health = Health(self)
        self.channels: dict[str, Channel] = {}
        self.remote_peers: set[str] = set()
        self._wanted: list[tuple[str, Callback, bool]] = []
        self.advertise("diagnostics", "ready")

    @cached_property
    def design(self) -> Design:
        return load_design(self.settings.design)

    @cached_property
    def digest(self) -> str:
        """Enough of the design's digest to tell that two nodes were given different ones."""
        return self.design.digest[:12]

    def advertise(self, *names: str) -> None:
        for topic in names:
            publisher = self.create_publisher(self.type_of(topic), topic, topics.offered(topic))
            self.channels[topic] = Channel(publisher, urgent=topic == "rate_command")

    def subscribe(self, topic: str, callback: Callback, *, needed: bool = True, observer: bool = False) -> None:
        """The silence of a `needed` topic is diagnosed. An `observer` is served after the control loop."""
        heard = self.health.heard

        def note_and_call(message: Any) -> None:
            heard[topic] = monotonic()
            callback(message)

        if needed:
            heard[topic] = monotonic()
        self._wanted.append((topic, note_and_call if needed else callback, observer))

    def publish(self, topic: str, message: Any) -> None:
        self.host.deliver(self.channels[topic], message)

    def has_audience(self, topic: str) -> bool:
        """Whether a message would reach anyone; making one takes longer than asking."""
        channel = self.channels[topic]
        return bool(channel.receivers or channel.observers or channel.publisher.get_subscription_count())

    def same_design(self, topic: str, message: Any) -> bool:
        if message.design != self.digest:
            self.health.warn("other design", f"{topic} comes from a node with another design, and is ignored")
        return bool(message.design == self.digest)

    def type_of(self, topic: str) -> Any:
        return topics.TYPES[topic]

    def requested_qos(self, topic: str) -> Any:
        return topics.requested(topic, self.settings.lockstep, self.queue_depth)

    def connect(self) -> None:
        """A graph that is all in this process takes only goals from outside, so that no other flight can mix in."""
        local = self.host.nodes.keys() if self.host.direct else {self.role}
        self.remote_peers = set(self.settings.peers.split()) - local
        whole = self.settings.peers and not self.remote_peers
        for topic, callback, observer in self._wanted:
            channels = self.host.channels(topic)
            for channel in channels:
                (channel.observers if observer else channel.receivers).append(callback)
            if topic == "goal" or not (channels or whole) or (self.remote_peers and topic in ("ready", "diagnostics")):
                guarded = self._on_own_clock(callback) if topic in topics.MEASURED else callback
                self.create_subscription(self.type_of(topic), topic, guarded, self.requested_qos(topic))

    def start(self) -> None:
        self.health.start()
        self._announce()

    def reconfigure(self, settings: Any) -> None:
        """Act on changed parameters, or raise `InputError` or `RefusalError` to refuse them."""

    def close(self) -> None:
        """Release what the node holds. It may still take messages."""

    def connected(self) -> bool:
        """Whether the middleware has joined this node to its peers in both directions."""
        return not self.remote_peers or (
            all(map(self._reaches_peers, self.channels))
            and all(self.count_publishers(self.resolve_topic_name(topic)) for topic in self.health.heard)
        )

    def _on_own_clock(self, callback: Callback) -> Callback:
        """So that a simulation and a real vehicle in one namespace cannot steer each other."""
        clock = self.settings.clock

        def guarded(message: Any) -> None:
            if (message.header.stamp.sec > LONGEST_SIMULATION) == (clock == "wall"):
                callback(message)
            else:
                self.health.warn("other clock", "a simulation and a real vehicle share this namespace")

        return callback if clock == "any" else guarded

    def _announce(self) -> None:
        if self.connected():
            self.publish("ready", String(data=self.role))
        else:
            self.host.call_after(0.05, self._announce)

    def _reaches_peers(self, topic: str) -> bool:
        expected = {peer for peer in self.remote_peers & ROLES.keys() if topic in ROLES[peer].inputs}
        found = {info.node_name for info in self.get_subscriptions_info_by_topic(self.resolve_topic_name(topic))}
        return expected <= found and self.channels[topic].publisher.get_subscription_count() >= len(expected)

    def _on_parameters(self, changed: list[Any]) -> Any:
        try:
            settings = self.settings.replace(
                **{each.name: each.value for each in changed if each.name in self.schema.model_fields}
            )
            self.reconfigure(settings)
        except (InputError, RefusalError) as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        return SetParametersResult(successful=True)

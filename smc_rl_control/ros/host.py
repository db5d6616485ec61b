"""One process's share of the graph: its executor, its deadlines, and delivery between its own nodes.

rclpy has no intra-process transport. Here a message between two nodes of one process is handed over as it is, and
is serialised only for subscribers elsewhere, after the command has gone out. Receivers must not change it.
"""

from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Any

from rclpy.executors import SingleThreadedExecutor

try:
    from rclpy.experimental import EventsExecutor
except ImportError:  # Early Jazzy releases have none.
    EventsExecutor = SingleThreadedExecutor

Callback = Callable[[Any], None]

LONGEST_WAIT = 0.1
"""Python sees a signal only between waits, s."""


class Channel:
    """A publisher, with the subscribers in this process."""

    def __init__(self, publisher: Any, urgent: bool) -> None:
        self.publisher, self.urgent = publisher, urgent
        self.receivers: list[Callback] = []
        self.observers: list[Callback] = []
        """Called once the receivers' work is done."""
        self.latched = publisher.qos_profile.durability.name == "TRANSIENT_LOCAL"

    def send_out(self, message: Any) -> None:
        if self.latched or self.publisher.get_subscription_count():
            self.publisher.publish(message)


class Host:
    """Runs nodes. With `direct` off, every message goes through the middleware."""

    def __init__(
        self, context: Any, namespace: str = "", *, direct: bool = True, executor: Any = EventsExecutor
    ) -> None:
        self.context, self.namespace, self.direct = context, namespace, direct
        self.executor = executor(context=context)
        self.nodes: dict[str, Any] = {}
        self.stopping = False
        # rclpy's timers are no use for a deadline that moves at every tick: each change wakes the executor.
        self._deadlines: dict[Callable[[], None], float] = {}
        self._now: deque[tuple[Callback, Any]] = deque()
        self._later: deque[tuple[Callback, Any]] = deque()
        self._delivering = False

    def start(self) -> None:
        """Connect the nodes, once all of them exist."""
        for node in self.nodes.values():
            node.connect()
            self.executor.add_node(node)
        for node in self.nodes.values():
            node.start()

    def stop(self) -> None:
        self.stopping = True

    def spin(self) -> None:
        while not self.stopping:
            self.spin_once()

    def spin_once(self, longest: float = LONGEST_WAIT) -> None:
        """Take one message or wait for the next deadline, then do what is due."""
        soonest = min(self._deadlines.values(), default=float("inf"))
        self.executor.spin_once(timeout_sec=max(0.0, min(longest, soonest - monotonic())))
        now = monotonic()
        if now >= soonest:
            for callback in list(self._deadlines):
                if self._deadlines.get(callback, float("inf")) <= now:
                    del self._deadlines[callback]
                    callback()

    def call_after(self, seconds: float, callback: Callable[[], None]) -> None:
        """Set, or move, the wall-clock deadline of a callback."""
        self._deadlines[callback] = monotonic() + seconds

    def cancel(self, callback: Callable[[], None]) -> None:
        self._deadlines.pop(callback, None)

    def channels(self, topic: str) -> list[Channel]:
        """The publishers that deliver a topic directly."""
        return [node.channels[topic] for node in self.nodes.values() if self.direct and topic in node.channels]

    def deliver(self, channel: Channel, message: Any) -> None:
        """Queued and not nested, so that each callback ends before the next starts, as under an executor."""
        (self._now if channel.urgent else self._later).append((channel.send_out, message))
        for receiver in channel.receivers:
            self._now.append((receiver, message))
        for observer in channel.observers:
            self._later.append((observer, message))
        if self._delivering:
            return
        self._delivering = True
        try:
            while queue := self._now or self._later:
                callback, item = queue.popleft()
                callback(item)
        finally:
            self._delivering = False

    def close(self) -> None:
        for node in reversed(self.nodes.values()):
            node.close()
        self.executor.shutdown()
        for node in self.nodes.values():
            node.destroy_node()

"""Time as the measurements' stamps tell it, in ns. No node reads a clock to compute a command."""

from collections.abc import Callable
from typing import Any

NANOSECONDS = 1_000_000_000
GAP = 0.25
"""After this long without a measurement or a command, in s, the controller starts afresh."""
CONFIRMATIONS = 3
MAX_UNMATCHED = 64


def stamp_of(message: Any) -> int:
    stamp = message.header.stamp
    return int(stamp.sec * NANOSECONDS + stamp.nanosec)


def gap_ticks(period: float) -> int:
    return max(3, round(GAP / period))


class Cadence:
    """Turns a sensor's stamps into ticks of the design's period."""

    def __init__(self, period: float, warn: Callable[[str, str], None]) -> None:
        self._period, self._longest, self._warn = period * NANOSECONDS, gap_ticks(period), warn
        self._seen: int | None = None
        self._taken = 0
        self._rewound: list[int] = []
        self._pace = 1.0

    def advance(self, stamp: int) -> int | None:
        """The periods since the last measurement taken; 0 to start afresh; None to skip this one."""
        if self._seen is not None and stamp <= self._seen and not self._clock_was_reset(stamp):
            self._warn("stamp", "a measurement with a repeated or earlier stamp was ignored")
            return None
        seen, self._seen = self._seen, stamp
        self._rewound.clear()
        periods = (stamp - self._taken) / self._period
        if seen is None or stamp < seen or periods > self._longest:
            self._taken = stamp
            return 0
        # Of a faster sensor, take the measurement nearest to the tick.
        if periods < 1 - min((stamp - seen) / self._period, 1) / 2:
            return None
        self._taken = stamp
        self._pace += 0.05 * (periods - self._pace)
        if abs(self._pace - 1) > 0.1:
            self._warn("pace", f"measurements come every {self._pace:.2f} periods of the design, and should every 1")
        return max(1, round(periods))

    def _clock_was_reset(self, stamp: int) -> bool:
        """One stray stamp is a late message; several in order, far behind, are a new timeline."""
        in_order = bool(self._rewound) and stamp > self._rewound[-1]
        self._rewound = [*self._rewound, stamp][-CONFIRMATIONS:] if in_order else [stamp]
        return len(self._rewound) == CONFIRMATIONS and self._taken - stamp > self._longest * self._period


class Follower:
    """Follows the estimator's count of ticks, in the nodes after it."""

    def __init__(self, period: float) -> None:
        self._longest = gap_ticks(period)
        self._tick: int | None = None

    def advance(self, tick: int) -> int:
        """The periods since the last tick handled, or 0 to start afresh."""
        periods = 0 if self._tick is None else tick - self._tick
        self._tick = tick
        return periods if 0 < periods <= self._longest else 0


class Matcher:
    """Calls back with one message from each of several inputs, as soon as all have come for a stamp."""

    def __init__(self, inputs: int, callback: Callable[..., None]) -> None:
        self._inputs, self._callback = inputs, callback
        self._waiting: dict[int, dict[int, Any]] = {}
        self._done: int | None = None

    def input(self, index: int) -> Callable[[Any], None]:
        return lambda message: self.put(index, stamp_of(message), message)

    def put(self, index: int, stamp: int, item: Any) -> None:
        if stamp == self._done:
            return
        waiting = self._waiting
        found = waiting.setdefault(stamp, {})
        found[index] = item
        if len(found) == self._inputs:
            self._done = stamp
            self._waiting = {later: items for later, items in waiting.items() if later > stamp}
            self._callback(*[found[place] for place in range(self._inputs)])
        elif len(waiting) > MAX_UNMATCHED:
            del waiting[next(iter(waiting))]

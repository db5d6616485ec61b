"""What a log says about a flight: SI units, body x forward, y left, z up; world x east, y north, z up."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smc_rl_control.control.tree import Array

Mask: TypeAlias = NDArray[np.bool_]
Complex: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Signal:
    time: Array
    """s, strictly increasing."""
    values: Array
    """[sample, column]. Three columns are roll, pitch, yaw or x, y, z; one that the log lacks is NaN throughout."""
    source: str = ""
    held: bool = False
    """Whether each value was applied until the next, as against being a sample of something that moves faster."""

    @cached_property
    def period(self) -> float:
        """The usual time between samples, s."""
        return float(np.median(np.diff(self.time))) if self.time.size > 1 else np.inf

    def has(self, column: int) -> bool:
        return bool(np.isfinite(self.values[0, column]))

    def latest(self, time: Array) -> Array:
        """The last row at or before each time; before the first row, the first."""
        return self.values[np.maximum(np.searchsorted(self.time, time + 1e-7) - 1, 0)]

    def at(self, time: Array, column: int) -> Array:
        if self.held:
            return self.latest(time)[:, column]
        return np.interp(time, self.time, self.values[:, column])

    def between(self, start: float, end: float) -> "Signal":
        rows = slice(np.searchsorted(self.time, start), np.searchsorted(self.time, end, side="right"))
        return Signal(self.time[rows], self.values[rows], self.source, self.held)


class Channel(NamedTuple):
    """A topic, message or column of a log, whether or not it was understood."""

    name: str
    kind: str
    samples: int


@dataclass(frozen=True)
class Flight:
    name: str
    format: str = "CSV"
    contents: list[Channel] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Damage, and what was assumed in reading."""
    questions: dict[str, str] = field(default_factory=dict)
    """For each signal that was left out because the log is ambiguous: what to say on the command line."""
    window: tuple[float, float] | None = None
    """The user's own choice of the time in the air, s."""

    rate: Signal | None = None
    rate_setpoint: Signal | None = None
    gyro: Signal | None = None
    """The fastest measurement of the body rates."""
    attitude: Signal | None = None
    attitude_setpoint: Signal | None = None
    position: Signal | None = None
    position_setpoint: Signal | None = None
    thrust: Signal | None = None
    """On any scale that starts at 0."""
    torque: Signal | None = None
    """The rate loop's output, as a share of full scale."""

    # Flags: not 0 while the name applies.
    disarmed: Signal | None = None
    landed: Signal | None = None
    winged: Signal | None = None
    saturated: Signal | None = None
    """For each axis."""

    # Only in our own bags.
    design: str | None = None
    """As YAML: the last that was flown."""
    reference: Signal | None = None
    sliding: Signal | None = None
    equivalent: Signal | None = None
    switching: Signal | None = None
    command: Signal | None = None
    fallback: Signal | None = None
    position_sliding: Signal | None = None
    position_gain: Signal | None = None
    acceleration_command: Signal | None = None

    @property
    def signals(self) -> dict[str, Signal]:
        return {role: value for role, value in vars(self).items() if isinstance(value, Signal)}


def runs(mask: Mask) -> list[tuple[int, int]]:
    """The first index, and one past the last, of each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))

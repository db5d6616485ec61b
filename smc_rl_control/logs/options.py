"""What a user can say about a log that the log does not say itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from smc_rl_control.errors import InputError, suggest

DEGREE = math.pi / 180
UNITS = {
    "time": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9},
    "rate": {"rad/s": 1.0, "mrad/s": 1e-3, "deg/s": DEGREE, "cdeg/s": DEGREE / 100},
    "angle": {"rad": 1.0, "mrad": 1e-3, "deg": DEGREE, "cdeg": DEGREE / 100},
}
SPELLINGS = {
    **{"°": "deg", "degrees": "deg", "degree": "deg", "radians": "rad", "µ": "u", "μ": "u", " ": "", "_per_": "/"},
    **{"milliseconds": "ms", "microseconds": "us", "seconds": "s", "sec": "s", "dps": "deg/s", "_s": "/s"},
}


class Nameable(NamedTuple):
    option: str
    dimension: str | None


NAMEABLE = {
    "rate": Nameable("rate", "rate"),
    "rate_setpoint": Nameable("setpoint", "rate"),
    "attitude": Nameable("angle", "angle"),
    "attitude_setpoint": Nameable("target", "angle"),
    "thrust": Nameable("thrust", None),
}
"""The signals of a `Flight` that users can name."""

DIMENSIONS = {"time": "time", **{option: dimension for option, dimension in NAMEABLE.values() if dimension}}


def spelled(unit: str) -> str:
    """A unit as `UNITS` spells it."""
    unit = unit.lower()
    for written, meant in SPELLINGS.items():
        unit = unit.replace(written, meant)
    return unit


def dimension_of(unit: str) -> str | None:
    return next((dimension for dimension, units in UNITS.items() if unit in units), None)


@dataclass(frozen=True)
class LogOptions:
    """A signal is a topic, or up to three columns with commas between them; a minus turns a column's sign."""

    time: str | None = None
    rate: str | None = None
    setpoint: str | None = None
    angle: str | None = None
    target: str | None = None
    thrust: str | None = None
    units: Sequence[str] = ()
    """Each is a unit, such as deg/s, or a signal's own unit, such as target=deg."""
    frame: str | None = None
    """Of named columns: flu or frd."""
    held: bool = False
    namespace: str | None = None
    start: float | None = None
    end: float | None = None

    def __post_init__(self) -> None:
        if self.frame is not None and self.frame.lower() not in ("flu", "frd"):
            raise InputError(f"unknown frame '{self.frame}': use flu (forward, left, up) or frd (forward, right, down)")
        if self.window and not self.window[0] < self.window[1]:
            raise InputError(f"--start ({self.window[0]:g} s) must come before --end ({self.window[1]:g} s)")
        self._stated_units()

    @property
    def window(self) -> tuple[float, float] | None:
        if self.start is None and self.end is None:
            return None
        return -math.inf if self.start is None else self.start, math.inf if self.end is None else self.end

    def names(self, role: str) -> str | None:
        return getattr(self, NAMEABLE[role].option) if role in NAMEABLE else None

    def unit(self, option: str, logged: str | None = None) -> str | None:
        """A signal's own stated unit comes first, then the one in the log, then the one stated for all of its kind."""
        stated, dimension = self._stated_units(), DIMENSIONS[option]
        return stated.get((option, dimension)) or logged or stated.get(("", dimension))

    def _stated_units(self) -> dict[tuple[str, str], str]:
        stated: dict[tuple[str, str], str] = {}
        for text in self.units:
            option, _, written = text.lower().rpartition("=")
            if option and option not in DIMENSIONS:
                raise InputError(f"--unit {text}: unknown signal '{option}'; {suggest(option, DIMENSIONS)}")
            choices = list(UNITS[DIMENSIONS[option]]) if option else [unit for kind in UNITS.values() for unit in kind]
            unit = spelled(written)
            if unit not in choices:
                raise InputError(f"--unit {text}: unknown unit; choose from {', '.join(choices)}")
            if stated.setdefault((option, str(dimension_of(unit))), unit) != unit:
                raise InputError(f"--unit {text} contradicts another; say whose it is, as in --unit setpoint=deg/s")
        return stated

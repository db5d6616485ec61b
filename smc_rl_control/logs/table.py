"""A log as its reader found it: tables of numbers in the log's own names, units and frames."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError
from smc_rl_control.logs.flight import Channel, Signal

Wanted: TypeAlias = Callable[[str, str], bool]
"""Whether a table of this name and kind is worth decoding."""

CUT_OFF = "The log is cut off or damaged, as after a crash or a loss of power; all that it still holds was read."
MAX_VALUE = 1e9
CLOCK_JUMP = 1.0
"""s. Time that runs back by less is disorder; by more, a clock that was reset."""


@dataclass
class Table:
    name: str
    kind: str
    """What decides its meaning: a message type or a PX4 topic."""
    time: Array
    """s"""
    columns: Mapping[str, Any]
    """Arrays, with names in lower case."""
    units: dict[str, str] = field(default_factory=dict)
    """Of those columns for which the log states one."""

    def stack(self, names: Iterable[str]) -> Array:
        with np.errstate(invalid="ignore"):  # Damaged bytes may be a signalling NaN.
            return np.column_stack([np.asarray(self.columns[name], dtype=float) for name in names])


@dataclass
class Log:
    name: str
    format: str
    tables: list[Table] = field(default_factory=list)
    contents: list[Channel] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    """The last message of each wanted text topic."""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def signal(self, time: Array, values: Array, source: str, held: bool = False) -> Signal | None:
        """The usable samples, in order of time, with a note on any great loss. None if there are none."""
        valid = np.abs(values) < MAX_VALUE
        present = valid.any(axis=0)
        keep = valid[:, present].all(axis=1) & np.isfinite(time)
        if not present.any() or not keep.any():
            return None
        rows = np.flatnonzero(keep)
        rows = rows[self._in_order(time[rows], source)]
        return Signal(time[rows], np.where(present, values[rows], np.nan), source, held)

    def _in_order(self, time: Array, source: str) -> Any:
        rows = np.arange(time.size)
        if np.all(np.diff(time) > 0):
            return rows
        if np.median(np.diff(time)) < 0:
            rows = rows[::-1]
        usual = np.median(sliding_window_view(np.pad(time[rows], 2, mode="reflect"), 5), axis=1)
        rows = rows[np.abs(time[rows] - usual) <= CLOCK_JUMP + 10 * np.median(np.abs(np.diff(time)))]
        parts = np.split(rows, np.flatnonzero(np.diff(time[rows]) < -CLOCK_JUMP) + 1)
        if len(parts) > 1:
            # Two flights on one clock would interleave, and no signal could be matched with another.
            raise InputError(
                f"{self.name}: the time of {source} runs back from {time[parts[0][-1]]:.3f} s to "
                f"{time[parts[1][0]]:.3f} s at sample {parts[1][0] + 1}; keep each recording in its own file"
            )
        rows = rows[np.unique(time[rows], return_index=True)[1]]
        if rows.size < 0.99 * time.size and time.size > 100:
            self.note(f"{time.size - rows.size} of {time.size} samples of {source} had a repeated or stray time.")
        return rows


def listing(names: Iterable[str], most: int = 60) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "") or "nothing"

"""The kinds of figure that a flight's report repeats."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from smc_rl_control.analysis.page import COLOURS, PLOTTED_POINTS, Page, thinned
from smc_rl_control.analysis.stretches import Stretch
from smc_rl_control.control.model import AXES
from smc_rl_control.logs.flight import Signal

MAX_SHADES = 50


class Timeline(NamedTuple):
    """Draws signals of one flight against time."""

    page: Page
    origin: float
    """The log's time that is shown as 0, s."""
    stretches: list[Stretch]
    points: int = PLOTTED_POINTS

    def draw(self, caption: str, unit: str, lines: dict[str, Signal | None], rows: Sequence[str] = AXES) -> None:
        """One panel for each column, and nothing if there is no signal. Time outside the stretches is shaded."""
        signals = {label: signal for label, signal in lines.items() if signal and signal.time.size}
        if not signals:
            return
        first = min(signal.time[0] for signal in signals.values())
        last = max(signal.time[-1] for signal in signals.values())
        outside = np.clip([first, *np.ravel(self.stretches), last], first, last).reshape(-1, 2) - self.origin
        with self.page.figure(caption, 0.5 + 1.3 * len(rows)) as figure:
            panels = figure.subplots(len(rows), sharex=True, squeeze=False)[:, 0]
            for column, (panel, name) in enumerate(zip(panels, rows, strict=True)):
                for place, (label, signal) in enumerate(signals.items()):
                    if signal.has(column):
                        line = thinned(signal.time - self.origin, signal.values[:, column], self.points)
                        style = "steps-post" if signal.held and signal.time.size <= self.points else "default"
                        panel.plot(*line, label=label, color=COLOURS[place], drawstyle=style, lw=0.8, zorder=9 - place)
                for start, end in outside[outside[:, 1] - outside[:, 0] > 0.2][:MAX_SHADES]:
                    panel.axvspan(start, end, color="#000000", alpha=0.06, linewidth=0)
                panel.set_ylabel(f"{name}, {unit}")
            panels[-1].set_xlabel(f"time from {self.origin:.0f} s, s" if self.origin else "time, s")
            figure.align_ylabels()
            if len(signals) > 1:
                legend(figure, panels)


def side_by_side(page: Page, names: Sequence[str], header: list[str], rows: list[list[Any]], caption: str) -> None:
    """A table whose rows start with a log's name, which is left out if there is only one. Nothing if it is empty."""
    first = int(len(names) == 1)
    if rows:
        page.table(["Log", *header][first:], [row[first:] for row in rows], caption)


def legend(figure: Figure, panels: Iterable[Any]) -> None:
    """One legend above all panels. Labels are passed apart, as Matplotlib hides one that starts with an underscore."""
    lines = {
        line.get_label(): line for panel in panels for line in panel.lines if not line.get_label().startswith("_child")
    }
    figure.legend(
        lines.values(), [label[:60] for label in lines], loc="outside upper center", ncols=min(len(lines), 3) or 1
    )

"""One self-contained HTML page of sections, text, tables and figures. All text is escaped, and nothing is fetched."""

import base64
import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from warnings import catch_warnings, filterwarnings

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from smc_rl_control import __version__, files
from smc_rl_control.control.tree import Array

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
"""Okabe and Ito's, which colour-blind readers can tell apart."""
STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "axes.xmargin": 0.01,
    "font.size": 9,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.0,
    "svg.hashsalt": "smc-rl",
    "text.parse_math": False,  # A $ in a file's name is text.
}
WIDTH = 9.0
PLOTTED_POINTS = 2400


class Block(NamedTuple):
    kind: str
    text: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    data: str = ""
    """Base64 of the figure as SVG, or of the table as CSV."""


class Page:
    def __init__(self, title: str, subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self._blocks: list[Block] = []

    def section(self, heading: str) -> None:
        self._blocks.append(Block("section", heading))

    def text(self, paragraph: str) -> None:
        self._blocks.append(Block("text", paragraph))

    def warning(self, paragraph: str) -> None:
        self._blocks.append(Block("warning", paragraph))

    def code(self, summary: str, text: str) -> None:
        """Preformatted text, folded away under a summary."""
        self._blocks.append(Block("code", summary, rows=[[text]]))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[Any]], caption: str = "") -> None:
        """Numbers are shown to 3 digits, and in full in the table's CSV download."""
        rows = list(rows)
        shown = [[cell_text(cell) for cell in row] for row in rows]
        self._blocks.append(Block("table", caption, header, shown, _encoded(csv_text([header, *rows]).encode())))

    @contextmanager
    def figure(self, caption: str, height: float = 3.0) -> Iterator[Figure]:
        """An empty Matplotlib figure to draw on within the block; the height is in inches."""
        with matplotlib.rc_context(STYLE), catch_warnings():
            filterwarnings("ignore", "Glyph .* missing")
            figure = Figure(figsize=(WIDTH, height), layout="constrained")
            yield figure
            for axis in (axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)):
                # The usual labels of a logarithmic axis are mathematics.
                if isinstance(axis.get_major_formatter(), LogFormatter):
                    axis.set_major_formatter("{x:g}")
                if isinstance(axis.get_minor_formatter(), LogFormatter):
                    axis.set_minor_formatter(LogFormatter())
            image = io.BytesIO()
            figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
        self._blocks.append(Block("figure", caption, data=_encoded(image.getvalue())))

    def html(self) -> str:
        loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        return environment.get_template("page.html.j2").render(page=self, blocks=self._blocks, version=__version__)

    def save(self, path: str | Path) -> None:
        files.write_text(path, self.html())


def thinned(x: Array, y: Array, points: int = PLOTTED_POINTS) -> tuple[Array, Array]:
    """A line of any length cut down to the lowest and highest point of each column, so that no peak is lost."""
    if len(x) <= points:
        return x, y
    width = math.ceil(2 * len(x) / points)
    columns = np.pad(y, (0, -len(y) % width), mode="edge").reshape(-1, width)
    extremes = np.stack([columns.argmin(axis=1), columns.argmax(axis=1)]) + width * np.arange(len(columns))
    kept = np.unique(np.minimum(extremes, len(x) - 1))
    return x[kept], y[kept]


def cell_text(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.0f}" if 100 <= abs(value) < 1e9 else f"{value:#.3g}" if value else "0"
    return str(value)


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def cell(value: Any) -> Any:
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
            return f"'{value}"
        return None if isinstance(value, float) and math.isnan(value) else value

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return text.getvalue()


def _encoded(content: bytes) -> str:
    return base64.b64encode(content).decode()

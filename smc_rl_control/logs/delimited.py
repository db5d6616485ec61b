"""Columns of numbers in text, as programs and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from warnings import catch_warnings, simplefilter

import numpy as np
import pandas as pd

from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError
from smc_rl_control.logs.options import dimension_of, spelled

HEAD = 1 << 20
"""Characters within which the header and the first row must come."""
HEAD_LINES = 400
MAX_COLUMNS = 2000
SEPARATORS = "\t;|,"
NUMBER = re.compile(r"[-+−]?(\d[\d.,' \xa0]*|[.,]\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)
BRACKETED_UNIT = re.compile(r"(.*?)\s*(?:\(([^()]*)\)|\[([^\[\]\d]+)\])")
TRAILING_UNIT = re.compile(r"(.+?)[_ ]((?:[cm]?deg|m?rad)(?:/s|_s|_per_s)?|dps|[mun]?s)")


class Layout(NamedTuple):
    separator: str
    decimal: str
    titles: list[list[str]]
    header: list[str]
    units: list[str]
    first_row: int
    """Lines before the first row of numbers."""


class Sheet(Mapping[str, Array]):
    """Columns by their name in lower case, without its unit. One that holds text is an error only when it is used."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.layout = layout = _layout(path)
        self.units: dict[str, str] = {}
        self._places: dict[str, list[int]] = {}
        for place, cell in enumerate(layout.header):
            name, unit = _name_and_unit(cell)
            if name:
                self._places.setdefault(name, []).append(place)
                if unit := unit or (layout.units[place] if place < len(layout.units) else ""):
                    self.units[name] = unit
        self._frame = _frame(path, layout)
        with path.open("rb") as file:
            file.seek(-1, 2)
            ended = file.read(1) in b"\r\n"
        last = self._frame.iloc[-2:, max(max(places) for places in self._places.values())]
        whole = [pd.notna(cell) and bool(NUMBER.fullmatch(str(cell))) for cell in last]
        self.cut_off = not ended and (whole == [True, False] or last.isna().tolist() == [False, True])
        if self.cut_off:
            self._frame = self._frame.iloc[:-1]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> Array:
        cells = self._cells(name)
        if pd.api.types.is_numeric_dtype(cells):
            return cells.to_numpy(dtype=float)
        text = cells.astype("string").str.strip().str.replace("−", "-").replace("", None)
        if self.layout.decimal == ",":
            text = text.str.translate({ord(","): ".", ord("."): ","})
        numbers = pd.to_numeric(text, errors="coerce")
        wrong = np.flatnonzero(numbers.isna() & text.notna() & (text.str.lower() != "nan").fillna(False))
        if wrong.size:
            raise InputError(
                f"{self.path}, line {self.layout.first_row + wrong[0] + 1}: {str(cells.iloc[wrong[0]])[:40]!r} in "
                f"column '{name}' is not a plain number; remove text, totals and thousands separators from the rows"
            )
        return numbers.to_numpy(dtype=float, na_value=np.nan)

    def dates(self, name: str) -> Array | None:
        """A column of ISO 8601 times as seconds since 1970; None if it is not one."""
        cells = self._cells(name)
        if cells.isna().all() or not re.match(r"\d{4}-\d\d-\d\d[T ]\d", str(cells.dropna().iloc[0])):
            return None
        moments = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")
        return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()

    def filled(self, name: str) -> int:
        return int(self._frame[self._places[name][0]].count())

    def _cells(self, name: str) -> pd.Series:
        if len(self._places[name]) > 1:
            raise InputError(f"{self.path} has {len(self._places[name])} columns named '{name}'; rename all but one")
        return self._frame[self._places[name][0]]


def _name_and_unit(cell: str) -> tuple[str, str]:
    name = " ".join(normalize("NFKC", cell).lstrip("#%").lower().split())
    if match := BRACKETED_UNIT.fullmatch(name):
        return match[1], spelled(match[2] or match[3] or "")
    match = TRAILING_UNIT.fullmatch(name)
    return name, spelled(match[2]) if match else ""


def _layout(path: Path) -> Layout:
    """The separator and the header are those that give the most columns."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        head = file.read(HEAD)
    if "\0" in head[:1000]:
        raise InputError(
            f"{path} is not a ULog, a DataFlash log, a ROS bag or UTF-8 text; if it is a table, save it as CSV in UTF-8"
        )
    lines = [line[:100_000] for line in head.replace("\0", "").split("\n")[:HEAD_LINES]]
    found = [layout for separator in SEPARATORS for layout in _layouts(lines, separator)] or list(_layouts(lines, " "))
    if not found:
        raise InputError(
            f"{path} has no row of column names with rows of as many numbers under it in its first {HEAD_LINES} lines"
        )
    layout = max(found, key=lambda layout: sum(map(bool, layout.header)))
    if len(layout.header) > MAX_COLUMNS:
        raise InputError(f"{path} has more than the {MAX_COLUMNS} columns allowed")
    return layout


def _layouts(lines: list[str], separator: str) -> Iterator[Layout]:
    """One for each row of numbers that has a row of names above it, and perhaps a row of units between."""
    rows = [_split(line, separator) for line in lines]
    above: list[list[str]] = []
    for number, row in enumerate(rows):
        if above and _is_numeric(row) and not _is_numeric(above[-1]):
            units = [spelled(cell.strip("()[]-")) for cell in above[-1]]
            if len(above) < 2 or 2 * sum(bool(dimension_of(unit)) for unit in units) < sum(map(bool, units)):
                units = []
            *titles, header = above[: len(above) - bool(units)]
            if sum(map(bool, header)) >= 2 and not any(row[len(header) :]):
                sample = [cell for later in rows[number:] for cell in later if NUMBER.fullmatch(cell)]
                commas = sum("," in cell for cell in sample) > sum("." in cell for cell in sample)
                yield Layout(separator, "," if commas else ".", titles, header, units, number)
        if any(row):
            above.append(row)


def _split(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _is_numeric(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) >= 2 and 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in filled) >= len(filled)


def _frame(path: Path, layout: Layout) -> pd.DataFrame:
    """Empty lines are kept, so that a row's place gives its line. One spare column shows a row that is too long."""
    width = len(layout.header)
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file, catch_warnings():
            simplefilter("ignore")
            for _ in range(layout.first_row):
                file.readline()
            frame = pd.read_csv(
                file,
                sep=r"\s+" if layout.separator == " " else layout.separator,
                decimal=layout.decimal,
                names=range(width + 1),
                index_col=False,
                skipinitialspace=True,
                skip_blank_lines=False,
            )
    except pd.errors.ParserError as error:
        line = re.search(r"(?:line|row) (\d+)", str(error))
        where = f", line {layout.first_row + int(line[1])}" if line else ""
        raise InputError(f"{path}{where}: more cells than the header has, or a quote that is not closed") from None
    if frame[width].notna().any():
        line_number = layout.first_row + int(frame[width].notna().argmax()) + 1
        raise InputError(
            f"{path}, line {line_number}: more cells than the header has; is a comma also the decimal mark?"
        )
    return frame

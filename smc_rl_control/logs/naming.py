"""Signals from columns that follow no convention: named by the user, or found by the words in a CSV header."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from smc_rl_control.errors import InputError, suggest
from smc_rl_control.logs.conventions import from_aerospace, from_frd
from smc_rl_control.logs.flight import Signal
from smc_rl_control.logs.options import NAMEABLE, UNITS, LogOptions, dimension_of
from smc_rl_control.logs.table import Log, Table, listing

AXIS_WORDS = ({"roll", "x", "p", "phi", "0"}, {"pitch", "y", "q", "theta", "1"}, {"yaw", "z", "r", "psi", "2"})
SETPOINT_WORDS = {"sp", "set", "setpoint", "cmd", "command", "des", "desired", "demand", "ref", "reference", "target"}
RATE_WORDS = {"rate", "rates", "gyro", "gyr", "omega", "w", "g", "speed", "angular", "p", "q", "r"}
ANGLE_WORDS = {"angle", "attitude", "att", "roll", "pitch", "phi", "theta"}
OTHER_WORDS = {"error", "err", "acc", "accel", "acceleration", "bias", "out", "output", "torque"}
THRUST_WORDS = {"thrust", "throttle"}
STEMS = "roll|pitch|yaw|rates?|gyro?|angle|setpoint|cmd|des(?:ired)?|ref(?:erence)?|target|error"
WORD = re.compile(rf"{STEMS}|\b[wg](?=[xyz]\b)|[a-z]+?(?={STEMS}|\d|\b)|\d+")
"""Splits words that are written together, as in RollRateCmd and wx."""


class AmbiguityError(InputError):
    """The log can be read in more than one way, and the user must say which."""


class Pick(NamedTuple):
    table: Table
    column: str
    sign: float = 1.0


def named_signal(log: Log, role: str, text: str, options: LogOptions) -> Signal | None:
    """The signal in the columns that the user lists. An empty place in the list leaves that axis out."""
    names = [name.strip().lower() for name in text.split(",")]
    width = 3 if NAMEABLE[role].dimension else 1
    known = {
        spelling.lower(): Pick(table, column)
        for table in log.tables
        for column in table.columns
        for spelling in (f"{table.name}.{column}", column)[: 2 if len(log.tables) == 1 else 1]
    }
    if len(names) == 1 and names[0] not in known:
        for endings in ((".x", ".y", ".z"), ("[0]", "[1]", "[2]"), ("_x", "_y", "_z")):
            if names[0] + endings[0] in known:
                names = [names[0] + ending for ending in endings]
    if len(names) > width or not any(names):
        raise InputError(f"--{NAMEABLE[role].option} takes 1 to {width} columns, not '{text}'")
    picks = [_find(log, known, name) if name else None for name in names]
    return _signal(log, role, picks + [None] * (width - len(picks)), options)


def worded_signal(log: Log, role: str, options: LogOptions) -> Signal | None:
    """The signal in the one set of CSV columns whose names say what it is, such as 'roll rate cmd'."""
    found: dict[tuple[str, ...], list[Pick | None]] = defaultdict(lambda: [None] * (1 if role == "thrust" else 3))
    for table in log.tables:
        for column in table.columns if table.kind in ("csv", "crazyflie") else ():
            words = WORD.findall(column.replace("_", " "))
            axis = next((index for index, names in enumerate(AXIS_WORDS) if names & set(words)), None)
            if role == "thrust" and THRUST_WORDS & set(words):
                found[table.name, column][0] = Pick(table, column)
            elif axis is not None and _role(set(words), table.units.get(column, "")) == role:
                rest = (word for word in words if word not in AXIS_WORDS[axis])
                found[(table.name, *rest)][axis] = Pick(table, column)
    if len(found) > 1:
        choices = "; ".join(",".join(pick.column for pick in picks if pick) for picks in found.values())
        option = NAMEABLE[role].option
        raise AmbiguityError(
            f"several sets of columns may be the {role.replace('_', ' ')} ({choices}): give --{option}"
        )
    return _signal(log, role, next(iter(found.values())), options) if found else None


def _role(words: set[str], unit: str) -> str | None:
    dimension = dimension_of(unit)
    if words & OTHER_WORDS or (unit and dimension not in ("rate", "angle")):
        return None
    if not unit and words & (RATE_WORDS | ANGLE_WORDS):
        dimension = "rate" if words & RATE_WORDS else "angle"
    role = {"rate": "rate", "angle": "attitude"}.get(dimension or "")
    return f"{role}_setpoint" if role and words & SETPOINT_WORDS else role


def _find(log: Log, known: dict[str, Pick], name: str) -> Pick:
    bare = name.removeprefix("-")
    # Users may copy a header with its unit.
    pick = known.get(bare) or known.get(re.sub(r"\s*(\(.*\)|\[\D*\])$", "", bare))
    if pick is None:
        hint = suggest(bare, known)
        if hint.startswith("choose"):
            hint = f"it holds {listing(channel.name for channel in log.contents)}"
        raise InputError(f"{log.name} has no column '{bare}'; {hint}")
    return pick._replace(sign=1.0 if bare == name else -1.0)


def _signal(log: Log, role: str, picks: list[Pick | None], options: LogOptions) -> Signal | None:
    option, dimension = NAMEABLE[role]
    chosen = {axis: pick for axis, pick in enumerate(picks) if pick}
    table = next(iter(chosen.values())).table
    source = ", ".join(pick.column for pick in chosen.values())
    if any(pick.table is not table for pick in chosen.values()):
        raise InputError(f"the columns of --{option} must come from one topic or file")
    values = np.full((table.time.size, len(picks)), np.nan)
    for axis, pick in chosen.items():
        values[:, axis] = pick.sign * table.stack([pick.column])[:, 0]
        if dimension:
            unit = options.unit(option, table.units.get(pick.column))
            if unit not in UNITS[dimension]:
                raise AmbiguityError(
                    f"the unit of {source} is {f'{unit!r}, not one of ' if unit else 'not stated; it may be '}"
                    f"{', '.join(UNITS[dimension])}: give --unit {option}=UNIT"
                )
            values[:, axis] *= UNITS[dimension][unit]
    frame = options.frame or ("frd" if log.format.startswith(("PX4", "ArduPilot")) else None)
    if dimension is None:
        pulses = bool(np.all((values > 900) & (values < 2200) | np.isnan(values)))
        values = np.maximum(values - 1000, 0) if pulses else np.abs(values)
    elif frame is None:
        log.note("Named columns were taken as x forward, y left, z up; for y right and z down, give --frame frd.")
    elif frame.lower() == "frd":
        values = from_frd(values) if dimension == "rate" else from_aerospace(values)
    return log.signal(table.time, values, source if len(log.tables) == 1 else f"{table.name}: {source}")

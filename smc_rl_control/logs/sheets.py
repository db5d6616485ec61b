"""CSV files as logs: decoded blackbox logs, the files of ulog2csv, Crazyflie logs, and any other table."""

import re
from collections import ChainMap
from pathlib import Path
from typing import Any

import numpy as np

from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError
from smc_rl_control.logs.conventions import PX4_RULES
from smc_rl_control.logs.delimited import Sheet
from smc_rl_control.logs.flight import Channel
from smc_rl_control.logs.options import UNITS, LogOptions
from smc_rl_control.logs.table import CUT_OFF, Log, Table, listing

TIME_NAMES = re.compile(r"(t|time|timestamp|time_?stamp|stamp|seconds|elapsed|__time)([_ ]?[mun]?s)?")
USUAL_RATES = (8.0, 4000.0)
"""Hz. They span less than a factor of 1000, so at most one unit of time fits."""
PX4_TOPICS = sorted({rule.kind for rule in PX4_RULES}, key=len, reverse=True)
PX4_FILE = re.compile(rf"(.*?)_?({'|'.join(PX4_TOPICS)})(?:_(\d+))?", re.IGNORECASE)
PX4_MARKS = {
    "vehicle_angular_velocity": {"xyz[0]"},
    "vehicle_attitude": {"rollspeed", "q[0]"},
    "vehicle_rates_setpoint": {"roll", "thrust_body[2]"},
    "sensor_combined": {"gyro_rad[0]"},
}
"""Columns by which a file that was renamed is still known."""
OTHER_PX4_FILE = re.compile(r".+_[a-z]+_[a-z0-9]+_\d+")
CRAZYFLIE_COLUMN = re.compile(r"(?:.*_)?(stateestimate|controller)[._](.+)")
BLACKBOX_RATES = re.compile(r"(gyroadc|setpoint|axisrate)\[[012]\]")


def read_sheets(paths: list[Path], options: LogOptions) -> list[Log]:
    logs: dict[Any, Log] = {}
    unknown_topics = []
    for path in paths:
        sheet = Sheet(path)
        topic = _px4_topic(sheet)
        if topic:
            flight, name = topic
            log = logs.setdefault((path.parent, flight), Log(flight or path.resolve().parent.name, "PX4 ulog2csv"))
            log.tables.append(Table(name, name, sheet["timestamp"] * 1e-6, sheet))
            if not flight and name not in path.stem.lower():
                log.note(f"{path.name} was taken for PX4's {name}, whose columns it has.")
            log.contents.append(Channel(name, "topic", sheet.filled("timestamp")))
        elif "timestamp" in sheet and OTHER_PX4_FILE.fullmatch(path.stem):
            unknown_topics.append(sheet)
            continue
        else:
            log = logs[path] = _own_log(sheet, options)
        if sheet.cut_off:
            log.note(CUT_OFF)
    for sheet in unknown_topics:
        if not any(log.format == "PX4 ulog2csv" and sheet.path.stem.startswith(log.name) for log in logs.values()):
            logs[sheet.path] = _own_log(sheet, options)
    return list(logs.values())


def _px4_topic(sheet: Sheet) -> tuple[str, str] | None:
    """The log that ulog2csv made this file from, and the topic."""
    if "timestamp" not in sheet:
        return None
    if match := PX4_FILE.fullmatch(sheet.path.stem):
        return match[1], match[2].lower() + (f"_{match[3]}" if int(match[3] or 0) else "")
    if OTHER_PX4_FILE.fullmatch(sheet.path.stem):
        return None
    return next((("", topic) for topic, marks in PX4_MARKS.items() if marks <= set(sheet)), None)


def _own_log(sheet: Sheet, options: LogOptions) -> Log:
    log = Log(sheet.path.name, "CSV")
    log.contents = [Channel(name, sheet.units.get(name, "column"), sheet.filled(name)) for name in sheet]
    kind, extra, units = "csv", {}, dict(sheet.units)
    if "gyroadc[0]" in sheet:
        log.format, kind = "Blackbox CSV", "blackbox"
        extra = _blackbox_rates(sheet, options)
        units = {"time": "us"} | units | dict.fromkeys(extra, "rad/s")
    elif any(match and match[1] == "stateestimate" for match in map(CRAZYFLIE_COLUMN.fullmatch, sheet)):
        log.format, kind = "Crazyflie CSV", "crazyflie"
        matches = filter(None, map(CRAZYFLIE_COLUMN.fullmatch, sheet))
        extra = {f"{match[1]}.{match[2]}": sheet[match[0]] for match in matches}
    columns: Any = ChainMap(extra, sheet)  # type: ignore[arg-type]
    log.tables.append(Table(sheet.path.stem, kind, _time(log, sheet, units, options), columns, units))
    return log


def _blackbox_rates(sheet: Sheet, options: LogOptions) -> dict[str, Array]:
    """Whole deg/s, or tenths if the log's header says so, unless the decoder was asked for a unit."""
    tenths = ["blackbox_high_resolution", "1"] in (row[:2] for row in sheet.layout.titles)
    rates = {}
    for name in filter(BLACKBOX_RATES.fullmatch, sheet):
        unit = options.unit("rate" if name.startswith("gyro") else "setpoint", sheet.units.get(name))
        if unit is not None and unit not in UNITS["rate"]:
            raise InputError(f"{sheet.path}: '{unit}' in column '{name}' is not a unit of angular rate; give --unit")
        rates[name] = sheet[name] * (UNITS["rate"][unit] if unit else UNITS["rate"]["deg/s"] / (10 if tenths else 1))
    return rates


def _time(log: Log, sheet: Sheet, units: dict[str, str], options: LogOptions) -> Array:
    if options.time is not None:
        names = [
            name for name in sheet if name in (options.time.lower(), re.split(r"\s*[(\[]", options.time.lower())[0])
        ]
    else:
        names = list(filter(TIME_NAMES.fullmatch, sheet)) or [
            name for name in sheet if units.get(name) in UNITS["time"]
        ]
    if len(names) != 1:
        problem = f"no column '{options.time}'" if options.time else "no one column that is clearly the time"
        raise InputError(f"{sheet.path} has {problem}; give --time with one of {listing(names or sheet)}")
    name = names[0]
    dates = sheet.dates(name)
    if dates is not None:
        return dates
    time = sheet[name]
    suffix = re.search(r"(?<=time)[mun]s$", name)
    unit = options.unit("time", units.get(name) or (suffix[0] if suffix else None))
    if unit is None:
        known = np.unique(time[np.isfinite(time)])
        step = np.median(np.diff(known)) if known.size > 1 else np.nan
        fitting = (
            unit for unit, scale in UNITS["time"].items() if USUAL_RATES[0] <= 1 / (step * scale) <= USUAL_RATES[1]
        )
        # Steps of exactly 1 may be a count of rows.
        if step != 1 and (unit := next(fitting, None)):
            frequency = 1 / (step * UNITS["time"][unit])
            log.note(
                f"'{name}' states no unit. Only {unit} gives a likely rate, {frequency:.0f} Hz; --unit overrules this."
            )
    if unit not in UNITS["time"]:
        raise InputError(
            f"{sheet.path}: the unit of '{name}' is not known; give --unit with one of {listing(UNITS['time'])}"
        )
    return time * UNITS["time"][unit]

"""ArduPilot DataFlash logs, binary (.bin) or as text (.log)."""

import io
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink import DFReader

from smc_rl_control.errors import InputError
from smc_rl_control.logs.flight import Channel
from smc_rl_control.logs.options import DEGREE, UNITS, LogOptions
from smc_rl_control.logs.table import CUT_OFF, Log, Table, Wanted

HELPERS = ("ISBH", "SIDS")
TEXT_FORMATS = "nNZ"
PAGE = 528
"""Bytes of padding that a flash chip may leave at the end of a whole log."""
EVENTS = {"disarmed": (11, 10), "landed": (18, 28)}
"""The ids in EV that raise and clear each flag."""
RATE_COLUMNS = ("r", "p", "y", "rdes", "pdes", "ydes")
OLD_FULL_SCALE = 4500
MIXER_CHIRPS = (10, 11, 12)
"""Values of SID_AXIS."""


class _Index(DFReader.DFReader_binary):
    def init_clock(self) -> None:
        """The date is not needed, and looking for it parses the whole of a log that has no GPS."""


def read_dataflash(path: Path, wanted: Wanted, options: LogOptions) -> Log:
    log = Log(path.name, "ArduPilot DataFlash")
    with path.open("rb") as file:
        binary = file.read(1) != b"F"
    try:
        with _silenced():
            reader = (_Index if binary else DFReader.DFReader_text)(str(path))
            formats = {item.name: item for item in reader.formats.values()}
            names = {name for name in formats if wanted(name, name) or name in HELPERS}
            columns, counts, whole = (_binary if binary else _text)(reader, names)
            reader.close()
    except Exception as error:  # pymavlink has no one type for a damaged file.
        raise InputError(f"{path} is cut off or damaged before its first data: {error}") from None
    if not whole:
        log.note(CUT_OFF)
    log.contents = [Channel(name, "message", count) for name, count in sorted(counts.items()) if count]
    log.tables = [table for name in columns for table in _instances(formats[name], columns[name])]
    tables = {table.name: table for table in log.tables}
    if "RATE" in tables and set(RATE_COLUMNS) <= set(tables["RATE"].columns):
        rate = tables["RATE"]
        unit = _rate_unit(log, rate, tables.get("IMU"), formats["RATE"], options.unit("rate"))
        scales = dict.fromkeys(RATE_COLUMNS, UNITS["rate"][unit])
        if unit == "cdeg/s":
            scales |= dict.fromkeys(("rout", "pout", "yout"), 1 / OLD_FULL_SCALE)
        rate.columns = {name: scales.get(name, 1) * values for name, values in rate.columns.items()}
        rate.units = dict.fromkeys(RATE_COLUMNS, "rad/s")
    if "EV" in tables and "id" in tables["EV"].columns:
        log.tables += _flags(tables["EV"])
    if "ISBH" in tables and "ISBD" in tables:
        log.tables.append(_batch_gyro(tables["ISBH"], tables["ISBD"]))
    if "SIDS" in tables and np.isin(tables["SIDS"].columns.get("ax", []), MIXER_CHIRPS).any():
        log.note("SID_AXIS 10 to 12 put the chirp behind the rate setpoint; the rate loop needs SID_AXIS 7, 8 and 9.")
    return log


@contextmanager
def _silenced() -> Iterator[None]:
    """pymavlink prints a line for each damaged byte, from Python and from C."""
    sys.stderr.flush()
    saved = os.dup(2)
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(io.StringIO()), redirect_stderr(nowhere):
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)


def _binary(reader: Any, names: set[str]) -> tuple[dict[str, dict[str, Any]], dict[str, int], bool]:
    """pymavlink's index and formats give each message type at once, with no object for each message."""
    content, columns, counts, end = reader.data_map, {}, {}, 0
    for number, layout in reader.formats.items():
        offsets = [offset for offset in reader.offsets[number] if offset + layout.len <= len(content)]
        counts[layout.name] = len(offsets)
        end = max(end, offsets[-1] + layout.len if offsets else 0)
        if layout.name not in names or not offsets:
            continue
        codes = [DFReader.FORMAT_TO_STRUCT[letter][0] for letter in layout.format]
        kinds = [
            "32<i2" if letter == "a" else f"S{code[:-1]}" if "s" in code else f"<{code}"
            for letter, code in zip(layout.format, codes, strict=True)
        ]
        record = np.dtype([("", "S3"), *(("", kind) for kind in kinds)])
        if record.itemsize == layout.len:
            rows = np.frombuffer(b"".join(content[offset : offset + layout.len] for offset in offsets), record)
            described = enumerate(zip(layout.columns, layout.format, layout.msg_mults, strict=False), 1)
            with np.errstate(invalid="ignore"):
                columns[layout.name] = {
                    name.lower(): rows[f"f{index}"].astype(float) * (scale or 1)
                    for index, (name, letter, scale) in described
                    if letter not in TEXT_FORMATS
                }
    tail = content[end : end + PAGE + 1]
    return columns, counts, len(tail) <= PAGE and not tail.startswith(b"\xa3")


def _text(reader: Any, names: set[str]) -> tuple[dict[str, dict[str, Any]], dict[str, int], bool]:
    rows: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    counts: Counter[str] = Counter()
    whole = reader.data_map[-1:] == b"\n"
    while message := reader.recv_msg():
        layout = message.fmt
        counts[layout.name] += 1
        if layout.name in names and (whole or reader.offset < reader.data_len):
            for name, letter in zip(layout.columns, layout.format, strict=False):
                if letter not in TEXT_FORMATS + "aM":
                    rows[layout.name][name.lower()].append(getattr(message, name))
    columns = {name: {key: np.array(values, dtype=float) for key, values in row.items()} for name, row in rows.items()}
    return columns, counts, whole


def _instances(layout: Any, columns: dict[str, Any]) -> Iterator[Table]:
    """A message type may hold several sensors. The first keeps the name, and the others are NAME_1 and so on."""
    for column, scale in (("sampleus", 1e-6), ("timeus", 1e-6), ("timems", 1e-3)):
        if column in columns:
            time = columns[column] * scale
            break
    else:
        return
    instance = (
        layout.instance_field or {"IMU": "I", "GYR": "I", "XKF1": "C", "NKF1": "C"}.get(layout.name, "")
    ).lower()
    numbers = columns.get(instance, np.zeros(time.size))
    for place, number in enumerate(np.unique(numbers)[:8]):
        name, rows = f"{layout.name}_{number:g}" if place else layout.name, numbers == number
        yield Table(name, name, time[rows], {key: values[rows] for key, values in columns.items()})


def _rate_unit(log: Log, rate: Table, imu: Table | None, layout: Any, stated: str | None) -> str:
    """Copter 3.3 and older log centidegrees, and say so nowhere; the IMU has always been in rad/s."""
    if layout.units:
        return "deg/s"
    if imu and {"gyrx", "gyry", "gyrz"} <= set(imu.columns):
        gyro = np.nanmedian(np.abs(imu.stack(["gyrx", "gyry", "gyrz"])).sum(axis=1))
        ratio = DEGREE * np.nanmedian(np.abs(rate.stack("rpy")).sum(axis=1)) / max(gyro, 1e-9)
        unit = "cdeg/s" if ratio > 10 else "deg/s"
        log.note(f"RATE states no unit. Its size beside the IMU's gyro shows that it is in {unit}.")
        return unit
    if stated:
        return stated
    raise InputError(
        f"{log.name}: RATE states no unit, and there is no IMU to compare it with. "
        "Give --unit deg/s, or --unit cdeg/s for Copter 3.3 and older"
    )


def _flags(events: Table) -> Iterator[Table]:
    for flag, (raised, cleared) in EVENTS.items():
        rows = np.isin(events.columns["id"], (raised, cleared))
        if rows.any():
            # Before the first event, the opposite held.
            time, state = events.time[rows], events.columns["id"][rows] == raised
            yield Table(f"EV {flag}", "EV", np.append(time[0] - 1e-3, time), {flag: np.append(~state[0], state)})


def _batch_gyro(headers: Table, data: Table) -> Table:
    """The batch sampler's bursts of the first gyro, at the sensor's own rate."""
    times, rates = [np.empty(0)], [np.empty((0, 3))]
    if {"n", "type", "instance", "mul", "smp_rate"} <= set(headers.columns) and {"n", "seqno", "x"} <= set(
        data.columns
    ):
        rows = headers.stack(["n", "type", "instance", "mul", "smp_rate"])
        for start, (batch, sensor, instance, multiplier, frequency) in zip(headers.time, rows, strict=True):
            if sensor == 1 and instance == 0 and multiplier > 0 and frequency > 0:
                own = np.flatnonzero(data.columns["n"] == batch)
                times.append(start + (32 * data.columns["seqno"][own, None] + np.arange(32)).ravel() / frequency)
                rates.append(np.column_stack([data.columns[axis][own].ravel() for axis in "xyz"]) / multiplier)
    columns = dict(zip(("gyrx", "gyry", "gyrz"), np.concatenate(rates).T, strict=True))
    return Table("ISBD", "ISBD", np.concatenate(times), columns)

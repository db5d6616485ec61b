"""PX4 ULog files."""

import io
import struct
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from pyulog import ULog

from smc_rl_control.errors import InputError
from smc_rl_control.logs.flight import Channel
from smc_rl_control.logs.table import CUT_OFF, Log, Table

FILE_HEADER = 16
MESSAGE_HEADER = struct.Struct("<HB")


def read_ulog(path: Path) -> Log:
    try:
        with redirect_stdout(io.StringIO()):  # pyulog prints its warnings.
            ulog = ULog(str(path))
    except Exception as error:  # pyulog has no one type for a damaged file.
        raise InputError(f"{path} is cut off or damaged before its first data: {error}") from None
    log = Log(path.name, "PX4 ULog")
    if ulog.file_corruption or ulog.has_data_appended or _ends_within_a_message(path):
        log.note(CUT_OFF)
    if ulog.dropouts:
        lost = sum(dropout.duration for dropout in ulog.dropouts) / 1000
        log.note(f"The logger dropped data {len(ulog.dropouts)} times, {lost:.2f} s in all.")
    seen = set()
    for data in ulog.data_list:
        # A topic's first instance is the one that the controllers use; the others can be named.
        name = f"{data.name}_{data.multi_id}" if data.name in seen else data.name
        seen.add(data.name)
        if "timestamp" in data.data:
            columns = {column.lower(): values for column, values in data.data.items()}
            table = Table(name, name, data.data["timestamp"] * 1e-6, columns)
            log.tables.append(_unpacked_fifo(table) if name == "sensor_gyro_fifo" else table)
            log.contents.append(Channel(name, "topic", table.time.size))
    return log


def _ends_within_a_message(path: Path) -> bool:
    """pyulog passes over a last, partial message without a word."""
    content, offset = path.read_bytes(), FILE_HEADER
    while offset + MESSAGE_HEADER.size <= len(content):
        offset += MESSAGE_HEADER.size + MESSAGE_HEADER.unpack_from(content, offset)[0]
    return offset != len(content)


def _unpacked_fifo(table: Table) -> Table:
    """One row for each raw sample of the gyro, in rad/s. A message is stamped with its last sample."""
    if not {"timestamp_sample", "dt", "samples", "scale", "x[0]"} <= table.columns.keys():
        return table
    slots = np.arange(sum(column.startswith("x[") for column in table.columns))
    stamp, step, count, scale = table.stack(["timestamp_sample", "dt", "samples", "scale"]).T[..., None]
    filled = slots < count
    columns = {axis: (scale * table.stack(f"{axis}[{slot}]" for slot in slots))[filled] for axis in "xyz"}
    return Table(table.name, table.kind, 1e-6 * (stamp - (count - 1 - slots) * step)[filled], columns)

"""ROS bags: rosbag2 as MCAP or SQLite, with or without metadata.yaml, and ROS 1. No ROS is needed."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.typesys import TypesysError

from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Channel
from smc_rl_control.logs.messages import Decoder
from smc_rl_control.logs.salvage import DAMAGE, ZSTD_MAGIC, Topic, decompressed
from smc_rl_control.logs.storage import Storage
from smc_rl_control.logs.table import CUT_OFF, Log, Table, Wanted

BATCH = 4096
"""Messages of one topic that are held undecoded."""
SAME_CLOCK = 0.5
"""s by which a topic's stamps may differ from the others'."""


class _Collector:
    """One topic's messages, decoded a batch at a time."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self.stamps: list[int] = []
        self.pending: list[bytes] = []
        self.text: str | None = None
        self._parts: list[dict[str, Any]] = []
        self._decoder = None
        with suppress(KeyError, TypesysError):
            self._decoder = Decoder(topic.type, topic.definition, topic.ros1)

    def flush(self) -> None:
        stamps, messages = np.array(self.stamps, dtype=float) * 1e-9, self.pending
        self.stamps, self.pending = [], []
        if self._decoder is None or not messages:
            return
        with suppress(*DAMAGE):
            if messages[0].startswith(ZSTD_MAGIC):
                messages = list(map(decompressed, messages))
            if self.topic.type == "std_msgs/msg/String":
                self.text = self._decoder.text(messages[-1])
            else:
                self._parts += [{"": stamps[places]} | columns for places, columns in self._decoder.decode(messages)]

    def table(self) -> Table | None:
        """On the recorder's clock."""
        self.flush()
        if not self._parts:
            return None
        received = np.concatenate([part.pop("") for part in self._parts])
        order = np.argsort(received, kind="stable")
        shared = [name for name in self._parts[0] if all(name in part for part in self._parts)]
        columns = {name: np.concatenate([part.pop(name) for part in self._parts])[order] for name in shared}
        return Table(self.topic.name, _kind(self.topic), received[order], columns)


def read_bag(path: Path, parts: list[Path], wanted: Wanted) -> Log:
    """`parts` are the bag's files; its metadata.yaml adds nothing to them."""
    storage = Storage(lambda topic: wanted(topic.name, _kind(topic)))
    collectors: dict[str, _Collector] = {}
    for part in sorted(parts, key=lambda part: (len(part.name), part.name)):
        for topic, stamp, data in storage.messages(part):
            collector = collectors.get(topic.name) or collectors.setdefault(topic.name, _Collector(topic))
            collector.stamps.append(stamp)
            collector.pending.append(data)
            if len(collector.pending) >= BATCH:
                collector.flush()
    ros1 = any(topic.ros1 for topic in storage.counts)
    log = Log(path.resolve().name, "ROS 1 bag" if ros1 else "rosbag2")
    log.contents = sorted(Channel(topic.name, topic.type, count) for topic, count in storage.counts.items())
    if storage.damaged:
        log.note(CUT_OFF)
    for name, collector in collectors.items():
        if table := collector.table():
            log.tables.append(table)
        elif collector.text is not None:
            log.texts[name] = collector.text
        else:
            log.note(f"{name} could not be decoded: the bag lacks a usable definition of {collector.topic.type}.")
    _use_own_stamps(log)
    return log


def _kind(topic: Topic) -> str:
    """A px4_msgs type stands for the PX4 topic of its name."""
    if not topic.type.startswith("px4_msgs/"):
        return topic.type
    return re.sub(r"(?<!^)(?=[A-Z])", "_", topic.type.rpartition("/")[2]).lower()


def _use_own_stamps(log: Log) -> None:
    """A message's own stamp is free of the network's jitter, but only of use if all topics share a clock."""
    stamps = {table.name: own for table in log.tables if (own := _own_stamps(table)) is not None}
    if not stamps:
        return
    fullest = max((table for table in log.tables if table.name in stamps), key=lambda table: table.time.size)
    received, offset = fullest.time, stamps[fullest.name] - fullest.time
    for table in log.tables:
        expected = table.time + np.interp(table.time, received, offset)
        own = stamps.get(table.name)
        if own is not None and np.median(np.abs(own - expected)) < SAME_CLOCK:
            table.time = own
        else:
            table.time = expected
            if table.time.size > 1:
                log.note(
                    f"{table.name} has no stamps on the clock of {fullest.name}, so the time of recording stands in; "
                    "a delay between the two includes the link's."
                )


def _own_stamps(table: Table) -> Array | None:
    if "header.stamp.sec" in table.columns:
        stamps: Array = table.stack(["header.stamp.sec", "header.stamp.nanosec"]) @ [1, 1e-9]
    elif "timestamp" in table.columns:
        stamps = table.stack(["timestamp"])[:, 0] * 1e-6
    else:
        return None
    return stamps if stamps.size == 1 or np.mean(np.diff(stamps) > 0) > 0.5 else None

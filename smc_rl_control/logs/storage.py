"""The messages in one file of a bag: through rosbags if the file is whole, and salvaged if it is not."""

import struct
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags import rosbag1
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from smc_rl_control.logs import salvage
from smc_rl_control.logs.salvage import Message, Topic

SQLITE_HEADER = struct.Struct(">16xH10xI")


class Storage:
    def __init__(self, wanted: Callable[[Topic], bool]) -> None:
        self._wanted = cache(wanted)
        self.counts: Counter[Topic] = Counter()
        """Of all topics, wanted or not, in the files read so far."""
        self.damaged = False

    def messages(self, path: Path) -> Iterator[Message]:
        with path.open("rb") as file:
            head = file.read(SQLITE_HEADER.size)
        if head.startswith(salvage.ZSTD_MAGIC):
            with TemporaryDirectory() as folder:
                unpacked = Path(folder) / path.stem
                self.damaged |= not salvage.unpack(path, unpacked)
                yield from self.messages(unpacked)
        elif head.startswith(b"#ROSBAG"):
            yield from self._read(path, rosbag1.Reader, salvage.ros1_messages, intact=False)
        elif head.startswith(salvage.MCAP_MAGIC):
            yield from self._read(path, McapReader, salvage.mcap_messages, intact=_is_closed(path))
        elif head.startswith(b"SQLite") and _is_complete(path, head):
            yield from self._read(path, Sqlite3Reader, salvage.sqlite_messages, intact=True)
        else:
            self.damaged = True
            yield from self._salvage(salvage.sqlite_messages(path), Counter())

    def _read(
        self, path: Path, kind: Any, salvaged: Callable[[Path], Iterator[Message]], intact: bool
    ) -> Iterator[Message]:
        """`intact` says that the file looks whole, so that rosbags may only be unable to open its dialect."""
        given: Counter[Topic] = Counter()
        # rosbags, SQLite and the decompressors have no one type for a damaged file.
        with suppress(Exception):
            reader = kind(path)
            reader.open()
            intact = False
            with closing(reader):
                topics = {item.id: _topic(item, kind is rosbag1.Reader) for item in reader.connections}
                chosen = [item for item in reader.connections if self._wanted(topics[item.id])]
                # In the order of the file: sorting the messages takes longer than reading them.
                scan = getattr(reader, "messages_scan", reader.messages)
                for connection, stamp, data in scan(chosen) if chosen else ():
                    given[topics[connection.id]] += 1
                    yield topics[connection.id], stamp, data
                for item in reader.connections:
                    self.counts[topics[item.id]] += item.msgcount
                return
        yield from self._salvage(salvaged(path), given)
        self.damaged |= not (intact and self.counts)

    def _salvage(self, messages: Iterator[Message], given: Counter[Topic]) -> Iterator[Message]:
        """Those that have not been given yet."""
        for topic, stamp, data in messages:
            self.counts[topic] += 1
            given[topic] -= 1
            if given[topic] < 0 and self._wanted(topic):
                yield topic, stamp, data


def _is_closed(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-len(salvage.MCAP_MAGIC), 2)
        return file.read() == salvage.MCAP_MAGIC


def _topic(connection: Any, ros1: bool) -> Topic:
    return Topic(connection.topic, connection.msgtype, connection.msgdef.data, ros1)


def _is_complete(path: Path, head: bytes) -> bool:
    """A recorder that died leaves its last messages in a write-ahead log, which rosbags does not open."""
    journal = path.with_name(f"{path.name}-wal")
    if len(head) < SQLITE_HEADER.size or (journal.is_file() and journal.stat().st_size):
        return False
    page_size, pages = SQLITE_HEADER.unpack(head)
    return path.stat().st_size >= page_size * pages

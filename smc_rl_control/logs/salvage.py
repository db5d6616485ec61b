"""What is left in a bag whose recorder died. Such a file has no index, without which no library opens it."""

import bz2
import mmap
import os
import shutil
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias

from lz4.frame import LZ4FrameDecompressor

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MCAP_MAGIC = b"\x89MCAP0\r\n"
MAX_CHUNK = 1 << 28
DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"zstd": zstd.ZstdDecompressor,
    b"lz4": LZ4FrameDecompressor,
    b"bz2": bz2.BZ2Decompressor,
}
DAMAGE = (struct.error, KeyError, ValueError, RuntimeError, OSError, EOFError, zstd.ZstdError)


class Topic(NamedTuple):
    name: str
    type: str
    definition: str
    ros1: bool = False


Message: TypeAlias = tuple[Topic, int, bytes]
"""With the time at which it was recorded, in ns."""


def decompressed(data: bytes, compression: bytes = b"zstd") -> bytes:
    """As much as the data gives, whole or not."""
    if compression in (b"", b"none"):
        return data
    return DECOMPRESSORS[compression]().decompress(data, MAX_CHUNK)


def unpack(source: Path, target: Path) -> bool:
    """Decompress a file as far as it goes, and say whether that was to its end."""
    with suppress(EOFError, zstd.ZstdError), zstd.open(source) as packed, target.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
        return True
    return False


def mcap_messages(path: Path) -> Iterator[Message]:
    schemas: dict[int, tuple[str, str, bool]] = {}
    topics: dict[int, Topic] = {}

    def records(content: Any, offset: int, outer: bool) -> Iterator[Message]:
        while offset + 9 <= len(content):
            code, size = struct.unpack_from("<BQ", content, offset)
            body, offset = content[offset + 9 : offset + 9 + min(size, MAX_CHUNK)], offset + 9 + size
            if code == 6 and outer:
                compression, end = _sized(body, 28)
                with suppress(*DAMAGE):
                    yield from records(decompressed(body[end + 8 :], compression), 0, False)
            elif len(body) < size or code == 0:
                return
            elif code == 3:
                name, end = _sized(body, 2)
                encoding, end = _sized(body, end)
                definition = _sized(body, end)[0].decode() if encoding.startswith(b"ros") else ""
                ros1 = encoding == b"ros1msg"  # As in a ROS 1 bag that was converted.
                schemas[struct.unpack_from("<H", body)[0]] = (
                    _ros2_name(name) if ros1 else name.decode(),
                    definition,
                    ros1,
                )
            elif code == 4:
                channel, schema = struct.unpack_from("<HH", body)
                topics[channel] = Topic(_sized(body, 4)[0].decode(), *schemas.get(schema, ("unknown", "", False)))
            elif code == 5:
                channel, stamp = struct.unpack_from("<H4xQ", body)
                yield topics[channel], stamp, body[22:]

    with suppress(*DAMAGE), _mapped(path) as content:
        yield from records(content, len(MCAP_MAGIC), True)


def ros1_messages(path: Path) -> Iterator[Message]:
    topics: dict[bytes, Topic] = {}

    def records(content: Any, offset: int, outer: bool) -> Iterator[Message]:
        while offset < len(content):
            head, start = _sized(content, offset)
            header = _fields(head)
            body, offset = _sized(content, start)
            if header[b"op"] == b"\x05" and outer:
                # The size of a chunk is filled in only when it is closed.
                body, offset = (body, offset) if body else (content[offset : offset + MAX_CHUNK], len(content))
                with suppress(*DAMAGE):
                    yield from records(decompressed(body, header[b"compression"]), 0, False)
            elif offset > len(content):
                return
            elif header[b"op"] == b"\x07":
                about = _fields(body)
                kind = _ros2_name(about[b"type"])
                topics[header[b"conn"]] = Topic(
                    header[b"topic"].decode(), kind, about[b"message_definition"].decode(), True
                )
            elif header[b"op"] == b"\x02":
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield topics[header[b"conn"]], seconds * 10**9 + nanoseconds, body

    with suppress(*DAMAGE), _mapped(path) as content:
        yield from records(content, len(b"#ROSBAG V2.0\n"), True)


def sqlite_messages(path: Path) -> Iterator[Message]:
    """From a copy, since SQLite changes a file in recovering it."""
    with TemporaryDirectory() as folder:
        copy = Path(folder) / "bag.db3"
        shutil.copyfile(path, copy)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}-wal", f"{copy}-wal")
        with copy.open("rb") as file:
            page_size = int.from_bytes(file.read(18)[16:], "big") or 1
        # SQLite would fill half a page up with zeros, and give them as data.
        os.truncate(copy, copy.stat().st_size // page_size * page_size)
        with suppress(sqlite3.DatabaseError, UnicodeError), closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA writable_schema = ON")  # With this, a file shorter than its header says opens.
            definitions = {}
            with suppress(sqlite3.OperationalError):
                definitions = dict(
                    database.execute("SELECT topic_type, encoded_message_definition FROM message_definitions")
                )
            rows = database.execute("SELECT id, name, type FROM topics")
            topics = {number: Topic(name, kind, definitions.get(kind, "")) for number, name, kind in rows}
            for number, stamp, data in database.execute("SELECT topic_id, timestamp, data FROM messages ORDER BY id"):
                if number in topics and isinstance(data, bytes) and isinstance(stamp, int):
                    yield topics[number], stamp, data


@contextmanager
def _mapped(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content


def _ros2_name(kind: bytes) -> str:
    return kind.decode().replace("/", "/msg/")


def _sized(content: Any, offset: int) -> tuple[bytes, int]:
    """The bytes after a 32-bit length, and where they end."""
    size = struct.unpack_from("<I", content, offset)[0]
    return content[offset + 4 : offset + 4 + min(size, MAX_CHUNK)], offset + 4 + size


def _fields(header: bytes) -> dict[bytes, bytes]:
    fields, offset = {}, 0
    while offset < len(header):
        field, offset = _sized(header, offset)
        name, value = field.split(b"=", 1)
        fields[name] = value
    return fields

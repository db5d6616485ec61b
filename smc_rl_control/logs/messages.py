"""Many serialised ROS messages of one type, decoded into columns at once.

Messages of one topic nearly always share a layout. It is worked out from one of them and laid over all the others,
with no object made for each.
"""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore

NUMBERS = {
    **{"bool": "u1", "byte": "u1", "char": "u1", "octet": "u1", "float32": "f4", "float64": "f8"},
    **{f"int{8 * size}": f"i{size}" for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": f"u{size}" for size in (1, 2, 4, 8)},
}
MAX_ITEMS = 32
"""A longer array, such as a covariance or an image, is passed over."""
MAX_FIELDS = 10_000

# For bags that hold no definitions: the leading fields that have stayed the same since PX4 1.14, and MAVROS's.
PX4, HEADER = "px4_msgs/msg/", "std_msgs/Header header,"
SAMPLED = "uint64 timestamp,uint64 timestamp_sample,"
FALLBACKS = {
    PX4 + "VehicleRatesSetpoint": "uint64 timestamp,float32 roll,float32 pitch,float32 yaw,float32[3] thrust_body",
    PX4 + "VehicleAngularVelocity": SAMPLED + "float32[3] xyz",
    PX4 + "SensorCombined": "uint64 timestamp,float32[3] gyro_rad",
    PX4 + "VehicleAttitude": SAMPLED + "float32[4] q",
    PX4 + "VehicleLocalPosition": SAMPLED + "bool[4] valid,float32 x,float32 y,float32 z",
    PX4 + "VehicleLandDetected": "uint64 timestamp,bool freefall,bool ground_contact,bool maybe_landed,bool landed",
    PX4 + "VehicleOdometry": (
        SAMPLED + "uint8 pose_frame,float32[3] position,float32[4] q,"
        "uint8 velocity_frame,float32[3] velocity,float32[3] angular_velocity"
    ),
    "mavros_msgs/msg/AttitudeTarget": (
        HEADER + "uint8 type_mask,geometry_msgs/Quaternion orientation,geometry_msgs/Vector3 body_rate,float32 thrust"
    ),
    "mavros_msgs/msg/State": HEADER + "bool connected,bool armed",
    "mavros_msgs/msg/ExtendedState": HEADER + "uint8 vtol_state,uint8 landed_state",
}
LARGEST_FALLBACK = {PX4 + "VehicleOdometry": 128}
"""Bytes. A longer message is of an older PX4, with another layout."""


class Decoder:
    def __init__(self, message_type: str, definition: str, ros1: bool) -> None:
        """Raises KeyError if the type is neither defined nor known."""
        self.type, self.ros1 = message_type, ros1
        self.largest = np.inf if definition else LARGEST_FALLBACK.get(message_type, np.inf)
        self.definitions: dict[str, Any] = dict(get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.LATEST).fielddefs)
        if "\nIDL: " in definition:
            for part in definition.split("=" * 80 + "\nIDL: ")[1:]:
                self.definitions |= get_types_from_idl(part.split("\n", 1)[1])
        elif definition or message_type not in self.definitions:
            self.definitions |= get_types_from_msg(
                definition or FALLBACKS[message_type].replace(",", "\n"), message_type
            )

    def decode(self, messages: list[bytes]) -> Iterator[tuple[Any, dict[str, Any]]]:
        """For each layout among the messages, their places in the list and their columns. Damaged ones are left out."""
        lengths = np.array([len(message) for message in messages])
        for length in np.unique(lengths[(lengths > 0) & (lengths <= self.largest)]):
            places = np.flatnonzero(lengths == length)
            block = np.frombuffer(b"".join([messages[place] for place in places]), np.uint8).reshape(-1, length)
            while places.size:
                try:
                    layout = _Layout(self, block[0].tobytes())
                except (struct.error, ValueError, RecursionError):
                    break
                alike = (block[:, layout.decisive] == block[0, layout.decisive]).all(axis=1)
                rows = block[alike].view(layout.record())[:, 0]
                yield places[alike], {name: rows[name].copy() for name in layout.fields}
                places, block = places[~alike], block[~alike]

    def text(self, message: bytes) -> str:
        """The content of a std_msgs/String."""
        return message[4 if self.ros1 else 8 :].rstrip(b"\0").decode(errors="replace")


class _Layout:
    """Where each number is in one message. CDR aligns a number to its size, after a header of 4 bytes; ROS 1 packs."""

    def __init__(self, decoder: Decoder, message: bytes) -> None:
        self._decoder, self._message, self._visits = decoder, message, 0
        self._order = "<" if decoder.ros1 or message[1:2] == b"\x01" else ">"
        self._offset = 0 if decoder.ros1 else 4
        self.fields: dict[str, tuple[str, int]] = {}
        self.decisive = [] if decoder.ros1 else [1]
        """The bytes that the layout depends on."""
        self._walk((Nodetype.NAME, decoder.type), "")

    def record(self) -> np.dtype[Any]:
        formats, offsets = ([field[item] for field in self.fields.values()] for item in (0, 1))
        layout: Any = {"names": list(self.fields), "formats": formats, "offsets": offsets}
        return np.dtype(layout | {"itemsize": len(self._message)})

    def _walk(self, node: Any, name: str) -> None:
        self._visits += 1
        if self._visits > MAX_FIELDS:
            raise ValueError("too many fields")
        kind, detail = node
        if kind == Nodetype.NAME:
            for field, inner in self._decoder.definitions[detail][1]:
                self._walk(inner, f"{name}.{field.lower()}".lstrip("."))
        elif kind != Nodetype.BASE:
            inner, count = detail[0], detail[1] if kind == Nodetype.ARRAY else self._length()
            if count > MAX_ITEMS and inner[0] == Nodetype.BASE and inner[1][0] in NUMBERS:
                self._take(int(NUMBERS[inner[1][0]][1]), count)
            else:
                for index in range(count):
                    self._walk(inner, f"{name}[{index}]")
        elif detail[0] in NUMBERS:
            self.fields[name] = self._order + NUMBERS[detail[0]], self._take(int(NUMBERS[detail[0]][1]))
        else:
            self._take(1, self._length())

    def _length(self) -> int:
        start = self._take(4)
        self.decisive += range(start, start + 4)
        return struct.unpack_from(self._order + "I", self._message, start)[0]

    def _take(self, size: int, count: int = 1) -> int:
        start = self._offset if self._decoder.ros1 else self._offset + -(self._offset - 4) % size
        self._offset = start + size * count
        if self._offset > len(self._message):
            raise ValueError("the message is shorter than its type")
        return start

"""The graph's topics → a rosbag2 folder with one MCAP file, which opens without ROS or our built messages."""

import shutil
from collections import deque
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from ament_index_python import get_package_share_directory
from pydantic import Field
from rclpy.serialization import serialize_message
from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from smc_rl_control.ros import topics
from smc_rl_control.ros.graph import RECORDED, free_folder
from smc_rl_control.ros.node import GraphNode, Settings
from smc_rl_control.ros.stamps import stamp_of

QUIET, LONGEST_DRAIN = 0.3, 3.0


class RecorderSettings(Settings):
    folder: str = Field(min_length=1, description="The bag to write: a new or empty folder.")


class Recorder(GraphNode):
    schema = RecorderSettings
    queue_depth = 5000

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._store = get_typestore(Stores.ROS2_JAZZY)
        for file in Path(get_package_share_directory("smc_rl_control"), "msg").glob("*.msg"):
            self._store.register(get_types_from_msg(file.read_text("utf-8"), f"smc_rl_control/msg/{file.stem}"))
        self._folder = free_folder(self.settings.folder)
        # The writer insists on making its folder. In one that exists, the files move up at the end.
        place = self._folder / self._folder.name if self._folder.exists() else self._folder
        self._writer = Writer(place, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._connections: dict[str, Any] = {}
        self._early: dict[str, deque[bytes]] = {topic: deque(maxlen=20) for topic in RECORDED}
        self._now: int | None = None
        self._received = 0.0
        for topic in RECORDED:
            self.subscribe(topic, partial(self._on_message, topic), needed=topic == "imu", observer=True)

    def close(self) -> None:
        # The other processes stop when this one does, and their last messages are still to be read.
        self._received = stopped = monotonic()
        while self.remote_peers and monotonic() < min(self._received + QUIET, stopped + LONGEST_DRAIN):
            self.host.executor.spin_once(timeout_sec=QUIET)
        self._writer.close()
        place = self._writer.path
        if self._now is None:
            shutil.rmtree(place)
        elif place != self._folder:
            for file in place.iterdir():
                file.rename(self._folder / file.name)
            place.rmdir()

    def _on_message(self, topic: str, message: Any) -> None:
        self._received = monotonic()
        data = serialize_message(message)
        # Other topics are logged at the latest measurement's stamp, so that the bag has a single clock.
        if topic in topics.MEASURED:
            first, self._now = self._now is None, max(stamp_of(message), 0)
            for early, waiting in self._early.items() if first else ():
                for each in waiting:
                    self._write(early, each)
        if self._now is None:
            self._early[topic].append(data)
        else:
            self._write(topic, data)

    def _write(self, topic: str, data: bytes) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                self.resolve_topic_name(topic),
                topics.type_name(self.type_of(topic)),
                typestore=self._store,
                offered_qos_profiles=[_qos(topic)],
            )
        self._writer.write(self._connections[topic], self._now or 0, data)


def _qos(topic: str) -> Qos:
    """So that playing the bag latches what was latched."""
    durability = QosDurability.TRANSIENT_LOCAL if topic in topics.LATCHED else QosDurability.VOLATILE
    unset, depth = QosTime(0, 0), topics.offered(topic).depth
    return Qos(
        QosHistory.KEEP_LAST,
        depth,
        QosReliability.RELIABLE,
        durability,
        unset,
        unset,
        QosLiveliness.AUTOMATIC,
        unset,
        False,
    )

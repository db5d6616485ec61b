"""odometry, position_state → path, reference_path, markers and /tf, for RViz and Foxglove."""

import math
from collections import deque
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Path
from pydantic import Field
from visualization_msgs.msg import Marker, MarkerArray

from smc_rl_control.control.vehicle import DEFAULT_VEHICLE, load_vehicle
from smc_rl_control.ros import messages
from smc_rl_control.ros.mission import MissionSettings
from smc_rl_control.ros.node import GraphNode
from smc_rl_control.ros.parameters import live

PATH_INTERVAL = 0.25
"""Between publications of the paths, s."""


class VisualizerSettings(MissionSettings):
    path_points: int = Field(1000, ge=2, le=100_000, description="A path keeps its latest this many points.")
    path_spacing: float = live(0.05, ge=0, le=100, description="The least distance between a path's points, m.")


class Visualizer(GraphNode):
    schema = VisualizerSettings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._paths: dict[str, deque[Any]] = {
            topic: deque(maxlen=self.settings.path_points) for topic in ("path", "reference_path")
        }
        self._transforms: Any = None
        if find_spec("tf2_msgs"):  # The ROS wheels on PyPI lack it.
            from tf2_msgs.msg import TFMessage

            self._transforms = self.create_publisher(TFMessage, "/tf", 100)
        self.advertise("markers", *self._paths)
        self.subscribe("odometry", self._on_odometry, observer=True)
        self.subscribe("position_state", self._on_position_state, needed=False, observer=True)

    def start(self) -> None:
        super().start()
        self.publish("markers", self._airframe())
        self._publish_paths()

    def _on_odometry(self, odometry: Any) -> None:
        if messages.odometry_fault(odometry):
            return
        pose = odometry.pose.pose
        self._extend("path", odometry.header, messages.vector(pose.position))
        if self._transforms:
            stamped = TransformStamped(header=odometry.header, child_frame_id=odometry.child_frame_id)
            messages.fill(stamped.transform.translation, messages.vector(pose.position))
            stamped.transform.rotation = pose.orientation
            self._transforms.publish(self._transforms.msg_type(transforms=[stamped]))

    def _on_position_state(self, state: Any) -> None:
        self._extend("reference_path", state.header, state.reference_position)

    def _extend(self, topic: str, head: Any, position: Any) -> None:
        points = self._paths[topic]
        if not points or math.dist(messages.vector(points[-1].pose.position), position) >= self.settings.path_spacing:
            points.append(PoseStamped(header=head))
            messages.fill(points[-1].pose.position, position)

    def _publish_paths(self) -> None:
        for topic, points in self._paths.items():
            if points and self.has_audience(topic):
                self.publish(topic, Path(header=points[-1].header, poses=list(points)))
        self.host.call_after(PATH_INTERVAL, self._publish_paths)

    def _airframe(self) -> Any:
        """A disc for each rotor, with the front ones in orange."""
        settings = self.settings
        vehicle = settings.flight().vehicle if settings.scenario else load_vehicle(settings.vehicle or DEFAULT_VEHICLE)
        head, discs = messages.header(0, messages.body_frame(self.get_namespace())), []
        for number, place in enumerate(vehicle.rotor_positions()):
            disc = Marker(header=head, ns="rotors", id=number, type=Marker.CYLINDER, frame_locked=True)
            messages.fill(disc.pose.position, place)
            messages.fill(disc.scale, np.array([1.0, 1.0, 0.05]) * vehicle.arm)
            disc.color.r, disc.color.g, disc.color.b = (1.0, 0.5, 0.1) if place[0] > 0 else (0.8, 0.8, 0.8)
            disc.color.a = 0.9
            discs.append(disc)
        return MarkerArray(markers=discs)

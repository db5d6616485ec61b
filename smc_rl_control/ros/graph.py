"""The graph as data, which both `fly` and the launch files start. Nothing here imports ROS."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from smc_rl_control.control.model import axis_index
from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.design import Design, load_design
from smc_rl_control.errors import InputError, RefusalError, suggest
from smc_rl_control.sim.scenario import Scenario, load_scenario

Parameters = dict[str, Any]

PLANTS = ("builtin", "gazebo", "microros")
RECORDED = (
    *("imu", "odometry", "truth", "goal", "target", "position_state", "estimate", "reference"),
    *("control_state", "rate_command", "design", "flight", "engaged", "result", "diagnostics"),
)
NETWORK_VARIABLE = "SMC_RL_NETWORK"


class Role(NamedTuple):
    entry: str
    """The node's class, as module:name under this package."""
    inputs: tuple[str, ...]
    """Topics of which it must miss no message, so that a simulation starts only once they are connected."""


_SCORED = ("rate_command", "reference", "control_state", "position_state")
ROLES = {
    "kalman_estimator": Role("kalman_estimator:KalmanEstimator", ("imu", "control_state")),
    "reference_model": Role("reference_model:ReferenceModel", ("estimate", "target")),
    "smc_controller": Role("smc_controller:SmcController", ("estimate", "reference", "policy_response")),
    "policy_inference": Role("policy_inference:PolicyInference", ("policy_request",)),
    "position_controller": Role("position_controller:PositionController", ("odometry",)),
    "builtin_vehicle": Role("simulated_vehicle:BuiltinVehicle", _SCORED),
    "gazebo_vehicle": Role("simulated_vehicle:GazeboVehicle", _SCORED),
    "microros_vehicle": Role("microros.bridge:Bridge", ()),
    "visualizer": Role("visualizer:Visualizer", ()),
    "recorder": Role("recorder:Recorder", RECORDED),
}


@dataclass(frozen=True)
class Flight:
    """What to fly. Designs, scenarios and vehicles are files or shipped names."""

    design: str
    scenario: str = "field"
    """Empty on a real vehicle that only holds its position and follows goals."""
    plant: str = "builtin"
    law: str = ""
    vehicle: str = ""
    seed: int = 0
    axis: str = "roll"
    real_time: bool = False
    gui: bool = False
    record: str = ""
    allow_uncertified: bool = False
    onboard: bool = False
    """The board runs the attitude controller, in place of our nodes."""
    visualize: bool = False
    extra: dict[str, Parameters] = field(default_factory=dict)
    """Further parameters, by node."""

    @property
    def simulated(self) -> bool:
        return self.plant != "microros"

    @property
    def vehicle_node(self) -> str:
        return f"{self.plant}_vehicle"

    def nodes(self) -> dict[str, Parameters]:
        """Each node's parameters. Bad input is refused here, before anything starts."""
        scenario = self._load()
        mission = {"scenario": self.scenario, "seed": self.seed, "vehicle": self.vehicle}
        scripted = scenario is not None and self._scripted(scenario)
        certified_only = not (self.simulated or self.allow_uncertified)
        controller = _controller_nodes(self.design, self.law, certified_only)
        nodes = {} if self.onboard else controller
        if not scripted:
            _check_position_loop(certified_only, "Fly an attitude scenario, such as first-flight")
            nodes["position_controller"] = mission
        nodes[self.vehicle_node] = mission | {"axis": self.axis, "scripted": scripted} | self._plant_parameters()
        if self.visualize and not (scripted and self.simulated):
            nodes["visualizer"] = mission
        lockstep = self.simulated and not (self.real_time or self.gui)
        joined = _join(
            nodes, self.design, self.record, lockstep=lockstep, clock="simulated" if self.simulated else "wall"
        )
        return {name: own | self.extra.get(name, {}) for name, own in joined.items()}

    def _load(self) -> Scenario | None:
        if self.plant not in PLANTS:
            raise InputError(f"unknown plant '{self.plant}'; {suggest(self.plant, PLANTS)}")
        if self.gui and self.plant != "gazebo":
            raise InputError("only the plant 'gazebo' has a GUI")
        if self.onboard and (self.simulated or self.law):
            raise InputError("onboard flight needs the plant 'microros', and the law that the board was built with")
        axis_index(self.axis)
        if self.vehicle:
            load_vehicle(self.vehicle)
        return load_scenario(self.scenario) if self.scenario or self.simulated else None

    def _scripted(self, scenario: Scenario) -> bool:
        """Whether the vehicle plays the scenario's targets itself, having no height that we could hold."""
        if not self.simulated:
            return scenario.kind != "position"
        return self.plant == "builtin" and scenario.kind == "attitude" and not self.vehicle

    def _plant_parameters(self) -> Parameters:
        if self.simulated:
            return {"gui": self.gui} if self.plant == "gazebo" else {}
        return {"mode": "onboard" if self.onboard else "offboard", "allow_uncertified": self.allow_uncertified}


def controller_graph(
    design: str, law: str = "", record: str = "", position: bool = False, allow_uncertified: bool = False
) -> dict[str, Parameters]:
    """The nodes for a vehicle that is not ours."""
    nodes = _controller_nodes(design, law, not allow_uncertified)
    # Its imu and odometry need not share stamps.
    nodes["reference_model"] = {"match_targets": False}
    if position:
        _check_position_loop(not allow_uncertified, "Send attitude targets of your own")
        # The position loop's targets overshoot on purpose, and must not be held for long.
        nodes["reference_model"]["target_timeout"] = 4 * load_design(design).period
        nodes["position_controller"] = {}
    return _join(nodes, design, record)


def _controller_nodes(source: str, law: str, certified_only: bool) -> dict[str, Parameters]:
    """Only a design with a network needs the policy node."""
    design = load_design(source)
    flown = design.with_law(law or design.law)
    if certified_only:
        flown.require_certificate("fly a real vehicle")
    controller = {"law": law, "certified_only": certified_only}
    nodes: dict[str, Parameters] = {"kalman_estimator": {}, "reference_model": {}, "smc_controller": controller}
    return nodes | ({"policy_inference": {}} if has_policy(design) else {})


def _check_position_loop(certified_only: bool, instead: str) -> None:
    if certified_only:
        raise RefusalError(
            "the certificate covers the attitude loops, and not the position loop that this flight needs. "
            f"{instead}, or override with --allow-uncertified (allow_uncertified:=true in a launch)"
        )


def _join(nodes: dict[str, Parameters], design: str, record: str, **shared: Any) -> dict[str, Parameters]:
    """Add the recorder, and the parameters that all nodes share."""
    if record:
        nodes = nodes | {"recorder": {"folder": str(free_folder(record))}}
    common = {"design": design, "peers": " ".join(nodes), **shared}
    return {name: common | own for name, own in nodes.items()}


def default_scenario(design: Design, plant: str) -> str:
    """A real vehicle flies no scenario unless asked to."""
    return "" if plant == "microros" else "helix" if design.position else "field"


def has_policy(design: Design) -> bool:
    return design.axes.roll.parameters.method != "search"


def free_folder(name: str) -> Path:
    """Where a new bag may go: a recording is never overwritten."""
    folder = Path(name).expanduser().resolve()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists already; record into a new or empty folder")
    return folder


def check_namespace(namespace: str) -> str:
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", namespace, re.ASCII) or len(namespace) > 200:
        raise InputError(f"'{namespace}' is no ROS namespace: use letters, digits and _, and start with a letter")
    return namespace


def host_only() -> dict[str, str]:
    """The environment that hides a simulation from other hosts, unless the user has asked to share it."""
    if os.environ.get(NETWORK_VARIABLE) == "1":
        return {}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}

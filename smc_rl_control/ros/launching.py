"""The graph as launch actions: one process for each node. The files in launch/ are built from these."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from smc_rl_control.design import load_design
from smc_rl_control.errors import InputError
from smc_rl_control.ros.graph import NETWORK_VARIABLE, Flight, Parameters, check_namespace, default_scenario, host_only

PACKAGE = "smc_rl_control"
CONFIG = Path(get_package_share_directory(PACKAGE), "config")

ARGUMENTS = {
    "design": ("anfis", "A design file or a shipped name."),
    "scenario": ("", "A scenario file or a shipped name. In simulation: field, or helix with a position loop."),
    "law": ("", "A classical law to fly in the design's place, at the same gain c."),
    "vehicle": ("", "A vehicle file or a shipped name, in place of the scenario's."),
    "seed": ("0", "Seed of the scenario's draws."),
    "record": ("", "A new folder to write a rosbag2 into."),
    "namespace": ("", "The namespace of all nodes and topics."),
    "params_file": (str(CONFIG / "nodes.yaml"), "Further parameters of the nodes."),
    "real_time": ("true", "Keep to the wall clock. If false, fly in lockstep: repeatable, and as fast as possible."),
    "gui": ("false", "Open Gazebo's window, and fly in real time."),
    "rviz": ("false", "Open RViz."),
    "network": ("false", "Let other hosts see the simulation, and so command whatever listens to it."),
}
"""Each argument's default and description."""


def description(arguments: dict[str, tuple[str, str]], actions: Callable[[dict[str, Any]], list[Any]]) -> Any:
    """Declare the arguments, and call `actions` with their values. Those that default to true or false are bool."""
    flags = {name for name, (default, _) in arguments.items() if default in ("true", "false")}

    def expand(context: Any) -> list[Any]:
        given = {name: context.launch_configurations[name] for name in arguments}
        for name in flags:
            if given[name].lower() not in ("true", "false", "1", "0"):
                raise InputError(f"{name} must be true or false, not '{given[name]}'")
            given[name] = given[name].lower() in ("true", "1")
        return actions(given)

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=expand)])


def node_actions(
    nodes: dict[str, Parameters], namespace: str, params_file: str, environment: dict[str, str] | None = None
) -> list[Any]:
    """When the vehicle or the recorder ends, all end."""
    if not Path(params_file).is_file():
        raise InputError(f"params_file {params_file} is not a file")
    return [
        Node(
            package=PACKAGE,
            executable=name,
            namespace=check_namespace(namespace) or None,
            # Without a type, launch would read a design named 1 as a number.
            parameters=[{key: ParameterValue(own, value_type=type(own)) for key, own in values.items()}, params_file],
            additional_env={"OPENBLAS_NUM_THREADS": "1", **(environment or {})},
            output="screen",
            on_exit=[Shutdown(reason=f"{name} ended")] if name.endswith("_vehicle") or name == "recorder" else None,
        )
        for name, values in nodes.items()
    ]


def simulation(plant: str) -> Any:
    """The launch description of a simulated flight."""

    def actions(given: dict[str, Any]) -> list[Any]:
        if not given["seed"].isdecimal():
            raise InputError(f"seed must be a whole number, not '{given['seed']}'")
        flight = Flight(
            given["design"],
            given["scenario"] or default_scenario(load_design(given["design"]), plant),
            plant,
            seed=int(given["seed"]),
            gui=given.get("gui", False),
            visualize=True,
            **{name: given[name] for name in ("law", "vehicle", "record", "real_time")},
        )
        environment = {NETWORK_VARIABLE: "1"} if given["network"] else host_only()
        started = node_actions(flight.nodes(), given["namespace"], given["params_file"], environment)
        if given["rviz"]:
            layout = ["-d", str(CONFIG / "flight.rviz")]
            options = {"namespace": given["namespace"] or None, "additional_env": environment}
            started.append(Node(package="rviz2", executable="rviz2", arguments=layout, **options))
        return started

    return description({name: own for name, own in ARGUMENTS.items() if name != "gui" or plant == "gazebo"}, actions)

"""The controller alone, for a vehicle of your own that publishes imu and takes rate_command."""

from typing import Any

from launch import LaunchDescription
from smc_rl_control.errors import InputError
from smc_rl_control.ros import launching
from smc_rl_control.ros.graph import controller_graph

ARGUMENTS = {
    "design": ("", "The design for your vehicle: a file or a shipped name."),
    **{name: launching.ARGUMENTS[name] for name in ("law", "record", "namespace", "params_file")},
    "position": ("false", "Hold position and follow goal, from odometry. If false, follow the latest target."),
    "allow_uncertified": ("false", "Accept a design with no valid certificate."),
}


def actions(given: dict[str, Any]) -> list[Any]:
    if not given["design"]:
        raise InputError("name the design for your vehicle, as design:=FILE")
    namespace, params_file = given.pop("namespace"), given.pop("params_file")
    return launching.node_actions(controller_graph(**given), namespace, params_file)


def generate_launch_description() -> LaunchDescription:
    return launching.description(ARGUMENTS, actions)

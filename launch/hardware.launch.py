"""A real vehicle: the micro-ROS agent, the bridge and the controller. Nothing moves until `smc-rl engage`."""

from typing import Any

from launch.actions import ExecuteProcess

from launch import LaunchDescription
from smc_rl_control.errors import InputError
from smc_rl_control.ros import launching
from smc_rl_control.ros.graph import Flight
from smc_rl_control.ros.microros.agent import BAUD, agent_command

ARGUMENTS = {
    "design": ("", "The design that the board was built with: a file or a shipped name."),
    "device": ("", "The board's serial port. If empty, start the agent yourself."),
    "baud": (str(BAUD), "The serial port's speed."),
    "mode": ("offboard", "Where the attitude controller runs: offboard, in the nodes, or onboard."),
    "scenario": ("", "Starts when you engage. If empty, hold position and follow goal."),
    **{name: launching.ARGUMENTS[name] for name in ("record", "namespace", "params_file")},
    "allow_uncertified": ("false", "Accept a design with no valid certificate."),
}


def actions(given: dict[str, Any]) -> list[Any]:
    mode, baud = given["mode"].lower(), given["baud"]
    if not given["design"]:
        raise InputError("name the design that the board was built with, as design:=FILE")
    if mode not in ("offboard", "onboard"):
        raise InputError(f"mode must be offboard or onboard, not '{mode}'")
    if not baud.isdecimal():
        raise InputError(f"baud must be a whole number, not '{baud}'")
    options = {name: given[name] for name in ("record", "allow_uncertified")}
    flight = Flight(given["design"], given["scenario"], "microros", onboard=mode == "onboard", **options)
    started = launching.node_actions(flight.nodes(), given["namespace"], given["params_file"])
    if given["device"]:
        command = agent_command(given["device"], int(baud))
        started.append(ExecuteProcess(cmd=command, output="screen", respawn=True, respawn_delay=1.0))
    return started


def generate_launch_description() -> LaunchDescription:
    return launching.description(ARGUMENTS, actions)

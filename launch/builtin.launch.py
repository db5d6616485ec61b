"""A flight of the built-in vehicle, with one process for each node."""

from launch import LaunchDescription
from smc_rl_control.ros.launching import simulation


def generate_launch_description() -> LaunchDescription:
    return simulation("builtin")

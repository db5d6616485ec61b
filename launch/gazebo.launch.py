"""A flight of the vehicle in Gazebo, with one process for each node."""

from launch import LaunchDescription
from smc_rl_control.ros.launching import simulation


def generate_launch_description() -> LaunchDescription:
    return simulation("gazebo")

"""Gazebo's Python modules, under whichever names the installed release gives them."""

from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace

from smc_rl_control.errors import InputError

RELEASES = {
    10: ("sim", "math", "transport", "msgs"),
    9: ("sim9", "math8", "transport14", "msgs11"),
    8: ("sim8", "math7", "transport13", "msgs10"),
}


def installed_release() -> int:
    """The newest release that Python can find. Nothing of it is loaded."""
    for release, names in RELEASES.items():
        if find_spec("gz") and all(find_spec(f"gz.{name}") for name in names):
            return release
    raise InputError(
        "Gazebo's Python bindings were not found. Run 'make setup' for Gazebo 10, or install those of Gazebo 8 or 9 "
        "(for 8: python3-gz-sim8, python3-gz-math7, python3-gz-transport13 and python3-gz-msgs10)"
    )


def load() -> SimpleNamespace:
    sim, math, transport, msgs = (f"gz.{name}" for name in RELEASES[installed_release()])
    messages = {"Actuators": "actuators", "IMU": "imu", "Odometry": "odometry", "Wind": "wind"}
    return SimpleNamespace(
        math=import_module(math),
        sim=import_module(sim),
        transport=import_module(transport),
        **{name: getattr(import_module(f"{msgs}.{module}_pb2"), name) for name, module in messages.items()},
    )

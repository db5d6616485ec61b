"""The launch files under upstream's `ros2 launch`. Where it is absent, test_flights.py still flies their graph."""

import json
import subprocess

import pytest
from graph_processes import new_namespace

from smc_rl_control.ros.graph import Flight
from smc_rl_control.ros.process import fly

pytest.importorskip("launch_ros", reason="launch_ros comes only with a full ROS 2 installation")


def launch(file, **arguments):
    command = ["ros2", "launch", "smc_rl_control", file, *(f"{name}:={value}" for name, value in arguments.items())]
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600, check=False
    )


@pytest.mark.parametrize("plant", ["builtin", "gazebo"])
def test_a_launched_flight_equals_fly(plant, tmp_path, read_bag):
    if plant == "gazebo":
        pytest.importorskip("gz")
    folder, namespace = tmp_path / "a bag", new_namespace()
    done = launch(f"{plant}.launch.py", design="ddpg", real_time=False, record=folder, namespace=namespace)
    assert done.returncode == 0, done.stdout
    bag, flown = read_bag(folder), fly(Flight("ddpg", "field", plant), namespace)
    assert len(bag["rate_command"]) == 300
    assert json.loads(bag["result"][0].data)["axes"] == flown["axes"]


@pytest.mark.parametrize(
    ("arguments", "words"), [({}, "name the design"), ({"design": "ddpg", "law": "sign"}, "no stability certificate")]
)
def test_a_real_vehicle_needs_a_certified_design(arguments, words):
    done = launch("controller.launch.py", **arguments)
    assert done.returncode
    assert words in done.stdout

"""The whole ROS graph against Gazebo, through the command line."""

import numpy as np
import pytest
from rosbags.highlevel import AnyReader


@pytest.fixture(scope="module")
def fly(cli):
    def run(design, scenario, *options, plant="gazebo"):
        return cli("fly", design, "--plant", plant, "--scenario", scenario, "--json", *options).json

    return run


def path(bag):
    with AnyReader([bag]) as reader:
        truth = [connection for connection in reader.connections if connection.topic.endswith("/truth")]
        points = [reader.deserialize(data, each.msgtype).pose.pose.position for each, _, data in reader.messages(truth)]
    return np.array([(point.x, point.y, point.z) for point in points])


def test_from_a_chirp_to_a_design_that_flies(cli, fly, tmp_path):
    model, design = tmp_path / "model.yaml", tmp_path / "design.yaml"
    fly("neural", "chirp", "--record", tmp_path / "chirp")
    for axis in cli("identify", tmp_path / "chirp", "-o", model, "--json").json["axes"].values():
        assert axis["trusted"]
        assert axis["fit_percent"] >= 90
    cli("design", model, "--law", "observer", "-o", design)
    assert all(axis["peak_error"] < 0.02 for axis in fly(design, "step")["axes"].values())
    assert fly(design, "helix-gusts", "--record", tmp_path / "helix")["rms_error"] < 0.15
    height = path(tmp_path / "helix")[:, 2]
    assert (height[0], height.max(), height[-1]) == pytest.approx((0, 3, 0), abs=0.05)
    assert abs(height[-1]) < 0.002


def test_anfis_flies_the_gusts_and_repeats_exactly(fly):
    first, second = (fly("anfis", "helix-gusts") | {"seconds": 0} for _ in range(2))
    assert first["rms_error"] < 0.10
    assert first == second


def test_the_calm_helix_is_the_built_in_vehicles(fly, tmp_path):
    for plant in "gazebo", "builtin":
        fly("anfis", "helix", "--record", tmp_path / plant, plant=plant)
    apart = np.linalg.norm(path(tmp_path / "gazebo") - path(tmp_path / "builtin"), axis=1)
    assert 0 < np.sqrt(np.mean(apart**2)) < 0.02


def test_ddpg_has_under_a_fifth_of_the_chatter_of_sign(fly):
    learned, sign = fly("ddpg", "field")["axes"], fly("ddpg", "field", "--law", "sign")["axes"]
    for axis in learned:
        assert learned[axis]["chatter"] < sign[axis]["chatter"] / 5

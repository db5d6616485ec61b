"""Gazebo's vehicle beside the built-in one, and the care of its process."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.errors import InputError
from smc_rl_control.ros.gazebo import bindings, world
from smc_rl_control.ros.gazebo.plant import GazeboPlant
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.plant import BuiltinPlant
from smc_rl_control.sim.scenario import load_scenario


def aloft(vehicle="x500", period=0.02, **others):
    scenario = PositionScenario(vehicle=vehicle, start=(1, 2, 30, 3), path=[{"hover": {"duration": 2}}], **others)
    return Mission(scenario, period)


def weave(plants):
    """[plant, tick, item] of motion and specific force, under the same commands and in turns."""
    seen = [[] for _ in plants]
    for _ in range(plants[0].mission.ticks):
        for plant, rows in zip(plants, seen, strict=True):
            plant.advance(0.5 * np.cos(np.array([3, 5, 2]) * plant.time), 10 + np.sin(plant.time))
            rows.append(np.concatenate([*plant.truth, plant.specific_force]))
    return np.array(seen)


def alive(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(")")[2].split()[0] != "Z"


@pytest.mark.parametrize(("vehicle", "period"), [("x500", 0.02), ("x460", 0.005)])
def test_both_physics_agree_in_open_loop(vehicle, period):
    payload = {"time": 1, "mass": load_vehicle(vehicle).mass / 4}
    mission = aloft(vehicle, period, wind=load_scenario("helix-gusts").wind, mass_scales=(0.8,), payload=payload)
    with closing(GazeboPlant(mission)) as gazebo:
        theirs, ours = weave([gazebo, BuiltinPlant(mission)])
    assert np.linalg.norm(ours[-1, :3] - ours[0, :3]) > 4
    apart = np.sqrt(((theirs - ours) ** 2).mean(axis=0))
    assert apart[:6].max() < 0.015
    assert apart[6:10].max() < 0.002
    assert apart[10:13].max() < 0.005
    assert apart[13:].max() < 0.03


def test_two_at_once_are_identical_and_leave_nothing():
    """One shares the machine with the other and with a busy loop."""
    mission = aloft(wind=load_scenario("helix-gusts").wind)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            with closing(GazeboPlant(mission)) as one, closing(GazeboPlant(mission)) as other:
                first, second = weave([one, other])
        finally:
            busy.kill()
    np.testing.assert_array_equal(first, second)
    assert not alive(one._process.pid)


def test_gazebo_ends_when_its_parent_is_killed():
    script = (
        "from smc_rl_control.ros.gazebo.plant import *; from smc_rl_control.sim.scenario import load_scenario;"
        "plant = GazeboPlant(Mission(load_scenario('step'), 0.02)); print(plant._process.pid, flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert alive(pid)
        parent.kill()
    deadline = time.monotonic() + 60
    while alive(pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_gazebo_that_dies_is_an_error():
    with closing(GazeboPlant(aloft())) as plant:
        os.kill(plant._process.pid, signal.SIGKILL)
        with pytest.raises(InputError, match=r"Gazebo \d+ stopped"):
            plant.advance([0, 0, 0], 9.81)


def test_a_gazebo_that_hangs_is_ended(monkeypatch):
    with closing(GazeboPlant(aloft())) as plant:
        monkeypatch.setattr("smc_rl_control.ros.gazebo.plant.ANSWER_TIMEOUT", 0.1)
        os.kill(plant._process.pid, signal.SIGSTOP)
        with pytest.raises(InputError, match="has not answered"):
            plant.advance([0, 0, 0], 9.81)
        assert not alive(plant._process.pid)


def test_a_script_in_the_current_folder_is_not_taken_for_gazebo(tmp_path, monkeypatch):
    (tmp_path / "gz.py").write_text("raise SystemExit('the script ran')")
    monkeypatch.chdir(tmp_path)
    with closing(GazeboPlant(aloft())) as plant:
        assert plant.truth.position[2] == pytest.approx(30, abs=0.01)


@pytest.mark.parametrize(
    ("library", "name"), [("physics", "physics"), ("multicopter-motor-model", "motor"), ("imu", "IMU")]
)
def test_a_plugin_that_fails_to_load_is_named(library, name, tmp_path):
    broken = tmp_path / "world.sdf.j2"
    broken.write_text(world.TEMPLATE.read_text().replace(f"gz-sim-{library}-system", "no-such-library"))
    with pytest.raises(InputError, match=f"(?s)its {name} .*no-such-library"):
        GazeboPlant(aloft(), template=broken)


def test_a_missing_gazebo_or_display_is_named(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY":
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(InputError, match="the GUI needs"):
        GazeboPlant(aloft(), gui=True)
    monkeypatch.setattr(bindings, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="bindings were not found"):
        GazeboPlant(aloft())


def test_the_shipped_world_is_current():
    assert (Path(__file__).parents[2] / "worlds" / "x500.sdf").read_text() == world.standalone("x500")

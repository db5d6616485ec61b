"""Paths, wind, noise, and the files that describe them."""

from itertools import pairwise

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, signal, stats

from smc_rl_control import files
from smc_rl_control.control.motion import GRAVITY
from smc_rl_control.control.position import Setpoint
from smc_rl_control.control.tree import unpack
from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.errors import InputError
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.flight_scenario import FlightStimulus, PositionScenario
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.noise import fill_gaussian
from smc_rl_control.sim.plant import BuiltinPlant
from smc_rl_control.sim.scenario import load_attitude_scenario, load_scenario
from smc_rl_control.sim.wind import Gusts, Turbulence

HOVER = {"start": [0, 0, 5], "path": [{"hover": {"duration": 2}}]}


def test_the_helix_is_a_helix_and_its_derivatives_agree():
    path = unpack(Setpoint(), load_scenario("helix").setpoints(0.01))
    circling = path.position[300:2400]
    np.testing.assert_allclose(np.hypot(circling[:, 0] + 2, circling[:, 1]), 2)
    angle = np.unwrap(np.arctan2(circling[:, 1], circling[:, 0] + 2))
    np.testing.assert_allclose(circling[:, 2], 1 + angle / (2 * np.pi), atol=1e-9)
    for value, rate in pairwise(path[:4]):
        np.testing.assert_allclose(integrate.cumulative_trapezoid(rate, dx=0.01, axis=0, initial=0), value, atol=1e-3)
    np.testing.assert_allclose(path.position[-1], 0, atol=1e-9)
    assert path.grounded[-1]
    assert path.position[path.grounded > 0, 2].max() <= 0.01


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9), st.integers(40, 49)), min_size=1, max_size=6))
def test_waypoints_are_passed_within_the_limits(points):
    leg = {"waypoints": {"points": points, "speed": 2, "acceleration": 1.5}}
    path = unpack(Setpoint(), PositionScenario(start=(0, 0, 45), path=[leg]).setpoints(0.02))
    assert np.linalg.norm(path.velocity, axis=1).max() <= 2.02
    assert np.linalg.norm(path.acceleration, axis=1).max() <= 1.52
    for point in points:
        assert np.linalg.norm(path.position - point, axis=1).min() < 0.021


def test_turbulence_has_drydens_spectra():
    """MIL-F-8785C at 100 ft: σw = 0.1 W, σu = 1.716 σw, Lw = 30.48 m and Lu = 153.98 m."""
    speed, period = 15.0, 0.05
    eddies = Turbulence(wind_speed=speed, height=30.48).draw(40_000, period, Block(0, 0, 16))
    frequency, density = signal.welch(eddies, 1 / period, nperseg=8192, detrend=False)
    band = (frequency > 0.01) & (frequency < 1)
    for index, (deviation, length) in enumerate([(2.574, 153.98), (2.574, 153.98), (1.5, 30.48)]):
        x = (2 * np.pi * frequency[band] * length / speed) ** 2
        expected = 2 * deviation**2 * length / speed * ((1 + 3 * x) / (1 + x) ** 2 if index else 2 / (1 + x))
        ratio = density.mean(axis=0)[index, band] / expected
        assert np.abs(np.log(ratio)).max() < 0.4
        assert eddies[:, index].std() == pytest.approx(deviation, rel=0.05)


def test_each_interval_has_one_whole_gust():
    gusts = np.abs(Gusts(speed=3, duration=2, interval=5).draw(np.arange(2000) * 0.01, Block(0, 0, 4))).reshape(16, -1)
    np.testing.assert_allclose(gusts.max(axis=1), 3, rtol=1e-3)
    np.testing.assert_allclose(gusts.sum(axis=1) * 0.01, 3, rtol=1e-3)


def test_noise_is_white_and_gaussian():
    noise = fill_gaussian(np.empty((3, 20_001)), np.random.default_rng(0), 0.5).ravel()
    assert stats.kstest(noise, stats.norm(scale=0.5).cdf).pvalue > 0.01
    assert abs(np.corrcoef(noise[1:], noise[:-1])[0, 1]) < 0.02


def test_helix_gusts_pushes_with_over_15_percent_of_the_weight():
    scenario = load_scenario("helix-gusts")
    vehicle = scenario.vehicle
    load = unpack(FlightStimulus(), scenario.draw(scenario.setpoints(0.02), 0.02, Block(0, 0, 32)).stimuli)[1].load
    drag = vehicle.drag + 4 * vehicle.rotor.drag_coefficient * vehicle.hover_speed
    share = drag * np.linalg.norm(load.wind, axis=-1) / (load.mass * GRAVITY)
    assert share.mean(axis=1).min() > 0.15
    assert share.std(axis=1).min() > 0.02
    assert set(np.round(load.mass.ravel() / vehicle.mass, 9)) == {0.8, 1.2}


def test_an_episode_does_not_depend_on_how_many_are_drawn():
    scenario = load_scenario("helix-gusts")
    few, many = (scenario.draw(scenario.setpoints(0.02), 0.02, Block(3, 0, size)) for size in (2, 5))
    for one, other in zip(few, many, strict=True):
        np.testing.assert_array_equal(one, other[:2])


def test_delays_and_the_payload_act_when_they_should():
    vehicle = load_vehicle().replace(drag=0, sensors={"delay": 0.06})
    plant = BuiltinPlant(Mission(PositionScenario(**HOVER, vehicle=vehicle, payload={"time": 1, "mass": 0.5}), 0.02))
    truth, measured, felt = [], [], []
    for _ in range(60):
        plant.advance([0, 0, 0], 12.0)
        truth.append(plant.truth.velocity[2])
        measured.append(plant.measured.velocity[2])
        felt.append(plant.specific_force[2])
    assert np.argmax(np.array(truth) > 1e-9) == 2
    np.testing.assert_allclose(measured[3:], truth[:-3])
    np.testing.assert_allclose(felt[49:51], [12, 12 * 1.5 / 2])
    with pytest.raises(InputError, match="finite"):
        plant.advance([0, np.nan, 0], 9.81)


def test_a_vehicle_file_is_found_beside_its_scenario(tmp_path):
    load_vehicle().replace(mass=2.0).save(tmp_path / "mine.yaml")
    (tmp_path / "scenario.yaml").write_text(yaml.safe_dump({"Kind": "Position", "Vehicle": "mine.yaml", **HOVER}))
    assert load_scenario(tmp_path / "scenario.yaml").vehicle.mass == 2.0


@pytest.mark.parametrize("name", files.shipped_names("scenario"))
def test_a_saved_scenario_reads_back(name, tmp_path):
    load_scenario(name).save(tmp_path / "copy.yaml")
    assert load_scenario(tmp_path / "copy.yaml") == load_scenario(name)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kind": "postion"}, "did you mean 'position'"),
        ({"vehicle": "x5000"}, "did you mean 'x500'"),
        ({"path": [{"step": {"by": [0, 0, -6], "duration": 1}}]}, "1.00 m below the ground"),
        ({"path": [{"helix": {"radius": 5, "turns": 4, "duration": 6}}]}, "give it more time"),
        ({"path": [{"hover": {"duration": 1}, "land": {"duration": 5}}]}, "a leg is one of"),
        ({"path": [{"hover": {"duration": 3000}}] * 2}, "the limit is 3600 s"),
        ({"payload": {"time": 1, "mass": -1.5}}, "dropped payload"),
        ({"vehicle": {**load_vehicle().model_dump(mode="json"), "mass": 6}}, "hovering at this mass"),
        ({"vehicle": {**load_vehicle().model_dump(mode="json"), "inertia": [0.01, 0.01, 0.04]}}, "no body has"),
    ],
)
def test_a_bad_scenario_names_its_fault(changes, message, tmp_path):
    (tmp_path / "bad.yaml").write_text(yaml.safe_dump({"kind": "position", **HOVER, **changes}))
    with pytest.raises(InputError, match=message):
        load_scenario(tmp_path / "bad.yaml")


def test_work_on_the_fitted_plant_refuses_a_position_scenario():
    with pytest.raises(InputError, match="kind 'attitude'"):
        load_attitude_scenario("helix")

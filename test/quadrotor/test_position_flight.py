"""The position loop in closed loop."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smc_rl_control import load_design
from smc_rl_control.codegen import batch
from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import attitude, position
from smc_rl_control.control.motion import GRAVITY, Motion
from smc_rl_control.control.position import Channel, PositionInput, PositionOutput, Setpoint
from smc_rl_control.control.shaping import shape, shaped_lag
from smc_rl_control.control.tree import unpack
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.learn.position import train_position
from smc_rl_control.learn.position_paper import compare_six_axis
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.flight_rollout import FlightRollout
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.pilot import Pilot, position_gains
from smc_rl_control.sim.plant import BuiltinPlant
from smc_rl_control.sim.scenario import as_flight, load_scenario
from smc_rl_control.sim.simulate import simulate

ANFIS, RIVAL, GUSTS = load_design("anfis"), load_design("position-smc"), load_scenario("helix-gusts")


def hover(seconds, **others):
    return PositionScenario(start=(0, 0, 5), path=[{"hover": {"duration": seconds}}], **others)


def fly_by_hand(mission, pilot, goals=None):
    """Positions and guidance, tick by tick as the ROS nodes fly."""
    plant, gains = BuiltinPlant(mission), ANFIS.attitude_gains()
    steer = Tick(attitude.step, attitude.rest(gains), attitude.AttitudeInput(), gains)
    state, motions, guided = steer.arguments[0].copy(), [], []
    for tick in range(mission.ticks):
        if goals and tick in goals:
            pilot.go_to(*goals[tick])
        motions.append(np.concatenate(plant.truth))
        guided.append(guidance := pilot.step(plant.time, plant.measured))
        state, output = steer(state, np.concatenate([guidance.target, *plant.measured[2:], guidance.excitation]))
        plant.advance(output[:3], guidance.thrust)
    return unpack(Motion(), np.array(motions)), guided


def record(design, scenario, episodes=8):
    rollout = FlightRollout(design, scenario)
    return rollout.record(rollout.draw(Block(1, 0, episodes)))


def test_anfis_halves_the_rivals_error_at_no_more_chatter():
    ours, theirs = (simulate(design, GUSTS, 200, seed=20_27) for design in (ANFIS, RIVAL))
    assert theirs.diverged == 0
    assert ours.rms_error <= theirs.rms_error / 2
    assert ours.chatter <= theirs.chatter
    assert ours.mean_error < 0.06


def test_the_rival_differs_only_in_its_position_law():
    assert (RIVAL.axes, RIVAL.reference, RIVAL.period) == (ANFIS.axes, ANFIS.reference, ANFIS.period)
    shared = {"tilt_bandwidth", "max_tilt", "max_speed"}
    assert RIVAL.position.model_dump(include=shared) == ANFIS.position.model_dump(include=shared)
    assert RIVAL.training["position"]["updates"] == ANFIS.training["position"]["updates"]


def test_the_law_is_the_papers():
    channel = Channel(slope=2, linear_gain=3, gain=0.5)
    loop = RIVAL.position.replace(horizontal=channel, vertical=channel, max_speed=30)
    error, error_rate, wanted = np.array([0.05, -0.02, 0.1]), np.array([-0.2, 0.1, 0.05]), np.array([0.3, 0, -0.4])
    facing_left = np.roll(Rotation.from_euler("z", np.pi / 2).as_quat(), 1)
    inputs = PositionInput(Setpoint(error, error_rate, wanted, yaw=np.pi / 2), Motion(quaternion=facing_left))
    output = unpack(PositionOutput(), Tick(position.step, position.rest(), inputs, position_gains(RIVAL, loop))()[1])
    sliding = error_rate + 2 * error
    expected = wanted + 2 * error_rate + 0.5 * np.sign(sliding) + 3 * sliding
    np.testing.assert_allclose(output.acceleration, expected, atol=1e-3)
    np.testing.assert_allclose(output.across**2 + output.along**2, error**2 + error_rate**2, atol=1e-5)
    force = expected + np.array([0, 0, GRAVITY])
    pointing = Rotation.from_euler("xyz", output.attitude).apply([0, 0, 1])
    np.testing.assert_allclose(pointing, force / np.linalg.norm(force), atol=1e-4)


def test_shaping_cuts_the_reference_models_lag():
    gains = position_gains(ANFIS).shaping[0]
    step, state = Tick(shape, np.zeros(3), 0.0, gains), np.zeros(3)
    for wanted in 0.1 * 0.02 * np.arange(100):
        state, _ = step(state, wanted)
    lag = (0.1 * 0.02 * 100 - state[2]) / 0.1
    assert lag == pytest.approx(shaped_lag(ANFIS.position.tilt_bandwidth), abs=0.02)
    assert lag < 0.46 / 2


def test_the_estimate_finds_the_missing_mass_and_the_wind():
    flown = record(ANFIS, hover(8, mass_scales=(1.2,), wind={"speed": 5, "direction": 0}))
    vehicle, (x, _, z) = GUSTS.vehicle, flown.guidance.loop.disturbance[:, -100:].mean(axis=(0, 1))
    thrust, pitch = flown.guidance.thrust[:, -100:].mean(), flown.angles[:, -100:, 1].mean()
    assert (x, z) == pytest.approx((-thrust * np.sin(pitch), GRAVITY - thrust * np.cos(pitch)), abs=0.02)
    assert x > vehicle.drag * 5 / vehicle.mass
    assert z == pytest.approx(-0.2 * GRAVITY, abs=0.2)
    np.testing.assert_allclose(flown.truth.position[:, -100:].mean(axis=1), [[0, 0, 5]] * 8, atol=0.005)


@pytest.mark.parametrize("design", [ANFIS, RIVAL], ids=["anfis", "position-smc"])
def test_it_lands_gently_and_stops_its_rotors_only_on_the_ground(design):
    flown = record(design, GUSTS, 16)
    assert (flown.truth.position[:, -1, 2] == 0).all()
    assert flown.rotor_speeds[:, -1].max() < 1
    assert flown.truth.position[flown.guidance.thrust == 0, 2].max() < 0.03
    assert flown.truth.velocity[:, -200:, 2].min() > -1.5


def test_a_far_step_is_flown_within_the_limits():
    scenario = PositionScenario(start=(0, 0, 9), path=[{"step": {"by": [20, -5, -6, 3], "duration": 16}}])
    flown = record(ANFIS, scenario)
    assert np.abs(flown.truth.velocity).max() < 1.3 * ANFIS.position.max_speed
    assert np.abs(flown.angles[..., :2]).max() < 1.25 * ANFIS.position.max_tilt
    assert flown.truth.position[..., 0].max() < 20.2
    np.testing.assert_allclose(flown.truth.position[:, -1], [[20, -5, 3]] * 8, atol=0.03)
    np.testing.assert_allclose(flown.angles[:, -1, 2], 3, atol=0.02)


@pytest.mark.parametrize("name", ["sign", "neural"])
def test_an_attitude_design_flies_with_the_default_loop(name):
    assert simulate(load_design(name), GUSTS, 16).rms_error < 0.15


def test_the_tour_is_flown():
    flown = record(ANFIS, load_scenario("tour"))
    assert np.linalg.norm(flown.truth.position - flown.guidance.loop.setpoint.position, axis=-1)[:, 500:].max() < 0.15


def test_wind_disturbs_the_attitude_while_the_altitude_holds():
    windy = load_scenario("field-wind")
    assert simulate(ANFIS, windy, 8).rms_error > 1.5 * simulate(ANFIS, windy.replace(wind={}), 8).rms_error
    assert np.abs(record(ANFIS, windy).truth.position[..., 2] - 5).max() < 0.2


def test_the_vehicle_flies_field_as_the_fitted_plant_does():
    field = load_scenario("field").replace(plant={})
    whole, fitted = simulate(ANFIS, as_flight(field), 64), simulate(ANFIS, field, 64)
    assert whole.rms_error == pytest.approx(fitted.rms_error, rel=0.3)
    assert whole.chatter == pytest.approx(fitted.chatter, rel=0.1)


def test_tick_by_tick_gives_the_compiled_figures():
    mission = Mission(GUSTS, ANFIS.period, seed=4)
    flown, guided = fly_by_hand(mission, Pilot(ANFIS, mission))
    figures, errors = simulate(ANFIS, GUSTS, seed=4), flown.position - mission.path
    commanded = np.array([np.zeros(3), *(each.loop.acceleration for each in guided)])
    assert figures.rms_error == pytest.approx(np.sqrt((errors**2).sum(axis=1).mean()), rel=1e-4)
    assert figures.mean_error == pytest.approx(np.linalg.norm(errors, axis=1).mean(), rel=1e-4)
    assert figures.mae == pytest.approx(np.abs(errors).mean(axis=0), rel=1e-4)
    assert figures.chatter == pytest.approx(np.linalg.norm(np.diff(commanded, axis=0), axis=1).sum() / 30, rel=1e-4)


def test_threads_and_the_lack_of_a_compiler_change_nothing(monkeypatch):
    scenario = hover(1, wind=GUSTS.wind)
    one, two = (simulate(ANFIS, scenario, 20, threads=threads).rms_error for threads in (1, 2))
    monkeypatch.setattr(batch, "find_compiler", lambda: None)
    assert one == two == pytest.approx(simulate(ANFIS, scenario, 20).rms_error, rel=1e-6)


def test_goals_are_reached_without_overshoot_even_when_reversed():
    goals = {50: ([30, 0, 5], 0.0), 200: ([-3, 2, 4], -3.0)}
    flown, _ = fly_by_hand(Mission(hover(14), ANFIS.period), Pilot(ANFIS), goals)
    np.testing.assert_allclose(flown.position[:50], [[0, 0, 5]] * 50, atol=0.02)
    assert np.linalg.norm(flown.velocity, axis=1).max() < 1.1 * ANFIS.position.max_speed
    assert flown.position[:, 0].min() > -3.06
    np.testing.assert_allclose(flown.position[-1], [-3, 2, 4], atol=0.02)
    assert Rotation.from_quat(np.roll(flown.quaternion[-1], -1)).as_euler("xyz")[2] == pytest.approx(-3, abs=0.02)


def test_bad_numbers_are_refused_and_a_reset_forgets():
    pilot, still = Pilot(ANFIS), Motion(np.array([0.0, 0, 5]))
    with pytest.raises(InputError, match="goal"):
        pilot.go_to([0, np.nan, 1])
    with pytest.raises(InputError, match="motion"):
        pilot.step(0, still._replace(velocity=np.full(3, np.inf)))
    for _ in range(50):
        pilot.step(0, still._replace(velocity=np.ones(3)))
    pilot.reset(still)
    guidance = pilot.step(0, still)
    np.testing.assert_allclose([*guidance.target, guidance.thrust], [0, 0, 0, GRAVITY], atol=1e-9)


@pytest.mark.parametrize("shipped", [ANFIS, RIVAL], ids=["anfis", "position-smc"])
def test_training_reproduces_the_shipped_design(shipped):
    trained = train_position(shipped, GUSTS, shipped.training["position"]["seed"])
    again, before = (simulate(design, GUSTS, 64, seed=9) for design in (trained, shipped))
    assert again.rms_error == pytest.approx(before.rms_error, rel=0.08)
    assert again.chatter <= GUSTS.chatter_budget * 1.02
    assert trained.axes == shipped.axes


def test_training_refuses_a_vehicle_that_the_design_cannot_fly():
    late = GUSTS.vehicle.replace(mass=4.9)
    with pytest.raises(RefusalError, match="no position loop"):
        train_position(RIVAL, hover(5, vehicle=late, mass_scales=(2,)), evaluations=20)


def test_the_six_axis_controller_flies_the_papers_cases():
    cases = {(case.controller, case.weather): case for case in compare_six_axis(episodes=8, evaluations=100)}
    for controller in "SMC", "ANFIS-SMC":
        calm, disturbed = cases[controller, "calm"], cases[controller, "disturbed"]
        assert calm.figures.rms_error < 0.05 < disturbed.figures.rms_error < 0.4
        assert sum(calm.figures.mse) == pytest.approx(calm.figures.rms_error**2)
        assert calm.record.truth.position[0, :, 2].max() == pytest.approx(3, abs=0.05)


def test_the_command_line(cli):
    figures = cli("simulate", "anfis", "-s", "helix", "-n", 2, "--vehicle", "x460", "--json").json
    assert figures["steps"] == 2 * 30 * 500
    assert figures["mean_error"] < figures["rms_error"] < 0.03
    assert "position scenarios only" in cli("simulate", "anfis", "-s", "step", "--six-axis", status=2).stderr

from dataclasses import replace

import control
import numpy as np
import pytest
from logs.checks import read
from logs.synthetic import Plant, random_flight, roll_flight, score
from logs.writers import PLANTS, px4_topics, three_axes, write_ulog

from smc_rl_control import load_design, load_model, make_design
from smc_rl_control.analysis.identification import identify
from smc_rl_control.analysis.stretches import airborne
from smc_rl_control.logs.flight import Flight, Signal
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.scenario import load_scenario


def flight_of(time, setpoints, rates, **signals):
    others = {name: Signal(time, np.reshape(values, (time.size, -1))) for name, values in signals.items()}
    return Flight("test", rate=Signal(time, rates), rate_setpoint=Signal(time, setpoints), **others)


def roll(*flights):
    return identify(flights).axes["roll"]


def assert_near(model, plant, share=0.05):
    assert model.trusted, model.reason
    assert score(plant, model)[1] < share
    assert model.delay == pytest.approx(plant.delay, abs=0.003)


def test_intervals_hold_the_truth_and_no_trusted_model_is_far_off():
    """benchmarks/logs.py runs 200 of these."""
    held, errors = [], []
    for seed in range(50):
        plant, excitation, flight = random_flight(seed)
        model = roll(flight).model
        holds, error = score(plant, model)
        assert not (model.trusted and excitation == "hover")
        if model.trusted:
            held.append(holds)
            errors.append(error)
    assert len(errors) >= 28
    assert max(errors) < 0.2
    assert np.mean(held) >= 0.9


def test_a_held_setpoint_gives_the_plant_that_python_control_simulated():
    time, rng = np.arange(750) * 0.02, np.random.default_rng(0)
    setpoint = rng.normal(0, 0.3, time.size)
    plant = control.c2d(control.tf([0.9 * 45**2], [1, 2 * 0.5 * 45, 45**2]), 0.02) / control.tf([1, 0, 0], [1], 0.02)
    rate = control.forced_response(plant, time, setpoint).outputs + rng.normal(0, 1e-3, time.size)
    flight = flight_of(time, *(np.outer(values, np.ones(3)) for values in (setpoint, rate)))
    model = roll(replace(flight, rate_setpoint=replace(flight.rate_setpoint, held=True))).model
    assert [model.natural_frequency, model.damping, model.gain, model.delay] == pytest.approx(
        [45, 0.5, 0.9, 0.04], 0.01
    )


def test_feedback_does_not_bias_the_gain():
    """The ratio of rate to setpoint at low frequency, which an output-error fit follows, is far from the truth."""
    conditions = {"seconds": 200, "excitation": "gentle", "gust": 0.12, "attitude_gain": 7}
    flight = roll_flight(Plant(), np.random.default_rng(1), **conditions)
    setpoint = flight.rate_setpoint.at(flight.rate.time, 0)
    assert setpoint @ flight.rate.values[:, 0] / (setpoint @ setpoint) < 0.93
    assert roll(flight).model.gain == pytest.approx(1, abs=0.03)


def test_several_logs_narrow_the_intervals_and_a_useless_one_is_left_out():
    flights = [roll_flight(Plant(), np.random.default_rng(seed), seconds=10, gust=0.05) for seed in range(4)]
    together = identify([*flights, replace(flights[0], name="mute", rate_setpoint=None, format="rosbag2")])
    alone = roll(flights[0]).model
    assert np.ptp(together.axes["roll"].model.intervals.damping) < 0.7 * np.ptp(alone.intervals.damping)
    assert_near(together.axes["roll"].model, Plant())
    assert "Left out mute" in together.notes[0]


def test_ground_time_saturation_and_a_blow_are_left_out():
    time, setpoints, rates = three_axes(40)
    flying = ((time > 4) & (time < 18)) | ((time > 24) & (time < 38))
    saturated = (time > 10) & (time < 12)
    rates = rates * (flying * np.where(saturated, 0.3, 1))[:, None] + 15 * (np.abs(time - 30) < 0.05)[:, None]
    thrust = np.interp(time, [2, 4, 18, 19, 22, 24, 38, 39], [0.05, 0.4, 0.4, 0.05, 0.05, 0.4, 0.4, 0])
    flight = flight_of(time, setpoints, rates, thrust=thrust, saturated=np.outer(saturated, np.ones(3)))
    found = identify([flight])
    np.testing.assert_allclose(found.stretches[0], [(4, 18), (24, 38)], atol=0.5)
    for axis, plant in zip(found.axes.values(), PLANTS, strict=True):
        assert_near(axis.model, plant, 0.08)


def test_with_no_thrust_a_vehicle_that_stands_still_is_on_the_ground(motion):
    time, setpoints, rates = motion
    (stretch,), _ = airborne(flight_of(time, setpoints, rates * (time > 3)[:, None]))
    assert stretch == pytest.approx((3, 11.5), abs=0.1)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda time, u, y: flight_of(time, u, -y), "other sign"),
        (lambda time, u, y: flight_of(time, u, np.degrees(y)), "different units"),
        (lambda time, u, y: flight_of(time, np.degrees(u), y), "different units"),
        (lambda time, u, y: flight_of(time, 0 * u, y), "setpoint never moves"),
        (lambda time, u, y: flight_of(time, u, y[::-1]), "disturbances"),
        (lambda time, u, y: flight_of(time, u, u), "alone predicts"),
        (lambda time, u, y: flight_of(time[::10], u[::10], y[::10]), "10 Hz, which is too slow"),
        (lambda time, u, y: flight_of(time[:400], u[:400], y[:400]), "flew for 3.0 s"),
        (lambda time, u, y: flight_of(time, u, y, thrust=0 * time), "never flew"),
        (lambda time, u, y: flight_of(time, u, y, winged=1 + time), "fixed-wing"),
        (lambda time, u, y: flight_of(time, u, y, saturated=1 + 0 * u), "saturation"),
    ],
)
def test_the_true_reason_is_given(motion, spoil, reason):
    found = identify([spoil(*motion)])
    assert not found.trusted
    assert reason in found.refusal


def test_an_aliased_oscillation_is_named():
    time, setpoints, rates = three_axes(every=2)
    rates = rates + np.sin(2 * np.pi * 43 * time)[:, None]
    flight = replace(flight_of(time[::10], setpoints[::10], rates[::10]), gyro=Signal(time, rates, "gyro"))
    assert "oscillates at 43.0 Hz" in roll(flight).reason
    assert "aliases to 7 Hz" in roll(flight).reason


def test_the_chirp_scenario_identifies_the_whole_vehicle():
    from smc_rl_control.sim.plant import BuiltinPlant

    design = load_design("boundary")
    mission = Mission(load_scenario("chirp"), design.period)
    plant, setpoints, rates = BuiltinPlant(mission), [], []
    for tick in range(mission.ticks):
        rates.append(np.array(plant.measured.body_rates))
        setpoints.append(mission.cue(tick).excitation - 4 * np.array(plant.measured.quaternion[1:]))
        plant.advance(setpoints[-1], 10.5)
    time = np.arange(mission.ticks) * design.period
    flight = Flight(
        "chirp", rate=Signal(time, np.array(rates)), rate_setpoint=Signal(time, np.array(setpoints), held=True)
    )
    for axis in identify([flight]).axes.values():
        assert axis.model.fit_percent > 90
        assert_near(axis.model, load_model("paper").axes.roll)


def test_the_command_writes_a_model_that_a_design_accepts(cli, tmp_path, motion):
    time, setpoints, rates = motion
    log = write_ulog(tmp_path / "a.ulg", px4_topics(time, setpoints * [1, 1, 0], rates))
    result = cli("identify", log, "-o", tmp_path / "model.yaml", "--json").json
    assert result["axes"]["yaw"]["trusted"] is False
    assert result["axes"]["yaw"]["natural_frequency"] is None
    assert result["axes"]["roll"]["fit_percent"] > result["axes"]["roll"]["trivial_fit_percent"]
    model = load_model(tmp_path / "model.yaml")
    assert model.axes.yaw is None
    assert_near(make_design(model, "sign").axes.pitch.model, PLANTS[1])
    assert identify([read(log, start=2, end=9)]).stretches == [[(2, 9)]]


def test_a_refusal_writes_nothing_unless_asked_and_never_over_the_log(cli, tmp_path, motion):
    time, setpoints, rates = motion
    log, output = write_ulog(tmp_path / "a.ulg", px4_topics(time, setpoints, rates[::-1])), tmp_path / "model.yaml"
    assert "SDLOG_PROFILE" in cli("identify", log, "-o", output, "--json", status=1).json["error"]
    assert not output.exists()
    cli("identify", log, "-o", output, "--allow-untrusted", status=1)
    assert not load_model(output).axes.roll.trusted
    assert "is an input" in cli("identify", log, "-o", log, status=2).stderr
    (metadata := tmp_path / "metadata.yaml").write_text("of a bag")
    assert "is an input" in cli("analyze", tmp_path, "-o", metadata, status=2).stderr

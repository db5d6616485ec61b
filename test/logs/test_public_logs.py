"""Real recordings, each with a known answer."""

import numpy as np
import pytest
from logs.checks import PUBLISHED, cut_short, read

from smc_rl_control.analysis.identification import identify
from smc_rl_control.analysis.metrics import measure
from smc_rl_control.logs.table import CUT_OFF


@pytest.mark.parametrize("name", PUBLISHED)
def test_models_agree_with_an_independent_fit(public_logs, name):
    model = identify([read(public_logs / name)]).trusted_model()
    for axis, (frequency, gain, fit) in PUBLISHED[name].items():
        assert model.axes[axis].natural_frequency == pytest.approx(frequency, rel=0.15)
        assert model.axes[axis].gain == pytest.approx(gain, abs=0.1)
        assert model.axes[axis].fit_percent == pytest.approx(fit, abs=3)


def test_spool_up_and_touchdown_are_left_out(public_logs):
    np.testing.assert_allclose(measure(read(public_logs / "px4_v112_mission.ulg")).stretches, [(675, 710.5)], atol=0.5)


@pytest.mark.parametrize(
    ("name", "reason", "shown"),
    [
        ("px4_v109_old.ulg", "predicts only", "rate"),
        ("px4_v113_oscillating.ulg", "oscillates at 43.8 Hz", "gyro"),
        ("px4_ground_handheld.ulg", "never flew", "rate"),
        ("ardupilot_hover.bin", "10 Hz.*\n.*LOG_BITMASK", "rate_setpoint"),
        ("crazyflie_circle.csv", "attitude setpoints only", "attitude_setpoint"),
        ("ros2_cub_plane.mcap", "no body rates.*/cub1/pose", "attitude"),
        ("ros2_px4_sitl", "no body rates.*vehicle_local_position", "position"),
    ],
)
def test_the_others_open_and_are_refused_with_the_true_reason(public_logs, name, reason, shown):
    flight = read(public_logs / name)
    assert shown in flight.signals
    assert CUT_OFF not in flight.notes
    with pytest.raises(Exception, match=f"no model to trust.*{reason}"):
        identify([flight]).trusted_model()


def test_the_oscillation_is_found_in_the_fastest_gyro(public_logs):
    chattering = measure(read(public_logs / "px4_v113_oscillating.ulg")).axes["roll"].chattering["gyro"]
    assert chattering.source == "sensor_combined"
    assert chattering.frequency == pytest.approx(43.8, abs=0.1)


def test_crazyflie_attitude_agrees_with_motion_capture(public_logs):
    log = public_logs / "crazyflie_circle.csv"
    onboard, captured = read(log).attitude, read(log, angle="roll,pitch,yaw", units=["rad"]).attitude
    for axis in (0, 1):
        assert np.polyfit(captured.values[:, axis], onboard.values[:, axis], 1)[0] == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("name", ["px4_v112_mission.ulg", "betaflight_decoded.csv", "ros2_px4_sitl/flight_data_0.db3"])
def test_cuts_give_no_trusted_wrong_model(public_logs, tmp_path, name):
    places = np.random.default_rng(0).integers(0, (public_logs / name).stat().st_size, 6)
    assert all((error or 0) < 0.2 for error in cut_short(public_logs / name, tmp_path, places, PUBLISHED.get(name)))

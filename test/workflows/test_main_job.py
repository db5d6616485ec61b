"""From a real flight log to a controller, through the command line."""

import pytest
from scipy import stats

from smc_rl_control import load_design
from smc_rl_control.analysis.comparison import compare
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate


def test_autotune_gives_a_certified_design_that_flies_and_explains_itself(cli, public_logs, tmp_path):
    result = cli("autotune", public_logs / "px4_v112_mission.ulg", "-o", tmp_path / "out", "--json").json
    assert result["certified"]
    assert load_design(tmp_path / "out/design.yaml").certified
    assert (tmp_path / "out/c/smc_controller.c").exists()
    assert "boundary" in (tmp_path / "out/report.html").read_text()
    for laws in result["axes"].values():
        assert laws["neural"]["rms_error"] < min(laws["pid"]["rms_error"], laws["boundary"]["rms_error"])
        assert laws["neural"]["chatter"] <= 1.0

    flown = cli("fly", tmp_path / "out/design.yaml", "--record", tmp_path / "bag", "--json").json
    assert flown["rms_error"] < 0.005
    cli("analyze", tmp_path / "bag", "-o", tmp_path / "flight.html")
    assert "neural" in (tmp_path / "flight.html").read_text()

    # The log's rate loop is twice as quick as the x500's, which this design sets oscillating.
    windy = ("fly", tmp_path / "out/design.yaml", "--plant", "gazebo", "--scenario", "field-wind", "--json")
    assert cli(*windy).json["rms_error"] < 0.003


def test_autotune_refuses_a_log_that_never_flew(cli, public_logs, tmp_path):
    result = cli("autotune", public_logs / "px4_ground_handheld.ulg", "-o", tmp_path / "out", "--json", status=1).json
    assert result["certified"] is False
    assert not (tmp_path / "out").exists()


def test_comparison_intervals_are_students():
    design, field = load_design("pid"), load_scenario("field")
    errors = [simulate(design, field, 20, seed=seed).rms_error for seed in range(4)]
    mean, margin = compare({"pid": design}, field, episodes=20, seeds=range(4)).standings["pid"].rms_error
    assert (mean - margin, mean + margin) == pytest.approx(tuple(stats.ttest_1samp(errors, 0).confidence_interval()))


def test_reproduce_sets_our_tables_beside_the_papers(cli, tmp_path):
    tables = cli("reproduce", "--quick", "-o", tmp_path, "--json").json["tables"]
    ours = {row["law"]: row for row in tables["table-3-20ms"] if row["source"] == "ours"}
    assert ours["DDPG"]["chatter, rad/s²"] < ours["sign"]["chatter, rad/s²"] / 5
    assert ours["DDPG"]["angle variance, mrad²"] < 19.7
    assert all(row["RMSE, m"] ** 2 == pytest.approx(row["MSE, m²"]) for row in tables["position-table-4"])
    assert (tmp_path / "report.html").read_text().count("<img") >= 6

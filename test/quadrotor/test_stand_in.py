"""The airframe that flies a design when no vehicle is named."""

import pytest

from smc_rl_control import load_design, load_model, make_design
from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.sim.scenario import as_flight, load_scenario
from smc_rl_control.sim.stand_in import for_design


def design_for(tmp_path, frequency, damping, delay):
    axis = f"{{natural_frequency: {frequency}, damping: {damping}, gain: 1, delay: {delay}}}"
    (tmp_path / "model.yaml").write_text(f"axes: {{roll: {axis}, pitch: {axis}}}")
    return make_design(load_model(tmp_path / "model.yaml"), "observer")


@pytest.mark.parametrize(("frequency", "damping", "delay"), [(60, 0.5, 0.008), (16, 0.9, 0.05)])
def test_identifying_a_stand_in_gives_back_the_designs_model(frequency, damping, delay, cli, tmp_path):
    design_for(tmp_path, frequency, damping, delay).save(tmp_path / "design.yaml")
    (tmp_path / "chirp.yaml").write_text(as_flight(load_scenario("chirp")).to_yaml())
    flown = cli("fly", tmp_path / "design.yaml", "-s", tmp_path / "chirp.yaml", "--record", tmp_path / "bag")
    assert flown.stderr.count("stand-in") == 1
    found = cli("identify", tmp_path / "bag", "-o", tmp_path / "found.yaml", "--json").json["axes"]["roll"]
    assert (found["natural_frequency"], found["damping"]) == pytest.approx((frequency, damping), rel=0.15)
    assert found["delay"] == pytest.approx(delay, abs=0.004)


def test_a_named_vehicle_and_one_that_fits_are_flown_as_they_are(tmp_path):
    x500, helix = load_vehicle("x500"), load_scenario("helix")
    assert for_design(helix, load_design("anfis")).vehicle == x500
    assert for_design(as_flight(helix, x500), design_for(tmp_path, 60, 0.5, 0.008)).vehicle == x500


def test_a_position_loop_trains_on_the_vehicle_that_is_given(cli, tmp_path):
    file, options = tmp_path / "out.yaml", ("-s", "helix", "--vehicle", "x460", "--json")
    scored = cli("train", "position-smc", "--updates", 32, "-o", file, *options).json["figures"]["position"]
    assert scored["rms_error"] == cli("simulate", file, "--episodes", 200, *options).json["rms_error"]
    assert "--vehicle x460" in load_design(file).training["command"]

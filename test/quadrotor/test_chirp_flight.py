"""From a recorded flight of the built-in vehicle to a model that predicts another flight."""

import control
import numpy as np

from smc_rl_control import load_design, load_model
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.flight_rollout import FlightRollout
from smc_rl_control.sim.scenario import as_flight, load_scenario


def test_the_identified_model_fits_a_different_flight(cli, tmp_path):
    cli("fly", "neural", "-s", "chirp", "--vehicle", "x500", "--record", tmp_path / "bag")
    cli("identify", tmp_path / "bag", "-o", tmp_path / "model.yaml")
    design = load_design("observer")
    steps = load_scenario("field").replace(duration=30, disturbance={}, target={"angle": [-0.5, 0.5], "interval": 0.5})
    rollout = FlightRollout(design, as_flight(steps))
    other = rollout.record(rollout.draw(Block(7, 0, 1)))
    time = np.arange(rollout.ticks * 10) * design.period / 10
    for index, model in enumerate(load_model(tmp_path / "model.yaml").axes.values()):
        stiffness = model.natural_frequency**2
        plant = control.tf([model.gain * stiffness], [1, 2 * model.damping * model.natural_frequency, stiffness])
        held = control.forced_response(plant.sample(time[1]), time, np.repeat(other.rate_setpoint[0, :, index], 10))
        predicted, rate = (
            np.interp(time[::10] - model.delay, time, held.outputs),
            other.measured.body_rates[0, :, index],
        )
        fit = 100 * (1 - np.linalg.norm(rate - predicted) / np.linalg.norm(rate - rate.mean()))
        print(f"axis {index}: {fit:.1f} %")
        assert fit >= 90

import math
import os

import control
import numpy as np
import pytest
from numpy.testing import assert_allclose

from smc_rl_control import load_design
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate

FIELD = load_scenario("field")


@pytest.mark.parametrize("law", ["adaptive", "ddpg", "neural"])
def test_the_compiled_loop_equals_a_plain_loop_on_python_controls_plant(law):
    design = load_design(law)
    scenario = FIELD.replace(plant={"frequency_scale": 0.9, "gain_scale": 1.1, "delay_ticks": [1]})
    rollout = AxisRollout(design, scenario)
    stimuli = rollout.draw(Block(5, 0, 1)).stimuli[0]
    wn, zeta = 0.9 * design.axes.roll.model.natural_frequency, design.axes.roll.model.damping
    plant = control.ss([[-2 * zeta * wn, -(wn**2), 0], [1, 0, 0], [0, 1, 0]], [[1.1 * wn**2], [0], [0]], np.eye(3), 0)
    plant = plant.sample(0.02)
    wanted = control.forced_response(control.tf(700, [1, 49.594, 320, 700]).sample(0.02), U=stimuli[:, 0]).outputs

    controller, state, commands, angles = design.controller("roll"), np.zeros(3), [0.0] * 3, []
    for target, _, disturbance, rate_noise, angle_noise in stimuli:
        angles.append(state[2])
        commands.append(controller.step(target, state[2] + angle_noise, state[1] + rate_noise))
        state = plant.A @ state + plant.B[:, 0] * (commands[-4] + disturbance)

    assert_allclose(rollout.record(rollout.draw(Block(5, 0, 1))).controller.command[0], commands[3:], atol=1e-9)
    figures = simulate(design, scenario, seed=5)
    assert figures.rms_error == pytest.approx(np.sqrt(np.mean((angles - wanted) ** 2)), rel=1e-6)
    assert figures.chatter == pytest.approx(np.abs(np.diff(commands)).sum() / 6)


def test_field_draws_what_its_file_says():
    model = load_design("pid").axes.roll.model
    plants, stimuli = FIELD.draw(model, 0.02, "roll", Block(0, 0, 3000))
    inputs = plants[:, 9:].reshape(-1, 4, 3)
    assert_allclose(np.bincount(np.abs(inputs[..., 0]).argmax(axis=1)) / 3000, [0, 1 / 3, 1 / 3, 1 / 3], atol=0.03)
    gains = inputs[..., 1].sum(axis=1) / (1 - plants[:, 4])
    assert_allclose([gains.min(), gains.max()], [0.85, 1.15], atol=0.002)
    assert set(np.nonzero(np.diff(stimuli[..., 0]))[1]) == {99, 199}
    uniform_and_sine = math.sqrt(0.1**2 / 3 + 0.1**2 / 6)
    assert_allclose(stimuli.std(axis=(0, 1)), [0.3 / 3**0.5, 0, uniform_and_sine, 0.01, 0.002], rtol=0.03)


def test_results_depend_on_the_seed_and_not_on_threads_or_count():
    design = load_design("sign")
    one, three, other = (simulate(design, FIELD, 700, seed=s, threads=t) for s, t in [(1, 1), (1, 3), (2, 1)])
    assert (one.rms_error, one.chatter) == (three.rms_error, three.chatter) != (other.rms_error, other.chatter)
    rollout = AxisRollout(design, FIELD)
    few, many = (rollout.score(rollout.draw(Block(1, 0, count))).chatter for count in (3, 50))
    assert few.tolist() == many[:3].tolist()


def test_a_few_diverged_episodes_are_reported_and_not_averaged(cli, tmp_path):
    FIELD.replace(plant={"delay_ticks": [0] * 19 + [20]}).save(tmp_path / "late.yaml")
    result = cli("simulate", "observer", "-s", tmp_path / "late.yaml", "-n", 200, "--json", status=1).json
    assert result["rms_error"] is None
    assert 3 <= result["diverged"] == len(result["diverged_episodes"]) <= 20


def test_without_a_compiler_the_interpreter_gives_the_same_figures(cli):
    arguments = "simulate", "neural", "-n", 2, "--json"
    slow = cli(*arguments, env={**os.environ, "CC": "no-such-compiler"})
    assert "Install gcc" in slow.stderr
    assert slow.json["rms_error"] == pytest.approx(cli(*arguments).json["rms_error"], rel=1e-9)


@pytest.mark.parametrize("scenario", ["step", "delayed"])
def test_ddpg_flies_the_papers_scenarios_without_the_chatter_of_sign(scenario):
    ddpg = load_design("ddpg")
    learned, sign = (simulate(each, load_scenario(scenario)) for each in (ddpg, ddpg.with_law("sign")))
    assert learned.rms_error < 0.01
    assert learned.chatter < sign.chatter / 5


def test_the_shipped_designs_keep_the_headline_claims():
    laws = ["sign", "adaptive", "boundary", "ddpg", "observer", "super-twisting", "pid", "neural"]
    figures = {law: simulate(load_design(law), FIELD, 4000, seed=11) for law in laws}
    errors = {law: each.rms_error for law, each in figures.items()}
    assert figures["neural"].chatter <= 1.0
    assert all(each.chatter <= 1.02 for each in figures.values())  # The sampling error is about 0.01.
    assert errors["neural"] == min(errors.values()) <= min(0.0028, errors["adaptive"] / 2, errors["boundary"] / 2)
    same_gain = simulate(load_design("ddpg").with_law("sign"), FIELD, 4000, seed=11)
    assert errors["ddpg"] < same_gain.rms_error
    assert figures["ddpg"].chatter < same_gain.chatter / 5

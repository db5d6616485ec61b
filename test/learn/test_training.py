import signal
import subprocess
import sys
import time
from itertools import pairwise

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose

from smc_rl_control import load_design, load_model, make_design
from smc_rl_control.codegen.batch import GradientBatch
from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control.laws import Signals, ddpg
from smc_rl_control.control.tree import pack, trace
from smc_rl_control.learn.actor_critic import ActorCritic, DdpgSettings
from smc_rl_control.learn.ddpg import DdpgTrainer
from smc_rl_control.learn.environment import AttitudeEnv
from smc_rl_control.learn.progress import Stopped
from smc_rl_control.learn.search import minimise
from smc_rl_control.learn.training import train
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.fitted import close_loop
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate

FIELD, PAPER = load_scenario("field"), load_model("paper")
EAGER = DdpgSettings(compiled=False, random_episodes=2)


def test_the_environment_passes_gymnasiums_checker():
    check_env(AttitudeEnv(load_design("ddpg"), FIELD), skip_render_check=True)


def test_an_agent_that_plays_the_shipped_actor_flies_as_simulate_does():
    design, scenario = load_design("ddpg"), load_scenario("delayed")
    law = {name: np.array(value) for name, value in design.axes.roll.parameters}
    environment, commands, truncated = AttitudeEnv(design, scenario), [], False
    observation, _ = environment.reset(seed=0)
    while not truncated:
        first = np.maximum(law["input_weights"] @ observation[:4] + law["input_bias"], 0)
        second = np.maximum(law["hidden_weights"] @ first + law["hidden_bias"], 0)
        action = np.tanh([law["output_weights"] @ second + law["output_bias"]])
        observation, reward, terminated, truncated, info = environment.step(action)
        assert not terminated
        assert reward == pytest.approx(-abs(observation[4]) - abs(observation[5]), abs=1e-5)
        commands.append(info["command"])
    rollout = AxisRollout(design, scenario)
    assert_allclose(commands, rollout.record(rollout.draw(Block(0, 0, 1))).controller.command[0], atol=1e-5)


def test_the_update_equals_textbook_ddpg_on_torchs_own_modules_and_adam():
    def network(flat, *sizes):
        linear = [torch.nn.Linear(*pair) for pair in pairwise(sizes)]
        module = torch.nn.Sequential(linear[0], torch.nn.ReLU(), linear[1], torch.nn.ReLU(), linear[2])
        torch.nn.utils.vector_to_parameters(flat.clone(), module.parameters())
        return module

    def act(module, seen):
        return torch.tanh(module(seen[:, :4]) - module(torch.zeros(1, 4)))

    agent = ActorCritic(6, EAGER, seed=0)
    actor, actor_target = (network(agent.tensors["actor"][0], 4, 8, 8, 1) for _ in range(2))
    critic, critic_target = (network(agent.tensors["critic"][0], 7, 64, 64, 1) for _ in range(2))
    optimisers = torch.optim.Adam(critic.parameters(), 0.001), torch.optim.Adam(actor.parameters(), 0.003)
    generator = torch.Generator().manual_seed(1)
    for _ in range(5):
        batch = torch.randn(64, 15, generator=generator)
        before, after, action, reward, continues = batch.split([6, 6, 1, 1, 1], dim=1)
        wanted = (reward + 0.9 * continues * critic_target(torch.cat([after, act(actor_target, after)], 1))).detach()
        for index, optimiser in enumerate(optimisers):
            optimiser.zero_grad()
            value = critic(torch.cat([before, act(actor, before) if index else action], 1))
            (-value if index else (value - wanted) ** 2).mean().backward()
            optimiser.step()
        for module, target in (actor, actor_target), (critic, critic_target):
            for weights, slow in zip(module.parameters(), target.parameters(), strict=True):
                slow.data.lerp_(weights.data, 0.002)
        ours = agent.learn_and_act(batch, before[:1])
    assert ours.item() == pytest.approx(act(actor, before[:1]).item(), abs=1e-4)
    assert_allclose(
        agent.tensors["critic"][1], torch.nn.utils.parameters_to_vector(critic_target.parameters()).data, atol=1e-5
    )

    signals = Signals(error=np.array([0, 0.05, -0.01]), lead=0.1, reference_rate=0.3)
    flown = Tick(
        lambda s, law: (law.switch(s, 0)[0], ddpg.observe(s)), signals, agent.law(0.3, agent.tensors["actor"][0])
    )
    output, seen = flown()
    assert output[0] == pytest.approx(-0.3 * act(actor, torch.tensor(seen[None]).float()).item(), abs=1e-4)


def test_resumed_ddpg_equals_an_unbroken_run(tmp_path):
    def trainer():
        return DdpgTrainer(load_design("ddpg"), FIELD.replace(duration=1.0), "roll", 3, EAGER)

    def stop(_, done, __):
        if done >= 100:
            raise Stopped

    whole, resumed, checkpoint = trainer(), trainer(), tmp_path / "state.npz"
    whole.run(200, lambda *_: None)
    with pytest.raises(Stopped):
        trainer().run(200, stop, checkpoint)
    assert checkpoint.exists()
    resumed.run(200, lambda *_: None, checkpoint)
    assert resumed.curve == whole.curve
    assert torch.equal(resumed.agent.tensors["actor"], whole.agent.tensors["actor"])
    assert not checkpoint.exists()


def test_ddpg_survives_ctrl_c_and_goes_on_to_beat_sign(cli, tmp_path):
    start, output = tmp_path / "start.yaml", tmp_path / "out.yaml"
    cli("design", "paper", "--law", "ddpg", "-o", start)
    arguments = ["train", str(start), "-o", str(output), "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "smc_rl_control", *arguments],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not list(tmp_path.glob("out.checkpoints/roll*.npz")) and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(120) == 130
    assert load_design(output).training["complete"] is False

    assert cli(*arguments).json["updates"] >= 60_000
    trained = load_design(output)
    learned, sign = (simulate(each, FIELD, 1000) for each in (trained, trained.with_law("sign")))
    assert learned.rms_error < sign.rms_error
    assert learned.chatter < sign.chatter / 5
    assert learned.rms_error == pytest.approx(simulate(load_design("ddpg"), FIELD, 1000).rms_error, rel=0.15)
    assert (tmp_path / "out.curve.png").exists()
    assert not (tmp_path / "out.checkpoints").exists()


def test_gradients_through_an_episode_match_finite_differences():
    rollout = AxisRollout(load_design("neural"), FIELD)
    size, (plants, stimuli) = pack(rollout.gains.law).size, rollout.draw(Block(0, 0, 3))
    batch, state, shared = (
        GradientBatch(trace(close_loop, *rollout.templates), size),
        pack(rollout.templates[0]),
        pack(rollout.gains),
    )
    _, gradients = batch.differentiate(state, stimuli, plants, shared, np.eye(state.size)[0])
    nudge = np.pad(np.random.default_rng(0).normal(size=size) * 1e-7, (0, shared.size - size))
    above, below = (batch.run(state, stimuli, plants, shared + sign * nudge)[0][:, 0] for sign in (1, -1))
    assert_allclose(gradients @ nudge[:size], (above - below) / 2, rtol=1e-3)


def test_the_recorded_command_reproduces_the_shipped_neural_design():
    shipped = load_design("neural")
    again = train(
        make_design(PAPER, "neural"), FIELD, **{key: shipped.training[key] for key in ("seed", "updates")}
    ).design
    ours, theirs = (simulate(each, FIELD, 2000) for each in (again, shipped))
    assert ours.rms_error == pytest.approx(theirs.rms_error, rel=0.04)
    assert ours.chatter <= 1.0


def test_search_finds_a_known_minimum_whatever_the_threads():
    def cost(values):
        return float(np.sum(np.log(values / [0.03, 7.0]) ** 2))

    one, two = (minimise(cost, [1, 1], [1e-3] * 2, [100] * 2, evaluations=600, seed=0, threads=n) for n in (1, 2))
    assert one.tolist() == two.tolist()
    assert_allclose(one, [0.03, 7.0], rtol=0.02)


def test_tuning_moves_law_surface_and_filter_and_keeps_the_budget():
    start, scenario = make_design(PAPER, "boundary"), FIELD.replace(chatter_budget=0.6)
    tuned = train(start, scenario, updates=600).design
    before, after = (simulate(each, scenario, 2000, axis="yaw") for each in (start, tuned))
    assert after.rms_error < before.rms_error / 2
    assert after.chatter < 0.61
    for part in "parameters", "surface", "filter":
        assert getattr(tuned.axes.yaw, part) != getattr(start.axes.yaw, part)

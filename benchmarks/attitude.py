"""The attitude core: one tick, `field`, and DDPG beside Stable-Baselines3 at the same settings."""

import subprocess
import sys
import timeit
from time import perf_counter

import numpy as np
import torch

from smc_rl_control import load_design
from smc_rl_control.learn.actor_critic import DdpgSettings
from smc_rl_control.learn.ddpg import DdpgTrainer
from smc_rl_control.learn.environment import AttitudeEnv
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate

FIELD = load_scenario("field")
PEAK_MEMORY = """
from smc_rl_control import load_design
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate
simulate(load_design("ddpg"), load_scenario("field"), {episodes})
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def step_time(law: str) -> float:
    names = {"step": load_design(law).controller("roll").step}
    return min(timeit.repeat("step(0.1, 0.09, 0.01)", globals=names, number=100_000, repeat=3)) / 100_000


def our_updates() -> float:
    """Updates a second, with the environment, the replay buffer and the judging of each episode's actor."""
    trainer = DdpgTrainer(load_design("ddpg"), FIELD, "roll", seed=0)
    trainer.run(600, lambda *_: None)
    started, before = perf_counter(), trainer.updates
    trainer.run(15_000, lambda *_: None)
    return (trainer.updates - before) / (perf_counter() - started)


def their_updates(threads: int) -> float:
    from stable_baselines3 import DDPG
    from stable_baselines3.common.noise import NormalActionNoise

    torch.set_num_threads(threads)
    settings = DdpgSettings()
    agent = DDPG(
        "MlpPolicy",
        AttitudeEnv(load_design("ddpg"), FIELD),
        learning_rate=settings.critic_rate,
        buffer_size=settings.buffer_size,
        batch_size=settings.batch_size,
        tau=settings.target_rate,
        gamma=settings.discount,
        action_noise=NormalActionNoise(np.zeros(1), np.full(1, settings.noise_variance**0.5)),
        policy_kwargs={"net_arch": {"pi": [8, 8], "qf": [settings.critic_width] * 2}},
        seed=0,
    ).learn(600)
    started = perf_counter()
    agent.learn(3000, reset_num_timesteps=False)
    return 3000 / (perf_counter() - started)


def main() -> None:
    for law in "ddpg", "neural":
        runs = [simulate(load_design(law), FIELD, 100_000) for _ in range(3)]
        speed = max(run.steps / run.seconds for run in runs)
        print(f"{law}: controller.step {1e6 * step_time(law):.2f} µs; field {speed / 1e6:.1f} M steps/s")
    for episodes in 10_000, 1_000_000:
        kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY.format(episodes=episodes)]))
        print(f"field, {episodes:,} episodes: peak memory {kilobytes / 1024:.0f} MB")
    ours, theirs = our_updates(), max(their_updates(threads) for threads in (1, 2))
    print(f"DDPG: {ours:.0f} updates/s; Stable-Baselines3 {theirs:.0f}; ratio {ours / theirs:.1f}")


if __name__ == "__main__":
    main()

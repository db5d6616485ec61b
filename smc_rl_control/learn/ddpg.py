"""The attitude paper's Algorithm 1, with checkpoints."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from smc_rl_control.design import Design
from smc_rl_control.errors import InputError
from smc_rl_control.files import replacing
from smc_rl_control.learn.actor_critic import ActorCritic, DdpgSettings
from smc_rl_control.learn.environment import AttitudeEnv
from smc_rl_control.learn.progress import Monitor, Stopped, training_block
from smc_rl_control.learn.search import budgeted_cost
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.rollout import AxisRollout

VALIDATION_EPISODES = 256
CHECKPOINT_EVERY = 20


class DdpgTrainer:
    """Trains one axis. Every random draw follows from the seed and the episode's number, so a resumed run is exact."""

    def __init__(
        self, design: Design, scenario: AttitudeScenario, axis: str, seed: int, settings: DdpgSettings | None = None
    ) -> None:
        self._settings = settings = settings or DdpgSettings()
        self._seed, self._first, self._budget = seed, design.axes[axis], scenario.chatter_budget
        # Training starts from new weights, so the design's own are no part of what a checkpoint belongs to.
        setting = self._first.model_dump(exclude={"parameters"}), self._gain, design.period, design.reference
        self.identity = repr((setting, scenario, axis, seed, settings))
        self._environment = AttitudeEnv(design, scenario, axis)
        self._judge = AxisRollout(design, scenario, axis)
        self._held_out = self._judge.draw(training_block(seed, 0, VALIDATION_EPISODES))
        observed = self._environment.observation_space.sample().size
        self.agent = ActorCritic(observed, settings, seed)
        self._buffer = np.zeros((settings.buffer_size, 2 * observed + 3), np.float32)
        self._stored = 0
        self._best, self._least = self.agent.tensors["actor"][0].clone(), math.inf
        self.curve: list[tuple[int, float]] = []
        """The updates done and the reward, after each episode."""

    def run(self, updates: int, monitor: Monitor, checkpoint: Path | None = None) -> None:
        """Fly episodes until this many updates are done. Any checkpoint is resumed, and removed at the end."""
        if checkpoint and checkpoint.exists():
            self._load(checkpoint)
        try:
            for done, reward in self.curve:
                self._report(monitor, done, reward)
            with _for_small_networks():
                while self.updates < updates:
                    reward = self._fly_episode()
                    self.curve.append((self.updates, reward))
                    if self.updates:
                        self._keep_best()
                    if checkpoint and len(self.curve) % CHECKPOINT_EVERY == 0:
                        self._save(checkpoint)
                    self._report(monitor, *self.curve[-1])
        except Stopped:
            if checkpoint:
                self._save(checkpoint)
            raise
        if checkpoint:
            checkpoint.unlink(missing_ok=True)

    @property
    def updates(self) -> int:
        return int(self.agent.tensors["updates"])

    def _fly_episode(self) -> float:
        settings, ticks = self._settings, self._judge.ticks
        random = np.random.default_rng([self._seed, len(self.curve)])
        learning = len(self.curve) >= settings.random_episodes
        noise = random.normal(0, settings.noise_variance**0.5, ticks) if learning else random.uniform(-1, 1, ticks)
        picks = random.random((ticks, settings.batch_size))
        observation, _ = self._environment.reset(seed=int(random.integers(2**62)))
        batch, seen = torch.empty(settings.batch_size, self._buffer.shape[1]), torch.empty(1, observation.size)
        batch_view, seen_view = batch.numpy(), seen.numpy()
        total = 0.0
        for tick in range(ticks):
            action = noise[tick]
            if learning:
                rows = (picks[tick] * min(self._stored, settings.buffer_size)).astype(int)
                batch_view[:], seen_view[0] = self._buffer[rows], observation
                action = min(max(action + self.agent.learn_and_act(batch, seen).item(), -1.0), 1.0)
            following, reward, unsafe, _, _ = self._environment.step(np.array([action], np.float32))
            # A time limit is no terminal state. A divergence is, and is charged as if its error lasted for ever.
            outcome = action, reward / (1 - settings.discount) if unsafe else reward, not unsafe
            np.concatenate([observation, following, outcome], out=self._buffer[self._stored % settings.buffer_size])
            self._stored += 1
            observation, total = following, total + reward
            if unsafe:
                break
        return total

    def _keep_best(self) -> None:
        """Judge the actor and its slow target copy without exploration noise."""
        for weights in self.agent.tensors["actor"][:2]:
            gains = self._judge.gains._replace(law=self.agent.law(self._gain, weights))
            cost = budgeted_cost(self._judge.score(self._held_out, gains), self._budget)
            if cost < self._least:
                self._best, self._least = weights.clone(), cost

    @property
    def _gain(self) -> float:
        return dict(self._first.parameters)["gain"]

    def _report(self, monitor: Monitor, done: int, reward: float) -> None:
        judged = self._least < math.inf
        monitor(
            self._first.replace(parameters=self.agent.law(self._gain, self._best)) if judged else self._first,
            done,
            reward,
        )

    def _save(self, path: Path) -> None:
        arrays = {name: tensor.numpy() for name, tensor in {**self.agent.tensors, "best": self._best}.items()}
        counts = {"stored": self._stored, "least": self._least, "curve": self.curve, "identity": self.identity}
        with replacing(path) as scratch:
            np.savez(scratch, buffer=self._buffer[: self._stored], **arrays, **counts)  # type: ignore[arg-type]

    def _load(self, path: Path) -> None:
        try:
            saved = dict(np.load(path, allow_pickle=False))
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise InputError(f"the checkpoint {path} is damaged; delete it to start again") from None
        if saved.get("identity") != self.identity:
            raise InputError(f"the checkpoint {path} is of another design, scenario or seed; delete it to start again")
        for name, tensor in {**self.agent.tensors, "best": self._best}.items():
            tensor.copy_(torch.from_numpy(saved[name]))
        self._buffer[: len(saved["buffer"])] = saved["buffer"]
        self._stored, self._least = int(saved["stored"]), float(saved["least"])
        self.curve = [(int(done), reward) for done, reward in saved["curve"].tolist()]


@contextmanager
def _for_small_networks() -> Iterator[None]:
    """Threads only slow networks this small, and would make the result depend on their number."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Adam's moments of a dead unit decay to denormals, which halve the speed.
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)

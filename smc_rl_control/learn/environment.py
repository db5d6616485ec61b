"""One attitude axis as a Gymnasium environment. The action is Φ in u_sw = −c Φ; all else is the graph that flies."""

from typing import Any, ClassVar

import casadi as ca
import gymnasium
import numpy as np
from numpy.typing import NDArray

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control.axis import AxisGains
from smc_rl_control.control.laws import Law, Signals, ddpg
from smc_rl_control.control.model import SampledPlant
from smc_rl_control.control.tree import Value, pack
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError
from smc_rl_control.learn.progress import training_block
from smc_rl_control.sim.attitude_scenario import AttitudeScenario, Stimulus
from smc_rl_control.sim.fitted import LoopState, close_loop, loop_at_rest, plant_template

REWARD_WEIGHTS = (50.0, 5.0)
"""λ on the angle error (1/rad) and on the rate error (s/rad). The paper gives no values."""
OBSERVATION_BOUND = 1000.0

Observation = NDArray[np.float32]


class _Agent(Law):
    """Applies the agent's action, and leaves what the actor sees in its memory."""

    memory_size: ClassVar[int] = ddpg.INPUTS

    action: float = 0.0
    gain: float

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        return -self.gain * self.action, ddpg.observe(signals)


class AttitudeEnv(gymnasium.Env[Observation, Observation]):
    """The reward is the paper's −λ1 |μ − μm| − λ2 |ω − ωm|. An episode terminates only if it diverges.

    The first four items of an observation are the actor's inputs. The others are for a critic: the true errors, the
    disturbance, and the commands still under way, without which a delayed plant is no Markov process.
    """

    def __init__(
        self,
        design: Design,
        scenario: AttitudeScenario,
        axis: str = "roll",
        reward_weights: tuple[float, float] = REWARD_WEIGHTS,
    ) -> None:
        own = design.axes[axis]
        if not hasattr(own.parameters, "gain"):
            raise InputError(f"the environment scales actions by the gain c, and the law '{design.law}' has none")
        self._draw = lambda seed: scenario.draw(own.model, design.period, axis, training_block(seed, 1, 1))
        self._reward_weights, self._divergence = reward_weights, scenario.divergence
        gains = design.gains(axis)._replace(law=_Agent(gain=own.parameters.gain))
        taps = scenario.taps(own.model, design.period)
        self._rest = pack(loop_at_rest(gains, taps))
        templates = loop_at_rest(gains, taps), Stimulus(), plant_template(taps), gains
        self._act = Tick(self._transition, *templates, Stimulus())
        self._look = Tick(self._observe, *templates)
        self._stimuli = np.zeros((0, 0))
        self._tick = 0
        size = self._look.results[0].size
        self.observation_space = gymnasium.spaces.Box(-OBSERVATION_BOUND, OBSERVATION_BOUND, (size,), np.float32)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (1,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        episode = self._draw(int(self.np_random.integers(2**62)))
        self._stimuli, self._tick = episode.stimuli[0], 0
        self._act.arguments[0][:], self._act.arguments[2][:] = self._rest, episode.plants[0]
        return self._look(self._rest, self._stimuli[0], episode.plants[0])[0].astype(np.float32), {}

    def step(self, action: Observation) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        state, stimulus, _, gains, following = self._act.arguments
        stimulus[:] = self._stimuli[self._tick]
        self._tick += 1
        last = self._tick == len(self._stimuli)
        following[:] = stimulus if last else self._stimuli[self._tick]
        gains[0] = min(max(action[0], -1.0), 1.0)
        self._act.run()
        state[:], observation, (reward, error), (command,) = self._act.results
        diverged = not abs(error) <= self._divergence
        return observation.astype(np.float32), float(reward), diverged, last, {"command": command, "error": error}

    def _transition(
        self, state: LoopState, stimulus: Stimulus, plant: SampledPlant, gains: AxisGains, following: Stimulus
    ) -> tuple[Value, ...]:
        state, output = close_loop(state, stimulus, plant, gains)
        return state, *self._observe(state, following, plant, gains), output.controller.command

    def _observe(
        self, state: LoopState, stimulus: Stimulus, plant: SampledPlant, gains: AxisGains
    ) -> tuple[Value, Value]:
        """The observation, and the reward with the angle error. Nothing that is read here depends on the action."""
        peeked, output = close_loop(state, stimulus, plant, gains)
        reference, gain = output.controller.reference, gains.law.gain  # type: ignore[attr-defined]
        rate_error = output.rate - reference.rate
        observation = ca.vertcat(
            peeked.controller.memory,
            output.error / ddpg.ANGLE_ERROR_SCALE,
            rate_error / ddpg.RATE_ERROR_SCALE,
            (state.plant.motion[0] - reference.acceleration) * gains.period / ddpg.RATE_ERROR_SCALE,
            stimulus.disturbance / gain,
            (state.plant.pending - reference.rate / gains.plant_gain) / gain,
        )
        reward = -ca.dot(ca.DM(self._reward_weights), ca.fabs(ca.vertcat(output.error, rate_error)))
        return ca.fmin(ca.fmax(observation, -OBSERVATION_BOUND), OBSERVATION_BOUND), ca.vertcat(reward, output.error)

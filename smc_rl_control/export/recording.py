"""Inputs and double-precision results, which the self-test replays on the target."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import attitude
from smc_rl_control.control.attitude import AttitudeInput
from smc_rl_control.control.frames import body_rates, quaternion_of
from smc_rl_control.control.tree import Array, pack, unpack
from smc_rl_control.design import Design
from smc_rl_control.errors import RefusalError

TICKS = 48
TOLERANCE = 1e-4
"""In the unit of each result: rad/s for the attitude controller."""
SEEDS = 20
ROUNDING = 2.0**-23


class Recording(NamedTuple):
    """The block starts from the first input, and `results[k]` answers input k + 1."""

    inputs: list[Any]
    results: Array


class Block:
    """A block's `start` and `step` in double precision. Its results are the first `size` numbers of its output."""

    def __init__(
        self, start: Callable[[Any, Any], Any], step: Callable[..., Any], rest: Any, inputs: Any, gains: Any, size: int
    ) -> None:
        self.template, self._size = inputs, size
        self._start = Tick(lambda *arguments: (start(*arguments),), inputs, gains)
        self._tick = Tick(step, rest, inputs, gains)

    def reset(self, inputs: Array) -> None:
        self._tick.arguments[0][:] = self._start(inputs)[0]

    def step(self, inputs: Array) -> Array:
        self._tick.arguments[1][:] = inputs
        self._tick.run()
        self._tick.arguments[0][:] = self._tick.results[0]
        return self._tick.results[1][: self._size].copy()

    def replay(self, inputs: Array) -> Array:
        self.reset(inputs[0])
        return np.array([self.step(row) for row in inputs[1:]])


def record(block: Block, stimulate: Callable[[np.random.Generator], Array]) -> Recording:
    """A recording that rounding cannot upset. One that passes within rounding of a switch is drawn again."""
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        inputs = stimulate(random).astype(np.float32).astype(float)
        results = block.replay(inputs)
        shaken = [block.replay(inputs * (1 + ROUNDING * random.uniform(-1, 1, inputs.shape))) for _ in range(8)]
        if np.abs(np.array(shaken) - results).max() < TOLERANCE / 2:
            return Recording([unpack(block.template, row) for row in inputs], results)
    raise RefusalError(
        f"rounding its inputs to float moves this design's commands by more than {TOLERANCE / 2:g}, or they are not "
        "finite, so it cannot run in single precision; lower its gains"
    )


def attitude_block(design: Design) -> Block:
    gains = design.attitude_gains()
    return Block(
        lambda inputs, each: attitude.start(inputs.quaternion, inputs.body_rates, each),
        attitude.step,
        attitude.rest(gains),
        AttitudeInput(),
        gains,
        3,
    )


def fly_attitude(design: Design, block: Block, random: np.random.Generator, ticks: int = TICKS) -> Array:
    """The inputs of a noisy closed-loop flight on the design's model: steps in all axes, with yaw passing ±π."""
    plants = [axis.model.sampled(design.period, design.taps) for axis in design.axes.values()]
    motion = np.array([[0.0, 0.2, 0.1], [0.0, -0.1, -0.2], [0.0, 0.3, 3.1]])
    commands = np.zeros((3, design.taps))
    sense = Tick(lambda angles, rates: (q := quaternion_of(angles), body_rates(q, rates)), np.zeros(3), np.zeros(3))
    rows = []
    for tick in range(ticks + 1):
        if tick % (TICKS // 2) == 0:
            target = random.uniform(-0.4, 0.4, 3) + np.array([0.0, 0.0, -2.7])
        quaternion, rates = sense(motion[:, 2] + random.normal(0, 0.002, 3), motion[:, 1] + random.normal(0, 0.01, 3))
        rows.append(pack(AttitudeInput(target, quaternion, rates, random.normal(0, 0.01, 3))))
        if tick == 0:
            block.reset(rows[0])
        else:
            # Tilted, the axes' own commands differ from the body's; at these angles that is a mild disturbance.
            commands = np.column_stack([block.step(rows[-1]), commands[:, :-1]])
        motion = np.array(
            [each.transition @ x + each.input @ u for each, x, u in zip(plants, motion, commands, strict=True)]
        )
    return np.array(rows)


def record_attitude(design: Design) -> Recording:
    block = attitude_block(design)
    return record(block, lambda random: fly_attitude(design, block, random))

"""Inputs and double-precision results, which the self-test replays on the target."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import attitude, position
from smc_rl_control.control.attitude import AttitudeInput
from smc_rl_control.control.frames import body_rates, quaternion_of
from smc_rl_control.control.motion import Motion
from smc_rl_control.control.position import PositionGains, PositionInput, Setpoint
from smc_rl_control.control.tree import Array, pack, unpack
from smc_rl_control.design import Design
from smc_rl_control.errors import RefusalError

TICKS = 48
TOLERANCE = 1e-4
"""In the unit of each result: rad/s for the attitude controller, rad and m/s² for the position loop."""
SEEDS = 30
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

    def replay(self, inputs: Array, rounding: np.random.Generator | None = None) -> Array:
        """With `rounding`, the inputs and the state are shaken at every tick by a little more than a float would."""
        self.reset(inputs[0])
        state, results = self._tick.arguments[0], []
        for row in inputs[1:].copy():
            if rounding:
                row *= 1 + ROUNDING * rounding.uniform(-1, 1, row.size)
                state *= 1 + ROUNDING * rounding.uniform(-1, 1, state.size)
            results.append(self.step(row))
        return np.array(results)


def record(block: Block, stimulate: Callable[[np.random.Generator], Array]) -> Recording:
    """A recording that rounding cannot upset. One that passes within rounding of a switch is drawn again."""
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        inputs = stimulate(random).astype(np.float32).astype(float)
        results = block.replay(inputs)
        shaken = [block.replay(inputs, random) for _ in range(8)]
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


def fly_attitude(design: Design, block: Block, random: np.random.Generator) -> Array:
    """The inputs of a noisy closed-loop flight on the design's model, with steps in all axes."""
    plants = [axis.model.sampled(design.period, design.taps) for axis in design.axes.values()]
    # Yaw passes ±π where that is not too much to ask: there, a float is ten times coarser.
    heading = 3.1 if random.random() < 0.7 else 0.0
    motion = np.array([[0.0, 0.2, 0.1], [0.0, -0.1, -0.2], [0.0, 0.3, heading]])
    commands = np.zeros((3, design.taps))
    sense = Tick(lambda angles, rates: (q := quaternion_of(angles), body_rates(q, rates)), np.zeros(3), np.zeros(3))
    rows = []
    for tick in range(TICKS + 1):
        if tick % (TICKS // 2) == 0:
            target = random.uniform(-0.3, 0.3, 3) + np.array([0.0, 0.0, -heading])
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


def record_position(gains: PositionGains) -> Recording:
    """A climbing turn that the vehicle follows loosely. The results are the targets and the thrust."""
    block = Block(
        lambda inputs, each: position.start(inputs.motion, each),
        position.step,
        position.rest(),
        PositionInput(),
        gains,
        4,
    )

    def stimulate(random: np.random.Generator) -> Array:
        offset, sway = random.normal(0, 0.1, (2, 3))
        rows = []
        for time in np.arange(TICKS + 1) * gains.period:
            circle = [np.array([np.cos(time + k * np.pi / 2), np.sin(time + k * np.pi / 2), 0]) for k in range(4)]
            setpoint = Setpoint(circle[0] + [0, 0, 1 + 0.2 * time], circle[1] + [0, 0, 0.2], circle[2], circle[3], 0.5)
            motion = Motion(
                setpoint.position + offset + sway * np.sin(4 * time),
                setpoint.velocity + 4 * sway * np.cos(4 * time) + random.normal(0, 0.01, 3),
                quaternion_of(np.array([0, 0, 0.5]) + random.normal(0, 0.05, 3)).full().ravel(),
                random.normal(0, 0.1, 3),
            )
            rows.append(pack(PositionInput(setpoint, motion)))
        return np.array(rows)

    return record(block, stimulate)

"""Training of a differentiable law by gradients through whole simulated episodes.

Each update sees the scenario itself, and harder ones around it, so that the law does not learn the scenario's
shapes. Adam lowers the error; a Lagrange multiplier holds the scenario's chatter at its budget.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smc_rl_control.analysis.uncertainty import FIELD_SPREAD, covering
from smc_rl_control.codegen.batch import GradientBatch
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Array, pack, trace, unpack
from smc_rl_control.design import AxisDesign, Design
from smc_rl_control.learn.progress import Monitor, training_block
from smc_rl_control.learn.search import BUDGET_SHARE, budgeted_cost
from smc_rl_control.sim.attitude_scenario import AttitudeScenario, Disturbance, Episodes, Stimulus, Target, pack_plants
from smc_rl_control.sim.fitted import Totals, close_loop, loop_at_rest, plant_template
from smc_rl_control.sim.rollout import AxisRollout

LEARNING_RATE = 0.025
CORNER_STREAM = 20
VALIDATE_EVERY = 100
VALIDATION_TICKS = 4096 * 300


class Lesson(NamedTuple):
    scenario: AttitudeScenario
    episodes: int
    weight: float
    at_corners: bool = False
    """Its plants are the extremes of their ranges, which uniform draws seldom come near."""


def curriculum(scenario: AttitudeScenario, model: RateModel, period: float) -> list[Lesson]:
    """The scenario, then rougher conditions, a target that never rests, worse plants, and faster disturbances."""
    box = covering(model, period, scenario.plant, FIELD_SPREAD)

    def widen(span: tuple[float, float], factor: float) -> tuple[float, float]:
        return max(span[0] / factor, 0.01), min(span[1] * factor, 100.0)

    wider = box.replace(
        frequency_scale=widen(box.frequency_scale, 1.15),
        damping_scale=widen(box.damping_scale, 1.25),
        gain_scale=widen(box.gain_scale, 1.12),
        extra_delay=(box.extra_delay[0] - period / 2, box.extra_delay[1] + period / 2),
    )
    # Plants that are livelier, stronger and later than any in the box keep the margins wide.
    beyond = box.replace(
        damping_scale=(widen(box.damping_scale, 1.65)[0], box.damping_scale[0]),
        gain_scale=(box.gain_scale[1], widen(box.gain_scale, 1.3)[1]),
        extra_delay=(box.extra_delay[0], box.extra_delay[1] + max(period, 0.02)),
    )
    size = 1 / model.gain
    rough = Disturbance(
        bias=(-0.15 * size, 0.15 * size), amplitude=(0, 0.1 * size), frequency=(0.3, 16), jump=(-0.2 * size, 0.2 * size)
    )
    buffeting = Disturbance(amplitude=(0.1 * size, 0.2 * size), frequency=(3, 11))
    swaying = Target(angle=(-0.1, 0.1), interval=0.7, sway=(-0.4, 0.4), sway_frequency=(0.3, 6))
    # An identified model stands for a real aircraft, where wider margins are worth a few percent of error.
    corners = [Lesson(scenario.replace(plant=wider), 8, 0.05, at_corners=True)] if model.intervals else []
    return [
        Lesson(scenario, 24, 1.0),
        Lesson(
            scenario.replace(plant=wider, disturbance=rough, target=Target(angle=(-0.6, 0.6), interval=2.7)), 8, 0.2
        ),
        Lesson(scenario.replace(plant=wider, disturbance=rough, target=swaying), 8, 0.2),
        Lesson(scenario.replace(plant=beyond), 8, 0.15),
        Lesson(scenario.replace(disturbance=buffeting), 8, 0.22),
        *corners,
    ]


def descend(design: Design, scenario: AttitudeScenario, axis: str, seed: int, updates: int, monitor: Monitor) -> None:
    """Train one axis's law. The monitor gets the best weights so far, judged on episodes that the updates never see."""
    first = design.axes[axis]
    judge = AxisRollout(design, scenario, axis)
    held_out = judge.draw(training_block(seed, 0, VALIDATION_TICKS // judge.ticks))
    best, least = first, math.inf
    for done, parameters in enumerate(_adam(design, scenario, axis, seed, updates)):
        if done % VALIDATE_EVERY == 0 or done == updates:
            tried = _with_parameters(first, parameters)
            scores = judge.score(held_out, judge.gains._replace(law=tried.parameters))
            cost = budgeted_cost(scores, scenario.chatter_budget)
            if cost < least:
                best, least = tried, cost
            monitor(best, done, math.sqrt(scores.squared_error.mean()))


def _adam(design: Design, scenario: AttitudeScenario, axis: str, seed: int, updates: int) -> Iterator[Array]:
    """The law's packed parameters, at the start and after each update."""
    model, period, gains = design.axes[axis].model, design.period, design.gains(axis)
    lessons = curriculum(scenario, model, period)
    taps = max(lesson.scenario.taps(model, period) for lesson in lessons)
    rest, shared = loop_at_rest(gains, taps), pack(gains)
    parameters = shared[: pack(gains.law).size]
    batch = GradientBatch(trace(close_loop, rest, Stimulus(), plant_template(taps), gains), parameters.size)
    state = pack(rest)
    supplies = [_supply(lesson, design, axis, seed, index, taps) for index, lesson in enumerate(lessons)]
    mean, square = np.zeros_like(parameters), np.zeros_like(parameters)
    allowed = BUDGET_SHARE * scenario.chatter_budget * lessons[0].scenario.duration
    # Each lesson's error and chatter count relative to their running means, which makes the loss their logarithm.
    typical = [Totals(math.nan, math.nan)] * len(lessons)
    price = 0.3

    yield parameters
    for update in range(1, updates + 1):
        gradient = np.zeros_like(parameters)
        for index, lesson in enumerate(lessons):
            plants, stimuli = next(supplies[index])
            if update == 1:
                typical[index] = _mean_totals(batch.run(state, stimuli, plants, shared)[0])
            weights = np.zeros_like(state)
            weights[:2] = 1 / typical[index].squared_error, price / typical[index].variation
            last, gradients = batch.differentiate(state, stimuli, plants, shared, weights)
            # At the corners, the few episodes near instability are the lesson, so they count by their loss.
            losses = last[:, :2] @ weights[:2] / (1 + price) if lesson.at_corners else np.ones(len(last))
            gradient += lesson.weight * _robust_mean(gradients, losses)
            seen = _mean_totals(last)
            typical[index] = Totals(*(old * (new / old) ** 0.05 for old, new in zip(typical[index], seen, strict=True)))
            if index == 0:
                price = np.clip(price * math.exp(0.05 * np.clip(seen.variation / allowed - 1, -0.3, 0.3)), 0.05, 20)
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        rate = LEARNING_RATE * min(1, update / 50) * (0.01 + 0.99 * math.cos(math.pi / 2 * update / updates) ** 2)
        parameters -= rate * mean / (1 - 0.9**update) / (np.sqrt(square / (1 - 0.99**update)) + 1e-8)
        yield parameters


def _supply(lesson: Lesson, design: Design, axis: str, seed: int, index: int, taps: int) -> Iterator[Episodes]:
    """New episodes for each update, drawn for many updates at once."""
    model = design.axes[axis].model
    for number in itertools.count(1):
        block = training_block(seed, 100 * number + index, 16 * lesson.episodes)
        plants, stimuli = lesson.scenario.draw(model, design.period, axis, block)
        if lesson.at_corners:
            ends = block.stream(CORNER_STREAM).integers(0, 2, (5, block.size)) * (1 - 1e-9)
            plants = pack_plants(lesson.scenario.plant.plants(model, design.period, ends))
        plants = np.pad(plants, [(0, 0), (0, pack(plant_template(taps)).size - plants.shape[1])])
        yield from map(Episodes, np.split(plants, 16), np.split(stimuli, 16))


def _mean_totals(last_states: Array) -> Totals:
    return Totals(*(np.mean(total) + 1e-12 for total in unpack(Totals(), last_states)))


def _robust_mean(gradients: Array, losses: Array) -> Array:
    """An unstable episode's gradient is huge, or overflows; per unit of loss, none may pass five ordinary ones."""
    gradients = np.clip(np.nan_to_num(gradients), -1e100, 1e100)
    sizes = np.linalg.norm(gradients, axis=1) / (losses + 1e-12) + 1e-30
    return (gradients * np.minimum(1, 5 * np.median(sizes) / sizes)[:, None]).mean(axis=0) / max(losses.mean(), 1.0)


def _with_parameters(axis: AxisDesign, parameters: Array) -> AxisDesign:
    law = unpack(axis.parameters, parameters.round(6))
    return axis.replace(parameters=type(law)(**{name: value.tolist() for name, value in law}))

"""Tuning of a classical law: its parameters, its surface and its filter, all by one search."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from smc_rl_control.control.laws.base import SearchRange
from smc_rl_control.control.surface import Surface
from smc_rl_control.control.tree import Array
from smc_rl_control.design import AxisDesign, Design
from smc_rl_control.errors import InputError
from smc_rl_control.learn.progress import Monitor, training_block
from smc_rl_control.learn.search import FAILED, POPULATION, budgeted_cost, minimise
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.rollout import AxisRollout


class Round(NamedTuple):
    share: float
    """Of the evaluations."""
    ticks: int
    """Every candidate flies the same episodes, of about this many ticks in all."""
    spread: float
    price: float


# First on few episodes, with chatter cheap enough that the ridge along the budget is easy to follow. Then on enough
# episodes that the budget holds on unseen ones.
ROUNDS = Round(0.92, 256 * 300, 0.15, 2.0), Round(0.08, 2048 * 300, 0.01, 10.0)


def search_space(axis: AxisDesign) -> dict[tuple[str, str], SearchRange]:
    """The range of each searched (section, key). The filter's rate noise is fixed, since only ratios set its gain."""
    space = {
        ("parameters", name): note
        for name, field in type(axis.parameters).model_fields.items()
        for note in field.metadata
        if isinstance(note, SearchRange)
    }
    for name, weight in Surface.initial(axis.model):
        space["surface", name] = SearchRange(max(weight * 1e-3, 1e-12), min(weight * 1e4, 1e9))
    space["filter", "input_noise"] = SearchRange(1e-3, 3.0)
    space["filter", "drift"] = SearchRange(1e-3, 10.0)
    space["filter", "angle_noise"] = SearchRange(1e-4, 0.3)
    return space


def tune(design: Design, scenario: AttitudeScenario, axis: str, seed: int, evaluations: int, monitor: Monitor) -> None:
    """Search for the least error within the scenario's chatter budget. The monitor gets the best axis so far."""
    first, rollout = design.axes[axis], AxisRollout(design, scenario, axis)
    space = search_space(first)
    generations = itertools.count(1)

    def candidate(values: Array) -> AxisDesign:
        sections = {name: getattr(first, name) for name, _ in space}
        for (name, key), value in zip(space, values, strict=True):
            sections[name] = sections[name].model_copy(update={key: float(f"{value:.6g}")})
        return first.model_copy(update=sections)

    def search(plan: Round, start: Array) -> Array:
        episodes = rollout.draw(training_block(seed, 0, max(16, plan.ticks // rollout.ticks)))

        def cost(values: Array) -> float:
            tried = candidate(values)
            try:
                estimator, surface = tried.riccati_gains(rollout.gains.estimator.plant, design.reference, design.period)
            except InputError:
                return FAILED + 1
            gains = rollout.gains._replace(law=tried.parameters, estimator=estimator, surface=surface)
            return budgeted_cost(rollout.score(episodes, gains), scenario.chatter_budget, plan.price)

        def report(values: Array, least: float) -> None:
            monitor(candidate(values), next(generations) * POPULATION, math.exp(least) if least < FAILED else math.inf)

        share = math.ceil(plan.share * evaluations)
        return minimise(cost, start, low, high, evaluations=share, seed=seed, spread=plan.spread, on_generation=report)

    low, high = np.array([(span.low, span.high) for span in space.values()]).T
    best = np.clip([getattr(getattr(first, name), key) for name, key in space], low, high)
    for plan in ROUNDS:
        best = search(plan, best)

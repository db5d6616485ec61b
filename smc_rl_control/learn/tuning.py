"""Tuning of a classical law: its parameters, its surface and its filter, all by one search."""

from collections.abc import Callable

import numpy as np

from smc_rl_control.control.laws.base import SearchRange
from smc_rl_control.control.surface import Surface
from smc_rl_control.control.tree import Array
from smc_rl_control.design import AxisDesign, Design
from smc_rl_control.errors import InputError
from smc_rl_control.learn.search import FAILED, budgeted_cost, minimise
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.rollout import AxisRollout

EVALUATIONS = 4000
EPISODES = 512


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


def tune(
    design: Design,
    scenario: AttitudeScenario,
    axis: str,
    block: Block,
    evaluations: int = EVALUATIONS,
    on_generation: Callable[[AxisDesign, float], None] | None = None,
) -> AxisDesign:
    """The axis with the least error within the scenario's chatter budget, on one block of episodes."""
    first, rollout = design.axes[axis], AxisRollout(design, scenario, axis)
    space, episodes = search_space(first), rollout.draw(block)

    def candidate(values: Array) -> AxisDesign:
        sections = {name: getattr(first, name) for name, _ in space}
        for (name, key), value in zip(space, values, strict=True):
            sections[name] = sections[name].model_copy(update={key: float(f"{value:.6g}")})
        return first.model_copy(update=sections)

    def cost(values: Array) -> float:
        tried = candidate(values)
        try:
            estimator, surface = tried.riccati_gains(rollout.gains.estimator.plant, design.reference, design.period)
        except InputError:
            return FAILED + 1
        gains = rollout.gains._replace(law=tried.parameters, estimator=estimator, surface=surface)
        return budgeted_cost(rollout.score(episodes, gains), scenario.chatter_budget)

    low, high = np.array([(span.low, span.high) for span in space.values()]).T
    start = np.clip([getattr(getattr(first, name), key) for name, key in space], low, high)
    report = (lambda values, least: on_generation(candidate(values), least)) if on_generation else None
    return candidate(minimise(cost, start, low, high, evaluations=evaluations, seed=block.seed, on_generation=report))

"""Derivative-free search (CMA-ES) over positive parameters, for the least error within a chatter budget."""

import math
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from smc_rl_control.codegen.threads import map_in_order
from smc_rl_control.control.tree import Array
from smc_rl_control.sim.figures import Scores

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # It warns about its own optional plotting.
    import cma

POPULATION = 20
BUDGET_SHARE = 0.97
"""Training aims this far inside the budget, so that episodes it never saw keep to it too."""
FAILED = 1000.0
"""The least cost of a candidate that diverges or cannot be built."""


def budgeted_cost(scores: Scores, budget: float, price: float = 10.0) -> float:
    """log(RMS error), with a steep price on chatter past the budget."""
    lost = ~np.isfinite(scores.squared_error + scores.chatter + scores.peak_error)
    if lost.any():
        return FAILED + float(lost.mean())
    overspent = math.log(max(scores.chatter.mean() / (BUDGET_SHARE * budget), 1.0))
    return 0.5 * math.log(scores.squared_error.mean() + 1e-18) + price * overspent


def minimise(
    cost: Callable[[Array], float],
    start: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    *,
    evaluations: int,
    seed: int,
    spread: float = 0.12,
    threads: int | None = None,
    on_generation: Callable[[Array, float], None] | None = None,
) -> Array:
    """The best parameters found between `low` and `high`, on a logarithmic scale, and never worse than `start`.

    `cost` is called from several threads. `on_generation` gets the best parameters and cost so far. A search that
    converges early starts again from elsewhere, so every caller spends the same number of evaluations. `spread` is
    the first step, as a share of each range.
    """
    low, span = np.log(low), np.log(high) - np.log(low)
    random = np.random.default_rng(seed)
    options = {
        "bounds": [0, 1],
        "popsize": POPULATION,
        "tolfun": 1e-3,
        "randn": lambda *shape: random.standard_normal(shape),
        "seed": math.nan,
        "verbose": -9,
    }

    def strategy(centre: Array, step: float) -> cma.CMAEvolutionStrategy:
        return cma.CMAEvolutionStrategy(np.clip((np.log(centre) - low) / span, 0.01, 0.99), step, options)

    best = np.asarray(start, float)
    least = cost(best)
    search = strategy(best, spread)
    for _ in range(math.ceil(evaluations / POPULATION)):
        if search.stop():
            search = strategy(np.asarray(start, float), 2.5 * spread)
        points = search.ask()
        candidates = np.exp(low + span * np.array(points))
        costs = list(map_in_order(cost, candidates, threads))
        search.tell(points, costs)
        if min(costs) < least:
            best, least = candidates[np.argmin(costs)], min(costs)
        if on_generation:
            on_generation(best, least)
    return best

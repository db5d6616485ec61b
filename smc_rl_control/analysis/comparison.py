"""Designs side by side on the same episodes, with intervals over seeds."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import LogFormatter
from scipy.special import stdtrit

from smc_rl_control.analysis.page import Page, thinned
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.flight_rollout import FlightRollout
from smc_rl_control.sim.flight_scenario import AttitudeFlight, PositionScenario
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import Scenario


class Interval(NamedTuple):
    """A mean over seeds, and half the width of its 95 % confidence interval."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: list[float]) -> "Interval":
        if not np.isfinite(values).all():
            return cls(math.inf, math.inf)
        error = np.std(values, ddof=1) / math.sqrt(len(values))
        return cls(float(np.mean(values)), float(stdtrit(len(values) - 1, 0.975) * error))


class Standing(NamedTuple):
    rms_error: Interval
    chatter: Interval
    diverged: int


@dataclass(frozen=True)
class Comparison:
    designs: dict[str, Design]
    scenario: Scenario
    axis: str
    episodes: int
    seeds: range
    standings: dict[str, Standing]

    @property
    def labels(self) -> tuple[str, str]:
        """Of the error, which tables give in thousandths, and of the chatter."""
        of_position = isinstance(self.scenario, PositionScenario)
        return ("RMS error, mm", "chatter, m/s³") if of_position else ("RMS error, mrad", "chatter, rad/s²")

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header, and a row for each design, the best first."""

        def cells(standing: Standing) -> list[str]:
            (error, error_margin), (chatter, chatter_margin), diverged = standing
            if diverged:
                return [f"{diverged} diverged", "–"]
            return [f"{1000 * error:.2f} ± {1000 * error_margin:.2f}", f"{chatter:.3f} ± {chatter_margin:.3f}"]

        ranked = sorted(self.standings.items(), key=lambda item: item[1].rms_error.mean)
        return ["design", *self.labels], [[name, *cells(standing)] for name, standing in ranked]


def compare(
    designs: dict[str, Design], scenario: Scenario, *, axis: str = "roll", episodes: int = 200, seeds: range = range(10)
) -> Comparison:
    """Fly every design on the same `episodes` for each seed."""
    if len(seeds) < 2:
        raise InputError("an interval needs at least 2 seeds")
    standings = {}
    for name, design in designs.items():
        rollout = _rollout(design, scenario, axis)
        runs = [rollout.figures(episodes, seed) for seed in seeds]
        errors, chatters = [run.rms_error for run in runs], [run.chatter for run in runs]
        standings[name] = Standing(Interval.of(errors), Interval.of(chatters), sum(run.diverged for run in runs))
    return Comparison(designs, scenario, axis, episodes, seeds, standings)


def add_comparison(page: Page, comparison: Comparison) -> None:
    """The table, error against chatter, and one episode of each design."""
    count = f"{len(comparison.seeds)} seeds of {comparison.episodes} episodes"
    page.table(*comparison.table(), f"Means over {count}, with 95 % intervals. Training never sees these episodes.")
    with page.figure(
        "Error against chatter, with 95 % intervals. The dashed line is the chatter budget.", 3.8
    ) as figure:
        plot = figure.subplots()
        for index, (name, (error, chatter, diverged)) in enumerate(comparison.standings.items()):
            if not diverged:
                point = chatter.mean, 1000 * error.mean, 1000 * error.margin, chatter.margin
                plot.errorbar(*point, fmt="o", color=f"C{index}", markersize=4, capsize=2, label=name)
        scenario = comparison.scenario
        budget = (scenario.attitude if isinstance(scenario, AttitudeFlight) else scenario).chatter_budget
        plot.axvline(budget, color="grey", linestyle="--", label="budget")
        plot.set(ylabel=comparison.labels[0], xlabel=comparison.labels[1], yscale="log", xmargin=0.1)
        plot.yaxis.set_major_formatter("{x:g}")
        plot.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
        figure.legend(loc="outside right upper")
    if isinstance(comparison.scenario, AttitudeScenario):
        _add_episode(page, comparison, comparison.scenario)


def _rollout(design: Design, scenario: Scenario, axis: str) -> AxisRollout | FlightRollout:
    if isinstance(scenario, AttitudeScenario):
        return AxisRollout(design, scenario, axis)
    return FlightRollout(design, scenario, axis)


def _add_episode(page: Page, comparison: Comparison, scenario: AttitudeScenario) -> None:
    height = 0.6 + 0.95 * len(comparison.designs)
    with page.figure("The first episode. Left: the error, mrad. Right: the rate command, rad/s.", height) as figure:
        rows = figure.subplots(len(comparison.designs), 2, sharex=True, squeeze=False)
        for index, ((error, command), (name, design)) in enumerate(zip(rows, comparison.designs.items(), strict=True)):
            rollout = AxisRollout(design, scenario, comparison.axis)
            flown = rollout.record(rollout.draw(Block(comparison.seeds[0], 0, 1)))
            time = np.arange(rollout.ticks) * design.period
            error.plot(*thinned(time, 1000 * flown.error[0]), f"C{index}")
            command.plot(*thinned(time, flown.controller.command[0]), f"C{index}")
            error.set_ylabel(name, rotation=0, horizontalalignment="right")
        for plot in rows[-1]:
            plot.set_xlabel("time, s")

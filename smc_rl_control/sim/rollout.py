"""Many closed-loop episodes of one attitude axis."""

import numpy as np

from smc_rl_control.codegen.batch import LANES, Batch
from smc_rl_control.codegen.threads import map_in_order
from smc_rl_control.control.axis import AxisGains
from smc_rl_control.control.tree import pack, trace, unpack
from smc_rl_control.design import Design
from smc_rl_control.sim.attitude_scenario import AttitudeScenario, Episodes, Stimulus
from smc_rl_control.sim.draws import Block, blocks
from smc_rl_control.sim.figures import Figures, Scores, summarise
from smc_rl_control.sim.fitted import LoopOutput, Totals, close_loop, loop_at_rest, plant_template

BLOCK_TICKS = 160_000
"""Smaller blocks spend their time waiting for the GIL, and larger ones leave the processor's cache."""


class AxisRollout:
    """The compiled loop of a design's axis in a scenario. It runs any gains of the same law without compiling again."""

    def __init__(self, design: Design, scenario: AttitudeScenario, axis: str = "roll") -> None:
        self.scenario, self.axis, self.period = scenario, axis, design.period
        self.model, self.gains = design.axes[axis].model, design.gains(axis)
        self.ticks = scenario.ticks(design.period)
        taps = scenario.taps(self.model, design.period)
        self.templates = loop_at_rest(self.gains, taps), Stimulus(), plant_template(taps), self.gains
        self._rest, self._packed_gains = pack(self.templates[0]), pack(self.gains)
        self._batch = Batch(trace(close_loop, *self.templates))

    def draw(self, block: Block) -> Episodes:
        return self.scenario.draw(self.model, self.period, self.axis, block)

    def score(self, episodes: Episodes, gains: AxisGains | None = None) -> Scores:
        shared = self._packed_gains if gains is None else pack(gains)
        last, _ = self._batch.run(self._rest, episodes.stimuli, episodes.plants, shared)
        totals = unpack(Totals(), last)
        held = (totals.peak_error <= self.scenario.divergence) & np.isfinite(totals.effort)
        return Scores(
            totals.squared_error / self.ticks,
            totals.variation / (self.ticks * self.period),
            np.where(held, totals.peak_error, np.inf),
        )

    def record(self, episodes: Episodes) -> LoopOutput:
        """Every signal, each as [episode, tick]."""
        _, outputs = self._batch.run(self._rest, episodes.stimuli, episodes.plants, self._packed_gains, record=True)
        return unpack(LoopOutput(), outputs)

    def figures(self, episodes: int, seed: int = 0, threads: int | None = None) -> Figures:
        size = LANES * max(1, BLOCK_TICKS // self.ticks // LANES)
        scores = map_in_order(lambda block: self.score(self.draw(block)), blocks(episodes, size, seed), threads)
        return summarise(scores, self.ticks)

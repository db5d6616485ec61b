"""Many closed-loop episodes of the whole vehicle."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from smc_rl_control.codegen.batch import LANES
from smc_rl_control.codegen.multirate import MultirateBatch
from smc_rl_control.codegen.threads import map_in_order
from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import attitude, position
from smc_rl_control.control.backstepping import BacksteppingGains, backstepping_gains
from smc_rl_control.control.model import axis_index
from smc_rl_control.control.position import PositionGains
from smc_rl_control.control.rate_loop import rate_gains
from smc_rl_control.control.tree import Array, Value, pack, trace, unpack
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError
from smc_rl_control.sim import avionics, cascade
from smc_rl_control.sim.cascade import CascadeGains, CascadeState, FlightRecord, Totals
from smc_rl_control.sim.draws import Block, blocks
from smc_rl_control.sim.figures import Figures, Scores, summarise
from smc_rl_control.sim.flight_scenario import AttitudeFlight, Flights, FlightStimulus, PositionScenario
from smc_rl_control.sim.mission import starting_body
from smc_rl_control.sim.pilot import position_gains
from smc_rl_control.sim.plant import Hardware, Onboard
from smc_rl_control.sim.rigid_body import airframe
from smc_rl_control.sim.stand_in import for_design

BLOCK_STEPS = 4_000_000
"""The most steps that are drawn at once, about 300 MB, unless one episode alone has more."""


@dataclass(frozen=True)
class PositionFigures(Figures):
    """`rms_error` and `mean_error` are of the distance, in m. The others are for x, y and z, in m and m²."""

    mean_error: float
    rmse: tuple[float, ...]
    mse: tuple[float, ...]
    mae: tuple[float, ...]


class FlightRollout:
    """The compiled loop of a design in a scenario. It runs any position gains laid out alike without compiling again.

    `axis` is the one that an attitude flight scores. `six_axis` flies the position paper's controller, on board and
    so with no command delay, in place of the design's attitude loop and the vehicle's rate loop.
    """

    def __init__(
        self,
        design: Design,
        scenario: AttitudeFlight | PositionScenario,
        axis: str = "roll",
        *,
        six_axis: bool = False,
        gains: PositionGains | None = None,
    ) -> None:
        scenario = for_design(scenario, design)
        self.scenario, self.period = scenario, design.period
        self._column = 0 if isinstance(scenario, PositionScenario) else 1 + axis_index(axis)
        if six_axis and self._column:
            raise InputError("the six-axis controller flies position scenarios only, such as helix")
        self._setpoints, self._max_error = scenario.setpoints(self.period), scenario.max_error
        self.ticks, substeps = len(self._setpoints), scenario.substeps(self.period)
        self.steps = self.ticks * substeps
        vehicle, step, body = scenario.flown_vehicle, self.period / substeps, starting_body(scenario)
        if six_axis:
            vehicle = vehicle.replace(rate_loop=vehicle.rate_loop.replace(command_delay=0.0))
        steering = () if six_axis else design.attitude_gains()
        self._gains = CascadeGains(
            gains or position_gains(design),
            backstepping_gains(vehicle) if six_axis else steering,
            Hardware(airframe(vehicle), rate_gains(vehicle, step), step),
            avionics.delays(vehicle, self.period),
        )
        self._others = pack(self._gains[1:])
        self._state = CascadeState(
            Onboard(body), avionics.backlog(body.motion, self._gains.delays), position.rest(), attitude.rest(steering)
        )
        started: Value = Tick(lambda *given: (attitude.start(*given),), *body.motion[2:], steering)()[0]
        self._start = pack(self._state._replace(attitude=started))
        self._totals = unpack(self._state, np.arange(self._start.size)).totals.squared_error[0]
        self._graphs = (
            trace(cascade.control, self._state, FlightStimulus(), (), self._gains),
            trace(cascade.move, Onboard(), np.zeros(3), self._gains),
        )

    @cached_property
    def _single(self) -> MultirateBatch:
        return MultirateBatch(*self._graphs, lanes=1)

    @cached_property
    def _many(self) -> MultirateBatch:
        return MultirateBatch(*self._graphs)

    def draw(self, block: Block) -> Flights:
        return self.scenario.draw(self._setpoints, self.period, block)

    def score(self, flights: Flights, gains: PositionGains | None = None) -> Scores:
        return self._scores(self._totals_of(flights, gains))

    def record(self, flights: Flights, gains: PositionGains | None = None) -> FlightRecord:
        """Every signal, each as [episode, tick, …]."""
        return unpack(FlightRecord(), self._run(flights, gains, record=True)[1])

    def figures(self, episodes: int, seed: int = 0, threads: int | None = None) -> Figures:
        """`steps` counts those of the physics."""
        size = LANES if LANES * self.steps <= BLOCK_STEPS else 1
        self._batch(min(size, episodes))  # Compile before the clock starts, and in one thread.
        sums = np.zeros(7)

        def scores() -> Iterator[Scores]:
            jobs = blocks(episodes, size, seed)
            for totals in map_in_order(lambda block: self._totals_of(self.draw(block)), jobs, threads):
                sums[:] += np.column_stack([totals.distance, totals.axis_squared, totals.axis_absolute]).sum(axis=0)
                yield self._scores(totals)

        figures = summarise(scores(), self.steps)
        if self._column:
            return figures
        mean, *means = np.where(figures.diverged, math.inf, sums / (episodes * self.ticks)).tolist()
        mse, mae = tuple(means[:3]), tuple(means[3:])
        return PositionFigures(**asdict(figures), mean_error=mean, rmse=tuple(map(math.sqrt, mse)), mse=mse, mae=mae)

    def _batch(self, episodes: int) -> MultirateBatch:
        """One lane is faster for one episode, but is not worth a second compilation."""
        return self._many if episodes > 1 or "_many" in vars(self) else self._single

    def _run(self, flights: Flights, gains: PositionGains | None, record: bool = False) -> tuple[Array, Array]:
        gains = gains or self._gains.position
        if isinstance(self._gains.attitude, BacksteppingGains):
            gains = gains._replace(lag=np.array([self._gains.attitude.lag] * 2 + [0.0]))
        shared = np.concatenate([pack(gains), self._others])
        return self._batch(len(flights.stimuli)).run_nested(self._start, *flights, shared, record=record)

    def _totals_of(self, flights: Flights, gains: PositionGains | None = None) -> Totals:
        return unpack(Totals(), self._run(flights, gains)[0][:, self._totals :])

    def _scores(self, totals: Totals) -> Scores:
        squared, variation, peak = (each[:, self._column] for each in totals[:3])
        # One axis cannot be said to hold while another tumbles.
        worst = totals.peak_error[:, 1:].max(axis=1) if self._column else peak
        held = (worst <= self._max_error) & np.isfinite(totals.effort)
        return Scores(squared / self.ticks, variation / (self.ticks * self.period), np.where(held, peak, np.inf))

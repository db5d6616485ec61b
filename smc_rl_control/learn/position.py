"""Training the position loop. Every variant gets the same search, episodes, chatter budget and effort.

The paper does not say what its ANFIS is trained toward. Our teacher is the schedule

    K1* = K (1 + g L_o) xᵖ / (1 + xᵖ),    x = |s| / δ

whose numbers are searched in closed loop along with the law's. ANFIS then learns K1* where the teacher flew.
"""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

import numpy as np

from smc_rl_control.control.anfis import Anfis, Gaussians, Networks, Trapezoids
from smc_rl_control.control.position import Channel, PositionDesign, PositionGains
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError, RefusalError, suggest
from smc_rl_control.learn import hybrid
from smc_rl_control.learn.search import FAILED, budgeted_cost, minimise
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.flight_rollout import FlightRollout
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.pilot import default_position, position_gains
from smc_rl_control.sim.stand_in import for_design


class Round(NamedTuple):
    share: float
    """Of the evaluations."""
    episodes: int
    spread: float


Switching = Literal["fixed", "boundary", "anfis"]
EVALUATIONS = 1600
ROUNDS = Round(0.95, 16, 0.12), Round(0.05, 96, 0.004)
"""First on few flights, then on enough that the chatter budget holds on unseen ones."""
FIRST_EPISODE = 10**9
"""Beyond any that is scored."""
LATE_EPISODES, LATE_WEIGHT = 8, 0.3
"""Of the flights with one more period of delay, which keep the search away from the edge of stability."""
LATE_BUDGET = 1.5
"""What those flights may chatter, in budgets."""
TEACHER_SHARE = 0.95
"""Of the chatter budget. The rest is for what the network adds, since it only approximates the teacher."""
SAMPLES = 3000
RANGES = {
    "slope": (0.2, 20.0),
    "linear_gain": (0.05, 30.0),
    "gain": (0.001, 8.0),
    "width": (0.005, 3.0),
    "estimate": (0.3, 40.0),
    "growth": (0.01, 30.0),
    "power": (1.0, 3.0),
}


class Teacher(NamedTuple):
    peak: Value
    reach: Value
    """δ, as a distance from the sliding line."""
    growth: Value
    power: Value

    def gain(self, along: Value, across: Value) -> Value:
        rising = (across / self.reach + 1e-12) ** self.power
        return self.peak * (1 + self.growth * along) * rising / (1 + rising)


class _Candidates:
    """Search vectors as position loops: first the numbers of x and y, then those of z."""

    def __init__(self, design: Design, switching: str, estimate: bool) -> None:
        self.design, self.taught = design, switching == "anfis"
        self.base = (design.position or default_position(design)).replace(anfis=None)
        self.names = ["slope", "linear_gain", "gain"]
        self.names += ["width"] * (switching != "fixed") + ["estimate"] * estimate + ["growth", "power"] * self.taught
        self.low, self.high = np.array([RANGES[name] for name in self.names * 2]).T
        extra = {"growth": 0.5, "power": 1.2} if switching != "fixed" else {"gain": 0.03}
        first = default_position(design).channels[1:]
        self.start = np.clip(
            [{**dict(each), **extra}[name] for each in first for name in self.names], self.low, self.high
        )

    def loop(self, vector: Array) -> PositionDesign:
        """Under ANFIS, without its schedules."""
        kept = set(Channel.model_fields) - ({"gain", "width"} if self.taught else set())
        horizontal, vertical = (
            Channel(**{name: each[name] for name in kept & set(each)}) for each in self._split(vector)
        )
        return self.base.replace(horizontal=horizontal, vertical=vertical)

    def teachers(self, vector: Array) -> tuple[Teacher, ...]:
        level, upright = (
            Teacher(each["gain"], each["width"] / np.hypot(1, each["slope"]), each["growth"], each["power"])
            for each in self._split(vector)
        )
        return level, level, upright

    def gains(self, vector: Array) -> PositionGains:
        gains = position_gains(self.design, self.loop(vector))
        return gains._replace(schedules=self.teachers(vector)) if self.taught else gains

    def _split(self, vector: Array) -> list[dict[str, float]]:
        return [
            {name: float(f"{x:.5g}") for name, x in zip(self.names, half, strict=True)}
            for half in vector.reshape(2, -1)
        ]


def train_position(
    design: Design,
    scenario: PositionScenario,
    seed: int = 0,
    *,
    switching: str | None = None,
    estimate: bool | None = None,
    six_axis: bool = False,
    evaluations: int = EVALUATIONS,
    threads: int | None = None,
    on_generation: Callable[[Array, float], None] | None = None,
) -> Design:
    """The design with a tuned position loop, of the kind that it has unless told otherwise; if none, ANFIS.

    The search starts afresh from the default loop, so training a shipped design again gives the same numbers.
    """
    started, own = time.perf_counter(), design.position
    kind = _switching(switching, own)
    estimate = (own is None or own.horizontal.estimate > 0) if estimate is None else estimate
    candidates = _Candidates(design, kind, estimate)
    scenario = for_design(scenario, design)
    link = scenario.vehicle.rate_loop
    late = scenario.vehicle.replace(rate_loop=link.replace(command_delay=link.command_delay + design.period))
    rollout, late_rollout = (
        FlightRollout(design, each, six_axis=six_axis, gains=candidates.gains(candidates.start))
        for each in (scenario, scenario.replace(vehicle=late))
    )
    budget = scenario.chatter_budget * (TEACHER_SHARE if kind == "anfis" else 1)

    def search(plan: Round, start: Array) -> Array:
        flights = rollout.draw(Block(seed, FIRST_EPISODE, plan.episodes))
        late_flights = late_rollout.draw(Block(seed, 2 * FIRST_EPISODE, LATE_EPISODES))

        def cost(vector: Array) -> float:
            gains = candidates.gains(vector)
            on_time = budgeted_cost(rollout.score(flights, gains), budget)
            return on_time + LATE_WEIGHT * budgeted_cost(late_rollout.score(late_flights, gains), LATE_BUDGET * budget)

        found = minimise(
            cost,
            *(start, candidates.low, candidates.high),
            evaluations=round(plan.share * evaluations),
            seed=seed,
            spread=plan.spread,
            threads=threads,
            on_generation=on_generation,
        )
        if cost(found) > LATE_WEIGHT * FAILED / 2:
            raise RefusalError("no position loop was found that flies this scenario; check the vehicle and the model")
        return found

    best = candidates.start
    for plan in ROUNDS:
        best = search(plan, best)
    loop = candidates.loop(best)
    if kind == "anfis":
        flights = rollout.draw(Block(seed, FIRST_EPISODE, ROUNDS[0].episodes))
        flown = rollout.record(flights, candidates.gains(best)).guidance.loop
        visited = np.stack([flown.along, flown.across], axis=-1)[flown.thrust > 0]
        random = np.random.default_rng(seed)
        x, y, z = (
            _learn(teacher, visited[:, axis], Trapezoids if axis == 2 else Gaussians, random)
            for axis, teacher in enumerate(candidates.teachers(best))
        )
        loop = loop.replace(anfis=Networks(x=x, y=y, z=z))
    record = {
        "switching": kind,
        "seed": seed,
        "updates": evaluations,
        "seconds": round(time.perf_counter() - started, 1),
    }
    return design.replace(position=loop, training={**(design.training or {}), "position": record}, certificate=None)


def _switching(name: str | None, own: PositionDesign | None) -> str:
    if name is None:
        return "anfis" if own is None or own.anfis else "boundary" if own.horizontal.width else "fixed"
    if name.lower() not in get_args(Switching):
        raise InputError(f"unknown switching '{name}'; {suggest(name, get_args(Switching))}")
    return name.lower()


def _learn(teacher: Teacher, visited: Array, sets: type[Gaussians | Trapezoids], random: np.random.Generator) -> Anfis:
    """Fit where the teacher flew, with a tenth of the samples spread evenly and a tenth on the sliding line."""
    spans = np.maximum(1.2 * visited.max(axis=0), 1e-3)
    inputs = random.choice(visited, SAMPLES)
    inputs[: SAMPLES // 10] = random.random((SAMPLES // 10, 2)) * spans
    inputs[-SAMPLES // 10 :, 1] = 0.0
    wanted = teacher.gain(*inputs.T)
    along, across = (hybrid.initial_sets(sets, span) for span in spans)
    network = Anfis(along=along, across=across, consequents=[[0.0] * 3] * 9, max_gain=min(20.0, wanted.max()))
    return hybrid.fit(network, inputs, wanted)[0]

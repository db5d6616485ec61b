"""The position paper's experiment: its six-axis SMC with a fixed K1 and with ANFIS, in still air and in wind."""

from typing import NamedTuple, cast

from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.design import Design, load_design
from smc_rl_control.learn.position import EVALUATIONS, train_position
from smc_rl_control.sim.cascade import FlightRecord
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.flight_rollout import FlightRollout, PositionFigures
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.scenario import load_scenario


class Case(NamedTuple):
    controller: str
    weather: str
    design: Design
    figures: PositionFigures
    record: FlightRecord
    """Of the first episode, as [1, tick, …]."""


def compare_six_axis(seed: int = 0, episodes: int = 64, evaluations: int = EVALUATIONS) -> list[Case]:
    """Both are tuned alike in wind, on the 0.65 kg frame. As in the paper, the mass is known and nothing estimated."""
    vehicle, base = load_vehicle("x460"), load_design("position-smc")
    calm, disturbed = (
        cast(PositionScenario, load_scenario(name)).replace(vehicle=vehicle, mass_scales=(1.0,))
        for name in ("helix", "helix-gusts")
    )
    cases = []
    for controller, switching in ("SMC", "fixed"), ("ANFIS-SMC", "anfis"):
        design = train_position(
            base, disturbed, seed, switching=switching, estimate=False, six_axis=True, evaluations=evaluations
        )
        for weather, scenario in ("calm", calm), ("disturbed", disturbed):
            rollout = FlightRollout(design, scenario, six_axis=True)
            figures = cast(PositionFigures, rollout.figures(episodes, seed))
            cases.append(Case(controller, weather, design, figures, rollout.record(rollout.draw(Block(seed, 0, 1)))))
    return cases

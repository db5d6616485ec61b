"""A design in a scenario, without ROS."""

from smc_rl_control.design import Design
from smc_rl_control.sim.figures import Figures
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import Scenario


def simulate(
    design: Design,
    scenario: Scenario,
    episodes: int = 1,
    *,
    seed: int = 0,
    axis: str = "roll",
    threads: int | None = None,
) -> Figures:
    """The figures over a number of episodes. They depend on the seed, and not on the number of threads."""
    return AxisRollout(design, scenario, axis).figures(episodes, seed, threads)

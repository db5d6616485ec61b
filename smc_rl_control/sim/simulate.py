"""A design in a scenario, without ROS."""

from smc_rl_control.design import Design
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.figures import Figures
from smc_rl_control.sim.flight_rollout import FlightRollout
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import Scenario, as_flight


def simulate(
    design: Design,
    scenario: Scenario,
    episodes: int = 1,
    *,
    seed: int = 0,
    axis: str = "roll",
    threads: int | None = None,
    six_axis: bool = False,
) -> Figures:
    """The figures over a number of episodes. They depend on the seed, and not on the number of threads.

    An attitude scenario runs on the fitted plant; `as_flight` puts it on the whole vehicle.
    """
    if isinstance(scenario, AttitudeScenario) and not six_axis:
        return AxisRollout(design, scenario, axis).figures(episodes, seed, threads)
    return FlightRollout(design, as_flight(scenario), axis, six_axis=six_axis).figures(episodes, seed, threads)

"""`smc-rl simulate`"""

from dataclasses import asdict
from typing import Annotated

import typer

from smc_rl_control.cli.common import (
    AxisOption,
    DesignArgument,
    JsonOption,
    LawOverride,
    ScenarioOption,
    SeedOption,
    emit,
)


def simulate(
    design: DesignArgument,
    scenario: ScenarioOption = "field",
    episodes: Annotated[int, typer.Option("--episodes", "-n", help="How many episodes.")] = 1,
    seed: SeedOption = 0,
    axis: AxisOption = "roll",
    law: LawOverride = None,
    vehicle: Annotated[
        str | None, typer.Option(help="Fly this vehicle file or shipped name, in a scenario of any kind.")
    ] = None,
    six_axis: Annotated[
        bool, typer.Option("--six-axis", help="Fly the position paper's torque controller under the position loop.")
    ] = False,
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="Default: one for each core.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a design in a scenario, without ROS. Exits 1 if an episode diverges."""
    from smc_rl_control.control.vehicle import load_vehicle
    from smc_rl_control.design import load_design
    from smc_rl_control.sim.flight_rollout import PositionFigures
    from smc_rl_control.sim.scenario import as_flight, load_scenario
    from smc_rl_control.sim.simulate import simulate

    loaded, flown = load_design(design), load_scenario(scenario)
    if vehicle:
        flown = as_flight(flown, load_vehicle(vehicle))
    figures = simulate(
        loaded.with_law(law or loaded.law), flown, episodes, seed=seed, axis=axis, threads=threads, six_axis=six_axis
    )
    speed = f"{figures.steps:,} steps in {figures.seconds:.3f} s"
    if figures.diverged:
        text = f"{figures.diverged} of {episodes} episodes diverged, first {list(figures.diverged_episodes)}."
    elif isinstance(figures, PositionFigures):
        text = (
            f"position: RMS error {figures.rms_error:.4f} m, mean {figures.mean_error:.4f} m, "
            f"peak {figures.peak_error:.3f} m, chatter {figures.chatter:.2f} m/s³\n{speed}"
        )
    else:
        text = (
            f"{axis}: RMS error {1000 * figures.rms_error:.2f} mrad, peak {1000 * figures.peak_error:.1f} mrad, "
            f"chatter {figures.chatter:.3f} rad/s²\n{speed}"
        )
    emit(as_json, asdict(figures), text)
    if figures.diverged:
        raise typer.Exit(1)

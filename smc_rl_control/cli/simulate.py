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
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="Default: one for each core.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a design in a scenario, without ROS. Exits 1 if an episode diverges."""
    from smc_rl_control.design import load_design
    from smc_rl_control.sim.scenario import load_scenario
    from smc_rl_control.sim.simulate import simulate

    loaded = load_design(design)
    figures = simulate(
        loaded.with_law(law or loaded.law), load_scenario(scenario), episodes, seed=seed, axis=axis, threads=threads
    )
    if figures.diverged:
        text = f"{figures.diverged} of {episodes} episodes diverged, first {list(figures.diverged_episodes)}."
    else:
        text = (
            f"{axis}: RMS error {1000 * figures.rms_error:.2f} mrad, peak {1000 * figures.peak_error:.1f} mrad, "
            f"chatter {figures.chatter:.3f} rad/s²\n{figures.steps:,} steps in {figures.seconds:.3f} s"
        )
    emit(as_json, asdict(figures), text)
    if figures.diverged:
        raise typer.Exit(1)

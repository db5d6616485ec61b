"""`smc-rl compare`"""

from pathlib import Path
from typing import Annotated

import typer

from smc_rl_control.cli.common import AxisOption, JsonOption, ScenarioOption, SeedOption, emit, table


def compare(
    designs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[DESIGN]...", help="Files or shipped names. Default: every shipped law."),
    ] = None,
    scenario: ScenarioOption = "field",
    output: Annotated[Path, typer.Option("--output", "-o", help="The report to write.")] = Path("comparison.html"),
    episodes: Annotated[int, typer.Option("--episodes", "-n", help="For each seed.")] = 100,
    seeds: Annotated[int, typer.Option(min=2, max=10_000, help="How many seeds, counted from --seed.")] = 10,
    seed: SeedOption = 0,
    axis: AxisOption = "roll",
    as_json: JsonOption = False,
) -> None:
    """Fly designs on the same episodes, and draw error against chatter."""
    from smc_rl_control.analysis.comparison import add_comparison, compare
    from smc_rl_control.analysis.page import Page
    from smc_rl_control.control.laws import law_names
    from smc_rl_control.design import load_design
    from smc_rl_control.files import check_writable, shipped_names
    from smc_rl_control.sim.scenario import load_scenario

    names = designs or [name for name in law_names() if name in shipped_names("design")]
    loaded = {name: load_design(name) for name in names}
    check_writable(output, *names, scenario)
    comparison = compare(loaded, load_scenario(scenario), axis=axis, episodes=episodes, seeds=range(seed, seed + seeds))
    page = Page("Comparison", f"Scenario {Path(scenario).stem}")
    add_comparison(page, comparison)
    page.save(output)
    figures = {
        name: {
            "rms_error": error.mean,
            "rms_error_margin": error.margin,
            "chatter": chatter.mean,
            "chatter_margin": chatter.margin,
            "diverged": diverged,
        }
        for name, (error, chatter, diverged) in comparison.standings.items()
    }
    emit(as_json, {"designs": figures, "report": output}, f"{table(*comparison.table())}\nWrote {output}.")

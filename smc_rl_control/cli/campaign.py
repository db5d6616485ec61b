"""`smc-rl campaign`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from smc_rl_control.cli.common import AxisOption, JsonOption, SeedOption, emit


def campaign(
    task: Annotated[Literal["simulate", "train", "fly"], typer.Argument(help="What each run does.")],
    designs: Annotated[list[str], typer.Argument(metavar="DESIGN...", help="Files or shipped names.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder of results.")] = Path("campaign"),
    scenario: Annotated[
        list[str] | None, typer.Option("--scenario", "-s", help="Repeat for more. Default: field.")
    ] = None,
    vehicle: Annotated[list[str] | None, typer.Option(help="Repeat for more. Default: the scenario's.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds, counted from --seed.")] = 10,
    seed: SeedOption = 0,
    episodes: Annotated[
        int, typer.Option("--episodes", "-n", min=1, help="Simulated, or scored after training.")
    ] = 100,
    updates: Annotated[int | None, typer.Option(min=1, help="Of each training.")] = None,
    plant: Annotated[str, typer.Option(help="What to fly: builtin or gazebo.")] = "builtin",
    axis: AxisOption = "roll",
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, as tcp://host:port.")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, help="Default: one for each local core.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run every combination of designs, scenarios, vehicles and seeds. The same command resumes."""
    from smc_rl_control.cli.progress import progress_bars
    from smc_rl_control.workflows.campaign import plan, run_campaign

    entries = plan(
        task,
        designs,
        scenario or ["field"],
        vehicle or [],
        range(seed, seed + seeds),
        axis=axis,
        episodes=episodes,
        updates=updates,
        plant=plant.lower(),
    )
    with progress_bars() as show:
        rows = run_campaign(
            entries, output, cluster=cluster, workers=workers, on_progress=lambda *counts: show(task, *counts)
        )
    lost = sum(bool(row["diverged"] or row["refused"]) for row in rows)
    results = output / "results.csv"
    emit(as_json, {"runs": rows, "results": results}, f"{len(rows)} runs, {lost} diverged or refused. Wrote {results}.")

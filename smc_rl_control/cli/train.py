"""`smc-rl train`"""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from smc_rl_control.cli.common import DesignArgument, JsonOption, SeedOption, emit, table
from smc_rl_control.errors import InputError

INTERRUPTED = 130
SCORED_EPISODES = 200


def train(
    design: DesignArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The design file to write.")] = Path("trained.yaml"),
    scenario: Annotated[
        str | None,
        typer.Option("--scenario", "-s", help="Default: field, or helix-gusts for a design with a position loop."),
    ] = None,
    seed: SeedOption = 0,
    updates: Annotated[int | None, typer.Option(min=1, help="For each axis. The default suits the law.")] = None,
    vehicle: Annotated[str | None, typer.Option(help="Train a position loop on this vehicle file or name.")] = None,
    switching: Annotated[str | None, typer.Option(help="Of a position loop: fixed, boundary or anfis.")] = None,
    estimate: Annotated[
        bool | None, typer.Option(help="Whether a position loop estimates the disturbing force.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Fit a design's law, or in a position scenario its position loop. Ctrl-C keeps the best law so far."""
    from smc_rl_control.cli.progress import progress_bars
    from smc_rl_control.control.vehicle import load_vehicle
    from smc_rl_control.design import ASSUMED_YAW, load_design
    from smc_rl_control.files import check_writable
    from smc_rl_control.learn.curves import save_curves
    from smc_rl_control.learn.training import train, train_position_loop
    from smc_rl_control.sim.flight_scenario import PositionScenario
    from smc_rl_control.sim.scenario import load_attitude_scenario, load_scenario
    from smc_rl_control.sim.simulate import simulate

    untrained, of_position = load_design(design), (vehicle, switching, estimate) != (None, None, None)
    scenario = scenario or ("helix-gusts" if untrained.position or of_position else "field")
    flown = load_scenario(scenario)
    check_writable(output, scenario, *[vehicle] if vehicle else [])
    checkpoints, curve = output.with_suffix(".checkpoints"), output.with_suffix(".curve.png")
    with progress_bars() as show:
        if isinstance(flown, PositionScenario):
            flown = flown.replace(vehicle=load_vehicle(vehicle)) if vehicle else flown
            trained = train_position_loop(
                untrained, flown, seed=seed, updates=updates, switching=switching, estimate=estimate, on_progress=show
            )
        elif of_position:
            raise InputError(f"--vehicle, --switching and --estimate need a position scenario, not '{scenario}'")
        else:
            flown = load_attitude_scenario(scenario)
            trained = train(untrained, flown, seed=seed, updates=updates, checkpoints=checkpoints, on_progress=show)

    words = ["smc-rl", "train", Path(design).name, "--scenario", Path(scenario).name, "--seed", str(seed)]
    words += ["--updates", str(updates)] * bool(updates) + ["--switching", str(switching)] * bool(switching)
    words += ["--vehicle", Path(vehicle).name] if vehicle else []
    words += {None: [], True: ["--estimate"], False: ["--no-estimate"]}[estimate]
    trained.design.replace(training={**(trained.design.training or {}), "command": shlex.join(words)}).save(output)
    save_curves(trained, curve)
    result = {"design": output, "curve": curve, "updates": trained.updates, "seconds": trained.seconds}
    if trained.interrupted:
        resume = "Run the same command to resume" if checkpoints.is_dir() else "Train that file to go on"
        emit(as_json, {**result, "interrupted": True}, f"Stopped. The best so far is in {output}. {resume}.")
        raise typer.Exit(INTERRUPTED)
    with suppress(OSError):  # It stays if it holds another run's checkpoints.
        checkpoints.rmdir()

    scored = {
        part: simulate(trained.design, flown, SCORED_EPISODES, axis=part.replace("position", "roll"))
        for part in trained.curves
    }
    units = ("mm", "m/s³") if "position" in scored else ("mrad", "rad/s²")
    header = [f"{SCORED_EPISODES} unseen episodes", f"RMS error, {units[0]}", f"chatter, {units[1]}"]
    rows = [[part, f"{1000 * each.rms_error:.2f}", f"{each.chatter:.3f}"] for part, each in scored.items()]
    figures = {part: {"rms_error": each.rms_error, "chatter": each.chatter} for part, each in scored.items()}
    wrote = f"Wrote {output} and {curve}: {trained.updates:,} updates in {trained.seconds:.0f} s."
    if "position" not in scored and "yaw" not in scored and untrained.axes.yaw.model == ASSUMED_YAW:
        wrote = f"The yaw model is assumed, so yaw keeps its cautious gains.\n{wrote}"
    emit(as_json, {**result, "figures": figures}, f"{table(header, rows)}\n{wrote}")

"""`smc-rl export`"""

from pathlib import Path
from typing import Annotated

import typer

from smc_rl_control.cli.common import DesignArgument, JsonOption, UncertifiedOption, emit


def export(
    design: DesignArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")] = Path("c"),
    vehicle: Annotated[
        str | None, typer.Option(help="A vehicle file or a shipped name: add its rate loop and mixer.")
    ] = None,
    allow_uncertified: UncertifiedOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write a design as C99 in float, with a self-test. Exits 1 if it is not certified."""
    from smc_rl_control.control.vehicle import load_vehicle
    from smc_rl_control.design import load_design
    from smc_rl_control.export.sources import export_design

    loaded = load_design(design)
    airframe = None if vehicle is None else load_vehicle(vehicle)
    paths = export_design(loaded, output, vehicle=airframe, allow_uncertified=allow_uncertified)
    emit(
        as_json,
        {"files": paths, "law": loaded.law, "digest": loaded.digest, "certified": loaded.certified},
        f"Wrote the law '{loaded.law}' at {1 / loaded.period:g} Hz as C. Start with {paths[0]}.",
    )

"""Arguments and printing that commands share."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import typer

DesignArgument = Annotated[str, typer.Argument(metavar="DESIGN", help="A design file or a shipped name.")]
ScenarioOption = Annotated[str, typer.Option("--scenario", "-s", help="A scenario file or a shipped name.")]
SeedOption = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of every random draw.")]
AxisOption = Annotated[str, typer.Option(help="The axis whose figures are given: roll, pitch or yaw.")]
LawOverride = Annotated[
    str | None, typer.Option("--law", help="Use this classical law in the design's place, at the same gain c.")
]
PeriodOption = Annotated[float, typer.Option(help="The control period, s.")]
LimitOption = Annotated[float, typer.Option(help="The largest rate setpoint, rad/s.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
UncertifiedOption = Annotated[
    bool, typer.Option("--allow-uncertified", help="Accept a design with no valid certificate.")
]


def emit(as_json: bool, result: dict[str, Any], text: str) -> None:
    """Print the result for a program or for a person. In JSON, a number that is not finite is null."""
    typer.echo(json.dumps(_plain(result)) if as_json else text)


def note(text: str) -> None:
    """Progress and warnings, kept off stdout."""
    typer.echo(text, err=True)


def table(header: list[str], rows: list[list[str]]) -> str:
    """Aligned columns: the first to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in [header, *rows]
    )


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value

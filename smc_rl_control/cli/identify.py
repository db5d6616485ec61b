"""`smc-rl identify`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smc_rl_control.cli.common import JsonOption, emit, note, table
from smc_rl_control.cli.log_options import LogsArgument, reads_logs
from smc_rl_control.logs.options import LogOptions

if TYPE_CHECKING:
    from smc_rl_control.analysis.identification import Identification


@reads_logs
def identify(
    logs: LogsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")] = Path("model.yaml"),
    allow_untrusted: Annotated[
        bool, typer.Option("--allow-untrusted", help="Write the model, marked as such, even if it is not trusted.")
    ] = False,
    as_json: JsonOption = False,
    *,
    log_options: LogOptions,
) -> None:
    """Fit the rate loop to flight logs. Exits 1 unless roll and pitch can be trusted."""
    from smc_rl_control.analysis.identification import identify
    from smc_rl_control.files import check_writable
    from smc_rl_control.logs.read import read_flights

    check_writable(output, *logs)
    found = identify(read_flights(logs, log_options))
    written = found.trusted or (allow_untrusted and any(axis.model for axis in found.axes.values()))
    if written:
        found.model.save(output)
    for text in found.notes:
        note(text)
    outcome = f"Wrote {output}." if written else "Wrote no model."
    if not written and output.is_file():
        outcome += f" {output} is from an earlier run, and says nothing about this log."
    result = found.figures() | {"model": output if written else None}
    emit(as_json, result | ({"error": found.refusal} if found.refusal else {}), "\n".join([*summary(found), outcome]))
    if found.refusal:
        note(f"Refused: {found.refusal}")
        raise typer.Exit(1)


def summary(found: "Identification") -> list[str]:
    """Lines for a person."""
    from smc_rl_control.analysis.model_report import model_table

    lines = []
    for flight, stretches in zip(found.flights, found.stretches, strict=True):
        times = ", ".join(f"{start:.1f}–{end:.1f} s" for start, end in stretches[:8])
        lines.append(f"{flight.name} ({flight.format})" + (f": in the air {times}" if times and flight.rate else ""))
    header, rows = model_table(found)
    if rows:
        lines.append(table(header, rows))
    if found.trusted and not found.axes["yaw"].trusted:
        lines.append(f"A design will use a cautious stand-in for yaw: {found.axes['yaw'].reason}.")
    return lines

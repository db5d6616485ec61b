"""`smc-rl analyze`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smc_rl_control.cli.common import JsonOption, emit, note, table
from smc_rl_control.cli.log_options import LogsArgument, reads_logs
from smc_rl_control.errors import InputError
from smc_rl_control.logs.options import LogOptions

if TYPE_CHECKING:
    from smc_rl_control.analysis.metrics import Metrics


@reads_logs
def analyze(
    logs: LogsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The report to write.")] = Path("report.html"),
    csv: Annotated[Path | None, typer.Option(help="Also write the figures to this CSV file.")] = None,
    cutoff: Annotated[float, typer.Option(help="What is faster than this counts as chattering, Hz.")] = 2.0,
    as_json: JsonOption = False,
    *,
    log_options: LogOptions,
) -> None:
    """Report on tracking, step response and chattering in flight logs, side by side."""
    from smc_rl_control import files
    from smc_rl_control.analysis.flight_report import MAX_LOGS, figure_rows, labels, write_report
    from smc_rl_control.analysis.metrics import measure
    from smc_rl_control.analysis.page import csv_text
    from smc_rl_control.logs.read import read_flights

    for written in filter(None, (output, csv)):
        files.check_writable(written, *logs)
    if csv and csv.resolve() == output.resolve():
        raise InputError("--csv and --output must be different files")
    read = read_flights(logs, log_options)
    if len(read) > MAX_LOGS:
        raise InputError(f"a report holds at most {MAX_LOGS} logs, not {len(read)}")
    flights = [measure(flight, cutoff) for flight in read]
    write_report(flights, output)
    if csv:
        files.write_text(csv, csv_text(figure_rows(flights)))
    for name, metrics in zip(labels(flights), flights, strict=True):
        for text in metrics.notes:
            note(f"{name}: {text}")
    figures = [metrics.figures() for metrics in flights]
    emit(
        as_json,
        {"report": output, **(figures[0] if len(figures) == 1 else {}), "logs": figures},
        "\n".join([*map(_summary, labels(flights), flights), f"Wrote {output}."]),
    )


def _summary(name: str, metrics: "Metrics") -> str:
    from smc_rl_control.analysis.page import cell_text
    from smc_rl_control.logs.table import listing

    lines = [f"{name} ({metrics.flight.format}), {metrics.seconds:.1f} s"]
    rows = []
    for axis_name, axis in metrics.axes.items():
        gyro = axis.chattering.get("gyro")
        row = [
            axis.attitude and 1000 * axis.attitude.rmse,
            axis.chatter,
            gyro and gyro.frequency,
            gyro and gyro.amplitude,
        ]
        if any(cell is not None for cell in row):
            rows.append([axis_name, *map(cell_text, row)])
    if rows:
        lines.append(table(["Axis", "RMS error, mrad", "Chatter, rad/s²", "Oscillation, Hz", "Amplitude, rad/s"], rows))
    else:
        lines.append(f"It holds {listing(channel.name for channel in metrics.flight.contents)}.")
    if distance := metrics.position.get("distance"):
        lines.append(f"Position: RMSE {distance.rmse:.3g} m, MSE {distance.mse:.3g} m², MAE {distance.mae:.3g} m")
    return "\n".join(lines)

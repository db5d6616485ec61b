"""`smc-rl autotune`"""

from pathlib import Path
from time import perf_counter
from typing import Annotated

import typer

from smc_rl_control.cli.common import JsonOption, LimitOption, PeriodOption, SeedOption, emit, note, table
from smc_rl_control.cli.identify import summary
from smc_rl_control.cli.log_options import LogsArgument, reads_logs
from smc_rl_control.errors import RefusalError
from smc_rl_control.logs.options import LogOptions


@reads_logs
def autotune(
    logs: LogsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")] = Path("autotuned"),
    seed: SeedOption = 0,
    period: PeriodOption = 0.02,
    limit: LimitOption = 3.5,
    as_json: JsonOption = False,
    *,
    log_options: LogOptions,
) -> None:
    """From flight logs to a certified design, C sources and a report. Exits 1 if there is none to give."""
    started = perf_counter()
    from smc_rl_control.analysis.certificate import summary_table
    from smc_rl_control.analysis.identification import identify
    from smc_rl_control.cli.progress import progress_bars
    from smc_rl_control.files import check_writable
    from smc_rl_control.logs.read import read_flights
    from smc_rl_control.workflows.autotune import autotune

    design = output / "design.yaml"
    check_writable(design)
    found = identify(read_flights(logs, log_options))
    note("\n".join([*found.notes, *summary(found)]))
    try:
        with progress_bars() as show:
            tuned = autotune(found, seed=seed, period=period, limit=limit, on_progress=show)
    except RefusalError as refusal:
        stale = f" {design} is from an earlier run." if design.exists() else ""
        result = {"certified": False, "seconds": perf_counter() - started, "error": str(refusal)}
        note(f"Refused: {refusal}")
        emit(as_json, result, f"Wrote no design.{stale}")
        raise typer.Exit(1) from None
    tuned.save(output)

    assert tuned.design.certificate
    findings, seconds = tuned.design.certificate.findings, perf_counter() - started
    figures = {
        axis: {
            law: {"rms_error": each.rms_error.mean, "chatter": each.chatter.mean} for law, each in run.standings.items()
        }
        for axis, run in tuned.comparisons.items()
    }
    lines = [f"{axis.capitalize()}, simulated:\n{table(*run.table())}" for axis, run in tuned.comparisons.items()]
    lines += [f"Certified over:\n{table(*summary_table(findings))}"]
    lines += [f"Wrote design.yaml, model.yaml, report.html and c/ in {output}, in {seconds:.0f} s."]
    result = {"certified": True, "seconds": seconds, "delay_margin": findings["delay_margin"], "axes": figures}
    emit(as_json, result | {"design": design, "report": output / "report.html"}, "\n\n".join(lines))

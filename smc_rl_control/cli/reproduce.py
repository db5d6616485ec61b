"""`smc-rl reproduce`"""

from pathlib import Path
from typing import Annotated

import typer

from smc_rl_control.cli.common import JsonOption, SeedOption, emit, note


def reproduce(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")] = Path("reproduced"),
    seed: SeedOption = 0,
    quick: Annotated[bool, typer.Option("--quick", help="Train briefly, for a first look.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Run both papers' simulations, and set our tables and figures beside theirs."""
    from smc_rl_control.analysis.page import Page, csv_text
    from smc_rl_control.cli.progress import progress_bars
    from smc_rl_control.files import check_writable, write_text
    from smc_rl_control.workflows.reproduce_attitude import add_attitude_paper
    from smc_rl_control.workflows.reproduce_position import add_position_paper

    report = output / "report.html"
    check_writable(report)
    page = Page("Two papers, reproduced", f"Seed {seed}" + ", with brief training" * quick)
    with progress_bars() as show:
        tables = add_attitude_paper(page, seed, quick, show)
    note("Tuning the position paper's two controllers.")
    tables |= add_position_paper(page, seed, quick)
    for name, rows in tables.items():
        write_text(output / f"{name}.csv", csv_text(rows))
    page.save(report)
    records = {
        name: [dict(zip(map(str, header), row, strict=True)) for row in rows]
        for name, (header, *rows) in tables.items()
    }
    emit(as_json, {"report": report, "tables": records}, f"Wrote {report}, and its {len(tables)} tables as CSV.")

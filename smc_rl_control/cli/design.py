"""`smc-rl design`"""

from pathlib import Path
from typing import Annotated

import typer

from smc_rl_control.cli.common import JsonOption, LimitOption, PeriodOption, emit, note


def design(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model file or a shipped name.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The design file to write.")] = Path("design.yaml"),
    law: Annotated[str, typer.Option(help="The switching law.")] = "neural",
    period: PeriodOption = 0.02,
    limit: LimitOption = 3.5,
    allow_untrusted: Annotated[
        bool, typer.Option("--allow-untrusted", help="Accept a model that is not trusted.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Design the surface, filter and reference model for a model."""
    from smc_rl_control.control.model import load_model
    from smc_rl_control.design import make_design
    from smc_rl_control.files import check_writable

    check_writable(output, model)
    made = make_design(load_model(model), law, period=period, limit=limit, allow_untrusted=allow_untrusted)
    made.save(output)
    for name, axis in made.axes:
        if not axis.model.trusted:
            note(f"The {name} model is not trusted: {axis.model.reason}.")
    emit(
        as_json,
        {"design": output, "law": made.law, "period": made.period},
        f"Wrote {output}: the law '{made.law}' at {1 / made.period:g} Hz, not yet trained.",
    )

"""`smc-rl certify`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from smc_rl_control.cli.common import DesignArgument, JsonOption, emit, table
from smc_rl_control.errors import RefusalError


def certify(
    design: DesignArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a certified copy here, and leave DESIGN as it is.")
    ] = None,
    scenario: Annotated[str, typer.Option("--scenario", "-s", help="Also cover this scenario's plants.")] = "field",
    as_json: JsonOption = False,
) -> None:
    """Prove a design stable, and add the certificate to its file. Exits 1 if it cannot."""
    from smc_rl_control.analysis.certificate import certify
    from smc_rl_control.design import load_design
    from smc_rl_control.files import set_section
    from smc_rl_control.sim.scenario import load_attitude_scenario

    try:
        certified = certify(load_design(design), load_attitude_scenario(scenario).plant)
    except RefusalError as refusal:
        emit(as_json, {"certified": False, "delay_margin": None, "reason": str(refusal)}, f"Not certified: {refusal}.")
        raise typer.Exit(1) from None
    if output:
        certified.save(output)
    elif Path(design).is_file():
        set_section(Path(design), certified, "certificate")
    assert certified.certificate
    findings = certified.certificate.findings
    emit(as_json, {"certified": True, **findings}, describe(findings))


def describe(findings: dict[str, Any]) -> str:
    from smc_rl_control.analysis.certificate import summary_table

    assumptions = "".join(f"\n  {line}" for line in findings["assumptions"])
    verdict = "Certified: with a steady target, no oscillation sustains itself on any plant checked."
    return f"{verdict}\n{table(*summary_table(findings))}\nAssumed:{assumptions}"

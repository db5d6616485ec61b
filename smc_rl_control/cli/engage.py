"""`smc-rl engage`"""

from typing import Annotated

import typer

from smc_rl_control.cli.common import JsonOption, emit


def engage(
    release: Annotated[bool, typer.Option("--release", help="Give the vehicle back to the pilot.")] = False,
    namespace: Annotated[str, typer.Option(help="The vehicle's ROS namespace.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Let the controller fly a real vehicle. Exits 1 if the board does not engage."""
    from smc_rl_control.ros.microros.switch import set_engaged

    set_engaged(not release, namespace)
    emit(as_json, {"engaged": not release}, "Released: the pilot flies." if release else "Engaged.")

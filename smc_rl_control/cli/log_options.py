"""The arguments of every command that reads flight logs."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from smc_rl_control.logs.options import LogOptions

LogsArgument = Annotated[
    list[Path],
    typer.Argument(metavar="LOG...", help="PX4 ULog, ArduPilot DataFlash, a ROS bag or CSV; one or several."),
]


def _signal(what: str) -> Any:
    return Annotated[str | None, typer.Option(metavar="NAMES", help=f"The topic or columns of {what}.")]


OPTIONS = {
    "time": Annotated[str | None, typer.Option(metavar="COLUMN", help="The time column of a CSV file.")],
    "rate": _signal("the body rates, as in gx,-gy,gz"),
    "setpoint": _signal("the rate setpoint"),
    "angle": _signal("roll, pitch and yaw"),
    "target": _signal("the attitude setpoint"),
    "thrust": _signal("the thrust, which shows when the vehicle flew"),
    "units": Annotated[
        list[str] | None,
        typer.Option("--unit", metavar="[SIGNAL=]UNIT", help="As in ms, deg/s or target=deg; may be repeated."),
    ],
    "frame": Annotated[str | None, typer.Option(metavar="flu|frd", help="The body frame of named columns.")],
    "held": Annotated[bool, typer.Option("--held", help="Each logged setpoint was applied until the next.")],
    "namespace": Annotated[str | None, typer.Option(help="Read only this vehicle's topics of a bag.")],
    "start": Annotated[float | None, typer.Option(help="When the flight begins, in s on the log's clock.")],
    "end": Annotated[float | None, typer.Option(help="When it ends. Default: found from the log.")],
}


def reads_logs(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options above. It receives them as its keyword `log_options`, a `LogOptions`."""

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in OPTIONS}
        given["units"] = given["units"] or ()
        command(**arguments, log_options=LogOptions(**given))

    own = [item for item in inspect.signature(command).parameters.values() if item.name != "log_options"]
    shared = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=False if name == "held" else None, annotation=annotation
        )
        for name, annotation in OPTIONS.items()
    ]
    with_options.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    with_options.__annotations__ = {item.name: item.annotation for item in [*own, *shared]}
    return with_options

"""The `smc-rl` command. Exit status 0: done; 1: a verdict against; 2: bad input."""

import json
import os
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from smc_rl_control import __version__
from smc_rl_control.errors import InputError, RefusalError

COMMANDS = (
    *("autotune", "identify", "design", "train", "certify"),
    *("simulate", "compare", "fly", "analyze", "export", "engage", "reproduce", "campaign"),
)
"""Each is the function of that name in the module of that name."""

EXTRAS = {"torch": "learn", "gymnasium": "learn", "rclpy": "ros", "distributed": "cluster"}


def main() -> None:
    # The matrices here are tiny, and a BLAS thread pool only competes with our own threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        application()()
    except RefusalError as refusal:
        _fail(1, str(refusal))
    except InputError as error:
        _fail(2, str(error))
    except OSError as error:
        _fail(2, f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        _fail(2, f"this needs {error.name}: in the project's folder, run pip install '.[{EXTRAS[error.name]}]'")


def application() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name in COMMANDS:
        app.command()(getattr(import_module(f"{__package__}.{name}"), name))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Sliding mode control of quadrotors: from a flight log to a certified, learned controller."""


def _fail(status: int, message: str) -> NoReturn:
    if "--json" in sys.argv:
        typer.echo(json.dumps({"error": message}))
    typer.echo(f"{'Refused' if status == 1 else 'Error'}: {message}", err=True)
    sys.exit(status)

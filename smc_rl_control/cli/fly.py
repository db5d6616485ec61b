"""`smc-rl fly`"""

from contextlib import nullcontext
from typing import Annotated, Any

import typer

from smc_rl_control.cli.common import (
    AxisOption,
    DesignArgument,
    JsonOption,
    LawOverride,
    SeedOption,
    UncertifiedOption,
    emit,
    table,
)
from smc_rl_control.errors import InputError


def fly(
    design: DesignArgument,
    plant: Annotated[str, typer.Option(help="The vehicle: builtin, gazebo or microros.")] = "builtin",
    scenario: Annotated[
        str | None,
        typer.Option(
            "--scenario",
            "-s",
            help="A scenario file or a shipped name. Default: field, or helix for a design with a position loop. "
            "Without one, a real vehicle holds its position and follows goals, which needs --allow-uncertified.",
        ),
    ] = None,
    record: Annotated[str, typer.Option(metavar="DIR", help="Write a rosbag2 into this new folder.")] = "",
    law: LawOverride = None,
    vehicle: Annotated[str, typer.Option(help="A vehicle file or a shipped name, in place of the scenario's.")] = "",
    seed: SeedOption = 0,
    axis: AxisOption = "roll",
    real_time: Annotated[bool, typer.Option("--real-time", help="Keep to the wall clock, not to lockstep.")] = False,
    gui: Annotated[bool, typer.Option("--gui", help="Open Gazebo's window, and fly in real time.")] = False,
    namespace: Annotated[str, typer.Option(help="The ROS namespace.")] = "",
    device: Annotated[str, typer.Option(help="microros: start the micro-ROS agent on this serial device.")] = "",
    onboard: Annotated[bool, typer.Option("--onboard", help="microros: the board runs the controller.")] = False,
    allow_uncertified: UncertifiedOption = False,
    as_json: JsonOption = False,
) -> None:
    """Fly a design in the ROS 2 graph. Exits 1 if the flight diverges or breaks off."""
    from smc_rl_control.design import load_design
    from smc_rl_control.ros import process
    from smc_rl_control.ros.graph import Flight, default_scenario

    plant = plant.lower()
    flight = Flight(
        design,
        default_scenario(load_design(design), plant) if scenario is None else scenario,
        plant,
        law=law or "",
        vehicle=vehicle,
        seed=seed,
        axis=axis,
        real_time=real_time,
        gui=gui,
        record=record,
        allow_uncertified=allow_uncertified,
        onboard=onboard,
    )
    flight.nodes()
    if flight.simulated == bool(device):
        raise InputError("--plant microros needs --device, the board's serial port, and no other plant takes one")
    with _agent(device) if device else nullcontext():
        result = process.fly(flight, namespace)
    bag = record if record and result["ticks"] else None
    emit(as_json, result | {"bag": bag}, _describe(result) + (f"\nRecorded {bag}" if bag else ""))
    if result["interrupted"] or result["diverged"] or "error" in result:
        raise typer.Exit(130 if result["interrupted"] else 1)


def _agent(device: str) -> Any:
    from smc_rl_control.ros.microros.agent import running_agent

    return running_agent(device)


def _describe(result: dict[str, Any]) -> str:
    flown = f"{result['ticks']} ticks in {result['seconds']:.1f} s"
    if result["diverged"]:
        return f"The flight diverged after {flown}."
    lines = [f"The flight broke off: {result['error']}."] if "error" in result else []
    if not result["ticks"]:
        return "\n".join([*lines, "Nothing was flown."])
    if result["scored"] == "position":
        lines.append(
            f"position: RMS error {result['rms_error']:.4f} m, mean {result['mean_error']:.4f} m, "
            f"peak {result['peak_error']:.3f} m, chatter {result['chatter']:.2f} m/s³"
        )
    rows = [
        [name, f"{1000 * own['rms_error']:.2f}", f"{1000 * own['peak_error']:.1f}", f"{own['chatter']:.3f}"]
        for name, own in result["axes"].items()
    ]
    lines.append(table([result["law"], "RMS error, mrad", "peak, mrad", "chatter, rad/s²"], rows))
    late = f", {result['fallback_ticks']} of them on the fallback law" if result["fallback_ticks"] else ""
    return "\n".join([*lines, f"{'Stopped after ' if result['interrupted'] else ''}{flown}{late}"])

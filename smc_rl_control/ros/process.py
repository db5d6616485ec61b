"""Runs nodes in this process until the flight ends or a signal comes."""

import json
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.ros.graph import ROLES, Flight, Parameters, check_namespace, host_only

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def fly(flight: Flight, namespace: str = "") -> dict[str, Any]:
    """Fly the whole graph in this process, and return the figures."""
    nodes = flight.nodes()
    with running(nodes, check_namespace(namespace), simulated=flight.simulated) as host:
        return _spin(host) or {}


def main(name: str) -> None:
    """One node as a program, with its parameters from --ros-args."""
    # A terminal and launch each send SIGINT, and the second may come while this process is exiting.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        simulated = ROLES[name].entry.startswith("simulated")
        with running({name: {}}, arguments=sys.argv, simulated=simulated) as host:
            result = _spin(host)
    except (InputError, RefusalError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1 if isinstance(error, RefusalError) else 2)
    if result:
        print(json.dumps(result), flush=True)
        sys.exit(1 if result["diverged"] or "error" in result else 0)


@contextmanager
def running(
    nodes: dict[str, Parameters],
    namespace: str = "",
    *,
    arguments: Sequence[str] = (),
    simulated: bool = True,
    classes: dict[str, type] | None = None,
    **options: Any,
) -> Iterator[Any]:
    """A `Host` with the nodes started. Leaving closes them, and so the bag and the simulator.

    `classes` gives nodes of your own, by name.
    """
    if not (find_spec("rclpy") and find_spec("smc_rl_control.msg")):
        raise InputError(
            "flying needs ROS 2 and this package's built messages: in the project's folder, run 'make setup' and then "
            "'pixi run smc-rl fly', or build it with colcon and source the workspace"
        )
    import rclpy

    from smc_rl_control.ros.host import Host

    with ExitStack() as stack:
        context = rclpy.Context()
        if simulated:
            os.environ.update(host_only())
        context.init(args=list(arguments) or ["", "--ros-args", "--disable-external-lib-logs"])
        stack.callback(context.try_shutdown)
        host = Host(context, namespace, **options)
        if threading.current_thread() is threading.main_thread():
            for number in SIGNALS:
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: host.stop()))
        stack.callback(host.close)
        for name, parameters in nodes.items():
            kind = (classes or {}).get(name) or resolve_name(f"smc_rl_control.ros.{ROLES[name].entry}")
            host.nodes[name] = kind(name, host, parameters)
        host.start()
        yield host


def _spin(host: Any) -> dict[str, Any] | None:
    """The vehicle's figures, if it is in this process."""
    host.spin()
    for name, node in host.nodes.items():
        if name.endswith("_vehicle"):
            node.finish(interrupted=True)
            return node.result
    return None


if __name__ == "__main__":
    main(sys.argv.pop(1))

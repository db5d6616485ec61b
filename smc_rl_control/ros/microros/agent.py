"""The user's micro-ROS agent, on the board's serial port."""

import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from smc_rl_control.errors import InputError

BAUD = 921_600
PROGRAMS = ("micro_ros_agent", "micro-ros-agent", "MicroXRCEAgent")
"""From a ROS workspace, from the snap, and eProsima's own, which also carries topics."""


def agent_command(device: str, baud: int = BAUD) -> list[str]:
    """The command line that starts the agent. It waits for a device that is not plugged in yet."""
    port = Path(device).expanduser().absolute()
    if not port.exists():
        logging.getLogger(__name__).warning("%s does not exist yet; the agent will wait for it.", port)
    elif not port.is_char_device():
        raise InputError(f"{port} is no serial device; name one such as /dev/ttyUSB0")
    elif not os.access(port, os.R_OK | os.W_OK):
        raise InputError(f"you may not use {port}; join its group, which is usually dialout")
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    path = os.pathsep.join([*(f"{prefix}/lib/micro_ros_agent" for prefix in prefixes), *os.get_exec_path()])
    for name in PROGRAMS:
        if program := shutil.which(name, path=path):
            return [program, "serial", "--dev", str(port), "--baudrate", str(baud)]
    raise InputError(
        "no micro-ROS agent found: source the workspace that holds micro_ros_agent, or put one of "
        f"{', '.join(PROGRAMS)} on the PATH"
    )


@contextmanager
def running_agent(device: str) -> Iterator[None]:
    with subprocess.Popen(agent_command(device), stdin=subprocess.DEVNULL, stdout=sys.stderr) as agent:
        try:
            yield
        finally:
            agent.kill()  # It keeps no state, and it may ignore a gentler signal while it waits for the device.

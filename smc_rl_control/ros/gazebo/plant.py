"""The vehicle in Gazebo, behind the same interface as the built-in one."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import uuid
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

import numpy as np

from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError
from smc_rl_control.ros.gazebo import bindings
from smc_rl_control.ros.gazebo.world import TEMPLATE, slowdown, world
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.plant import Plant

ANSWER_TIMEOUT = 60.0
"""Wall time, s."""


class GazeboPlant(Plant):
    """Starts Gazebo, and stops it on `close` or when this process ends in any way.

    Gazebo steps only in `advance`, so simulation time is right at any pace. It talks on loopback unless GZ_IP says
    otherwise, in a transport partition of its own.
    """

    def __init__(self, mission: Mission, gui: bool = False, *, template: Path = TEMPLATE) -> None:
        super().__init__(mission)
        self.release = bindings.installed_release()
        if gui and not shutil.which("gz"):
            raise InputError("the GUI needs Gazebo's 'gz' command, which is not on the PATH")
        if gui and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise InputError("the GUI needs a display, and DISPLAY is not set")
        self.partition = f"smc_rl_{uuid.uuid4().hex}"
        text = world(mission, shown=gui, template=template)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                # Without -P, a user's gz.py in the current folder would run in Gazebo's place.
                [sys.executable, "-P", "-m", f"{__package__}.server", str(theirs.fileno())],
                env={"GZ_IP": "127.0.0.1", **os.environ, "GZ_PARTITION": self.partition},
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        with tempfile.TemporaryDirectory(prefix="smc_rl_gazebo_") as folder:
            (path := Path(folder, "world.sdf")).write_text(text, encoding="utf-8")
            simulation = {
                "world": str(path),
                "step": self._step,
                "mass": mission.masses[0],
                "slowdown": slowdown(mission),
            }
            setup = {
                "simulation": simulation,
                "vehicle": mission.vehicle.model_dump(),
                "rotor_speed": mission.start.rotor_speeds[0],
                "substeps": mission.substeps,
                "gui": gui,
            }
            self._observe(*self._ask(json.dumps(setup).encode()))

    def close(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._connection.close()
        self._log.close()

    def _fly(self, command: Array, load: Array, gyro_noise: Array) -> tuple[Array, Array]:
        return self._ask(np.concatenate([command, load, gyro_noise.ravel()]).tobytes())

    def _ask(self, request: bytes) -> tuple[Array, Array]:
        with suppress(EOFError, ConnectionError):
            self._connection.send_bytes(request)
            if not self._connection.poll(ANSWER_TIMEOUT):
                self.close()
                raise InputError(f"Gazebo {self.release} has not answered for {ANSWER_TIMEOUT:g} s")
            state = np.frombuffer(self._connection.recv_bytes())
            return state[:-3], state[-3:]
        self._log.seek(0)
        lines = re.sub(r"\x1b\[[\d;]*m", "", self._log.read().decode(errors="replace")).split("\n")
        *earlier, last = [line for line in lines if line.strip()] or ["it ended without a word"]
        self.close()
        raise InputError("\n".join([f"Gazebo {self.release} stopped: {last}", *earlier[-6:]]))

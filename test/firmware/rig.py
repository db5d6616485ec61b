"""The firmware on its simulated board, flying the simulated quadrotor on a simulated clock."""

import os
import select
import shutil
import subprocess
from ctypes import Structure, c_bool, c_float, c_uint8, c_uint16, c_uint32, c_uint64, sizeof
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control.motion import GRAVITY, Motion
from smc_rl_control.control.tree import pack
from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.export.sources import design_id, export_design
from smc_rl_control.sim import rigid_body
from smc_rl_control.sim.rigid_body import Body, Load

FIRMWARE = Path(__file__).parents[2] / "firmware"
PROGRAMS = {"qemu": "board.elf", "desktop": "board", "ros": "board-ros"}
QEMU = ["qemu-system-arm", "-M", "netduinoplus2", "-nodefaults", "-display", "none", "-serial", "stdio"]
VEHICLE = load_vehicle("x500")
PATIENCE = 60.0
"""Wall-clock seconds after which a wait has failed. No result depends on it."""

STANDBY, ENGAGED, LEVELLING = range(3)
RELEASE, ENGAGE, FOLLOW = range(3)
NONE, RELEASED, PILOT, STALE, NOT_FINITE, TILT, OSCILLATION, SENSOR, CLOCK, CONTROLLER, SELF_TEST = range(11)

FRD = np.array([1.0, -1.0, -1.0])
ENU_TO_NED = np.array([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]])


def _left_product(w, x, y, z):
    return np.array([[w, -x, -y, -z], [x, w, -z, y], [y, z, w, -x], [z, -y, x, w]])


# A half turn about north-east turns the world, and one about x the body.
_HALF_TURN_ABOUT_X = np.column_stack([_left_product(*unit)[:, 1] for unit in np.eye(4)])
ATTITUDE_TO_BOARD = _left_product(0, 0.5**0.5, 0.5**0.5, 0) @ _HALF_TURN_ABOUT_X


class Sample(Structure):
    _fields_ = (
        ("micros", c_uint32),
        ("motion", c_float * 13),
        ("pilot", c_float * 4),
        ("consent", c_uint16),
        ("delay", c_uint16),
    )


class Response(Structure):
    _fields_ = (("rotor_speeds", c_float * 4), ("setpoint", c_float * 4))


class Command(Structure):
    _fields_ = (
        *(("protocol", c_uint8), ("action", c_uint8), ("onboard", c_bool), ("pilot_thrust", c_bool)),
        *(("session", c_uint32), ("design", c_uint64), ("tick", c_uint32)),
        *(("setpoint", c_float * 3), ("excitation", c_float * 3), ("thrust", c_float)),
    )


class Report(Structure):
    _fields_ = (
        *(("status", c_uint8), ("cause", c_uint8), ("consent", c_bool), ("traced", c_bool)),
        *((name, c_uint32) for name in ("session", "tick", "time", "round_trip")),
        *(("motion", c_float * 13), ("setpoint", c_float * 4), ("axes", c_float * 14 * 3)),
    )


class LinkStatus(Structure):
    _fields_ = (("connected", c_bool), ("connections", c_uint32), ("commands", c_uint32))


def require_arm_tools():
    if not (shutil.which("arm-none-eabi-gcc") and shutil.which(QEMU[0])):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs the ARM compiler and QEMU: apt install gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm"
        )


def build(design, folder, target):
    """Export and compile as a user would, and return the command that runs the board."""
    if target == "qemu":
        require_arm_tools()
    export_design(design, folder, vehicle=VEHICLE, allow_uncertified=True)
    return compile_exported(folder, target)


def compile_exported(folder, target, flags=""):
    make = ["make", "-s", "-C", FIRMWARE, target, f"EXPORT={folder}", f"OUT={folder}", f"CFLAGS={flags}"]
    subprocess.run(make, check=True)
    program = str(folder / PROGRAMS[target])
    return [*QEMU, "-kernel", program] if target == "qemu" else [program]


class Board:
    """The other end of firmware/simulation/simulated_board.h."""

    def __init__(self, command, boot_id=7, namespace="", domain=0):
        emulated = command[0] == QEMU[0]
        arguments = [] if emulated else [str(boot_id), namespace, str(domain)]
        self.process = subprocess.Popen(
            [*command, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        if emulated:
            self.ask(b"", c_uint8)

    def ask(self, request, reply):
        self.process.stdin.write(request)
        answer = b""
        while len(answer) < sizeof(reply):
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the board does not answer"
            chunk = self.process.stdout.read(sizeof(reply) - len(answer))
            assert chunk, "the board has stopped"
            answer += chunk
        return reply.from_buffer_copy(answer)

    def close(self):
        with self.process:
            self.process.kill()


class Rig:
    """The x500 hovering at 20 m. Its pilot keeps level and holds the height, unless `sticks` are set."""

    def __init__(self, board, design, *, angles=(0.0, 0.0, 0.0), noise=True):
        self.board, self.design, self.identity = board, design, design_id(design)
        self.limits = np.array([axis.limit for axis in design.axes.values()])
        self.step_us = round(1e6 / VEHICLE.rate_loop.frequency)
        self.substeps = round(design.period * VEHICLE.rate_loop.frequency)
        self.sample = Sample(consent=1, delay=round(VEHICLE.rate_loop.command_delay * VEHICLE.rate_loop.frequency))
        self.sticks = None
        self.corrupt = None
        """Changes each sample before it is sent."""
        self.setpoints = []
        """Every one that the board has given its rate loop, in the board's frame."""
        body = Body(Motion(position=np.array([0.0, 0.0, 20.0])), np.full(4, VEHICLE.hover_speed))
        self._physics = Tick(
            lambda *arguments: (rigid_body.step(*arguments),),
            *(body, np.zeros(4), Load(mass=VEHICLE.mass), rigid_body.airframe(VEHICLE), self.step_us * 1e-6),
        )
        self.body = pack(body)
        self.position, self.velocity, self.quaternion, self.body_rates, _ = np.split(self.body, [3, 6, 10, 13])
        self.turn_to(angles)
        sensors = VEHICLE.sensors
        spread = sensors.angle_noise / 2, sensors.rate_noise, sensors.position_noise, sensors.velocity_noise
        self._noise = np.random.default_rng(0).normal(0, noise * np.repeat(spread, [4, 3, 3, 3]), (4999, 13))

    @property
    def angles(self):
        """True roll, pitch and yaw, in REP 103."""
        return Rotation.from_quat(np.roll(self.quaternion, -1)).as_euler("xyz")

    def turn_to(self, angles):
        self.quaternion[:] = np.roll(Rotation.from_euler("xyz", angles).as_quat(), 1)

    def step(self):
        """One step of the rate loop."""
        sample = self.sample
        world = ENU_TO_NED @ self.position, ENU_TO_NED @ self.velocity
        motion = np.concatenate([ATTITUDE_TO_BOARD @ self.quaternion, FRD * self.body_rates, *world])
        sample.motion[:] = (motion + self._noise[len(self.setpoints) % len(self._noise)]).tolist()
        sample.pilot[:] = self.sticks or self._hover()
        if self.corrupt:
            self.corrupt(sample)
        response = self.board.ask(b"S" + bytes(sample), Response)
        sample.micros += self.step_us
        self.setpoints.append(response.setpoint[:])
        self.body[:] = self._physics(self.body, response.rotor_speeds[:])[0]

    def finish_period(self):
        """From a period's first step, which measures, to the next period's."""
        for _ in range(self.substeps):
            self.step()

    def report(self):
        return self.board.ask(b"R", Report)

    def answer(self, report, action=FOLLOW, setpoint=(0, 0, 0), excitation=(0, 0, 0), **changes):
        """Give the board a command without ROS."""
        fields = {"protocol": 1, "session": report.session, "design": self.identity, "tick": report.tick}
        command = Command(**fields | {"action": action, "thrust": GRAVITY} | changes)
        command.setpoint[:], command.excitation[:] = setpoint, excitation
        self.board.ask(b"C" + bytes(command), c_uint8)

    def fly(self, ticks, *arguments, **options):
        """Answer every report alike, and return the report after the last."""
        for _ in range(ticks):
            self.answer(self.report(), *arguments, **options)
            self.finish_period()
        return self.report()

    def assert_within_limits(self):
        setpoints = np.array(self.setpoints)
        assert (np.abs(setpoints[:, :3]) <= self.limits).all()
        assert ((setpoints[:, 3] >= 0) & (setpoints[:, 3] <= 2 * GRAVITY)).all()

    def _hover(self):
        w, x, y, z = self.quaternion.tolist()
        climb = min(max(20.0 - self.position[2] - 2 * self.velocity[2], -3.0), 3.0)
        return -6 * (w * x + y * z), 6 * (w * y - x * z), 0.0, GRAVITY + climb

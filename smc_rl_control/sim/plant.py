"""A vehicle that is flown one period at a time. The built-in one and Gazebo's differ only in the physics."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import rate_loop
from smc_rl_control.control.motion import GRAVITY, UP, Motion, rotation
from smc_rl_control.control.rate_loop import RateGains, RateInput, RateState
from smc_rl_control.control.tree import Array, Value, pack
from smc_rl_control.errors import InputError
from smc_rl_control.sim import avionics, rigid_body
from smc_rl_control.sim.avionics import Command
from smc_rl_control.sim.flight_scenario import Surroundings
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.rigid_body import Airframe, Body, Load


class Onboard(NamedTuple):
    """What changes, or is held, at the rate loop's pace."""

    body: Body = Body()
    rate_loop: RateState = RateState()
    command: Command = Command()
    load: Load = Load()


class Hardware(NamedTuple):
    airframe: Airframe
    rate_loop: RateGains
    step: Value
    """s"""


def move(state: Onboard, gyro_noise: Value, hardware: Hardware) -> Onboard:
    """One step of the rate loop and the rigid body."""
    inputs = RateInput(*state.command, state.body.motion.body_rates + gyro_noise)
    loop, speeds = rate_loop.step(state.rate_loop, inputs, hardware.rate_loop)
    body = rigid_body.step(state.body, speeds, state.load, hardware.airframe, hardware.step)
    return state._replace(body=body, rate_loop=loop)


class Plant(ABC):
    """Read `measured`, then `advance` with the command."""

    truth: Motion
    measured: Motion
    specific_force: Array
    """What an accelerometer reads, m/s²."""

    def __init__(self, mission: Mission) -> None:
        self.mission, self.tick = mission, 0
        self._step = mission.period / mission.substeps
        self._rate_gains = rate_loop.rate_gains(mission.vehicle, self._step)
        late = avionics.delays(mission.vehicle, mission.period)
        motions, commands = avionics.backlog(mission.start.motion, late)
        self._sense = Tick(
            lambda earlier, truth, around, late: avionics.sense(earlier, truth, around.noise, late),
            *(motions, Motion(), Surroundings(), late),
        )
        self._relay = Tick(
            lambda earlier, command, around, late: avionics.relay(earlier, command, around.disturbance, late),
            *(commands, Command(), Surroundings(), late),
        )
        self._motions, self._commands = pack(motions), pack(commands)
        self._observe(pack(mission.start.motion), GRAVITY * UP)

    @property
    def time(self) -> float:
        """Since the start, s."""
        return self.tick * self.mission.period

    def advance(self, rate_setpoint: ArrayLike, thrust: float) -> None:
        """Fly one period. Body rates are in rad/s and the thrust in m/s²."""
        command = np.append(rate_setpoint, thrust)
        if not np.isfinite(command).all():
            raise InputError(f"the rate setpoint and the thrust must be finite, not {command}")
        self._commands, arrived = self._relay(self._commands, command, self._surroundings)
        truth, specific_force = self._fly(arrived, self._surroundings[:4], self.mission.gyro_noise(self.tick))
        self.tick += 1
        self._observe(truth, specific_force)

    def close(self) -> None:  # noqa: B027
        """Release what the plant holds."""

    @abstractmethod
    def _fly(self, command: Array, load: Array, gyro_noise: Array) -> tuple[Array, Array]:
        """The packed motion and the specific force one period on, from a packed `Command` and `Load`."""

    def _observe(self, truth: Array, specific_force: Array) -> None:
        self._surroundings = self.mission.packed_surroundings(self.tick)
        self._motions, measured = self._sense(self._motions, truth, self._surroundings)
        self.truth, self.measured = _motion(truth.copy()), _motion(measured.copy())
        self.specific_force = specific_force.copy()


class BuiltinPlant(Plant):
    def __init__(self, mission: Mission) -> None:
        super().__init__(mission)
        hardware = Hardware(rigid_body.airframe(mission.vehicle), self._rate_gains, self._step)
        state = mission.start, RateState()
        self._state = pack(state)
        self._move = Tick(_move_and_feel, state, Command(), Load(), np.zeros(3), hardware)

    def _fly(self, command: Array, load: Array, gyro_noise: Array) -> tuple[Array, Array]:
        for noise in gyro_noise:
            self._state, truth, specific_force = self._move(self._state, command, load, noise)
        return truth, specific_force


def _move_and_feel(state: Any, command: Command, load: Load, noise: Value, hardware: Hardware) -> tuple[Any, ...]:
    body, loop, *_ = move(Onboard(state[0], state[1], command, load), noise, hardware)
    acceleration = (body.motion.velocity - state[0].motion.velocity) / hardware.step
    return (body, loop), body.motion, rotation(body.motion.quaternion).T @ (acceleration + GRAVITY * UP)


def _motion(packed: Array) -> Motion:
    """As `unpack`, which is too slow for every tick."""
    return Motion(packed[:3], packed[3:6], packed[6:10], packed[10:])

"""What lies between the controllers and any simulated airframe: late, noisy measurements and late commands."""

import math
from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.motion import GRAVITY, Motion, quaternion_rate, unit
from smc_rl_control.control.tree import Array, Value, pack, stack, unpack
from smc_rl_control.control.vehicle import Vehicle
from smc_rl_control.sim.flight_scenario import SensorNoise


class Command(NamedTuple):
    """Body rates in rad/s, and the thrust in m/s²."""

    setpoint: Value = np.zeros(3)
    thrust: Value = 0.0


class Delays(NamedTuple):
    """Weights on a signal's values at this tick and before. Between ticks, a delay interpolates."""

    sensors: Value
    commands: Value


class Backlog(NamedTuple):
    """Earlier values, one to a column, newest first."""

    motions: Value
    commands: Value


def delays(vehicle: Vehicle, period: float) -> Delays:
    """With a few spare weights, so that most vehicles share one compiled graph."""

    def weights(delay: float, least: int) -> Array:
        ticks = round(delay / period, 9)
        return np.maximum(1 - np.abs(np.arange(max(least, math.ceil(ticks) + 1)) - ticks), 0)

    return Delays(weights(vehicle.sensors.delay, 2), weights(vehicle.rate_loop.command_delay, 4))


def backlog(motion: Motion, late: Delays) -> Backlog:
    """Of a vehicle that has long been standing or hovering where it is."""
    command = Command(thrust=GRAVITY * (motion.position[2] > 0))
    return Backlog(
        np.tile(pack(motion), (late.sensors.size - 1, 1)).T, np.tile(pack(command), (late.commands.size - 1, 1)).T
    )


def sense(earlier: Value, truth: Motion, noise: SensorNoise, late: Delays) -> tuple[Value, Motion]:
    """The next backlog of motions, and the measurement."""
    motions = ca.horzcat(stack(truth), earlier)
    seen = unpack(Motion(), motions @ late.sensors)
    return motions[:, :-1], Motion(
        seen.position + noise.position,
        seen.velocity + noise.velocity,
        unit(seen.quaternion + quaternion_rate(seen.quaternion, noise.angles)),
        seen.body_rates + noise.body_rates,
    )


def relay(earlier: Value, command: Command, disturbance: Value, late: Delays) -> tuple[Value, Command]:
    """The next backlog of commands, and the command that reaches the rate loop."""
    commands = ca.horzcat(stack(command), earlier)
    arrived = unpack(Command(), commands @ late.commands)
    return commands[:, :-1], arrived._replace(setpoint=arrived.setpoint + disturbance)

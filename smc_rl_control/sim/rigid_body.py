"""The Newton–Euler quadrotor, on quaternions.

m v̇ = R (Σ b Ωi² ẑ + Σ Hi) + drag · (wind − v) − m g ẑ
J ω̇ = Σ ri × (b Ωi² ẑ + Hi) − Σ si (d Ωi² + Jr Ω̇i) ẑ − ω × (Jω + Jr Σ si Ωi ẑ)
Ω̇i = (command − Ωi) / T,    Hi = −k Ωi · (rotor i's airspeed in its own plane),    si = ±1
"""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.motion import GRAVITY, UP, Motion, quaternion_rate, rotation, unit
from smc_rl_control.control.tree import Value, stack, unpack
from smc_rl_control.control.vehicle import SPINS, Vehicle

SETTLING_TIME = 0.1
"""With which a tilted vehicle comes to stand on all its legs, s."""


class Airframe(NamedTuple):
    inertia: Value
    drag: Value
    rotor_x: Value
    rotor_y: Value
    rotor_height: Value
    thrust_coefficient: Value
    torque_coefficient: Value
    rotor_drag: Value
    rotor_inertia: Value
    rotor_bandwidth: Value
    max_speed: Value


class Body(NamedTuple):
    motion: Motion = Motion()
    rotor_speeds: Value = np.zeros(4)


class Load(NamedTuple):
    """The wind in m/s in the world, and the mass in kg, with any payload at the centre of mass."""

    wind: Value = np.zeros(3)
    mass: Value = 1.0


def airframe(vehicle: Vehicle) -> Airframe:
    rotor, (x, y, _) = vehicle.rotor, vehicle.rotor_positions().T
    return Airframe(
        np.array(vehicle.inertia),
        vehicle.drag,
        x,
        y,
        rotor.height,
        rotor.thrust_coefficient,
        rotor.torque_coefficient,
        rotor.drag_coefficient,
        rotor.inertia,
        1 / rotor.time_constant,
        rotor.max_speed,
    )


def derivative(body: Body, commands: Value, load: Load, frame: Airframe) -> Body:
    """The rate of change of every part of the state, in free flight."""
    (_, velocity, quaternion, rates), speeds = body
    to_world, airspeed = rotation(quaternion), velocity - load.wind
    hub = to_world[:, :2].T @ airspeed + frame.rotor_height * ca.vertcat(rates[1], -rates[0])
    thrusts, dragging = frame.thrust_coefficient * speeds**2, frame.rotor_drag * speeds
    forward = dragging * (rates[2] * frame.rotor_y - hub[0])
    left = -dragging * (rates[2] * frame.rotor_x + hub[1])
    force = ca.vertcat(ca.sum1(forward), ca.sum1(left), ca.sum1(thrusts))

    spooling = frame.rotor_bandwidth * (ca.fmin(ca.fmax(commands, 0), frame.max_speed) - speeds)
    reaction = ca.dot(SPINS, frame.torque_coefficient * speeds**2 + frame.rotor_inertia * spooling)
    torque = ca.vertcat(
        ca.dot(frame.rotor_y, thrusts) - frame.rotor_height * force[1],
        frame.rotor_height * force[0] - ca.dot(frame.rotor_x, thrusts),
        ca.dot(frame.rotor_x, left) - ca.dot(frame.rotor_y, forward) - reaction,
    )
    momentum = frame.inertia * rates + frame.rotor_inertia * ca.dot(SPINS, speeds) * UP
    # Reciprocals are shared by the four stages of a step, and divisions would not be.
    acceleration = (to_world @ force - frame.drag * airspeed) * (1 / load.mass) - GRAVITY * UP
    spin_up = (torque - ca.cross(rates, momentum)) * (1 / frame.inertia)
    return Body(Motion(velocity, acceleration, quaternion_rate(quaternion, rates), spin_up), spooling)


def fly(body: Body, commands: Value, load: Load, frame: Airframe, duration: Value) -> Body:
    """One step of fourth-order Runge–Kutta, in free flight. The commands are rotor speeds in rad/s."""

    def slope(state: Value) -> Value:
        return stack(derivative(unpack(Body(), state), commands, load, frame))

    state = stack(body)
    first = slope(state)
    second = slope(state + duration / 2 * first)
    third = slope(state + duration / 2 * second)
    fourth = slope(state + duration * third)
    motion, speeds = unpack(Body(), state + duration / 6 * (first + 2 * (second + third) + fourth))
    return Body(motion._replace(quaternion=unit(motion.quaternion)), speeds)


def step(body: Body, commands: Value, load: Load, frame: Airframe, duration: Value) -> Body:
    """One step above the ground at z = 0, which stops the vehicle, holds it and settles it level."""
    moved, speeds = fly(body, commands, load, frame, duration)
    kept = SETTLING_TIME / (SETTLING_TIME + duration)
    settled = unit(body.motion.quaternion * ca.vertcat(1, kept, kept, 1))
    standing = Motion(ca.vertcat(body.motion.position[:2], 0), quaternion=settled)
    return Body(unpack(Motion(), ca.if_else(moved.position[2] < 0, stack(standing), stack(moved))), speeds)

"""The whole closed loop: position loop → attitude loop → the vehicle's rate loop → rigid body → sensors.

With `BacksteppingGains` in the attitude loop's place it is the position paper's six-axis controller.
"""

from typing import Any, NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control import attitude, backstepping
from smc_rl_control.control.attitude import AttitudeGains, AttitudeInput, AttitudeState
from smc_rl_control.control.backstepping import BacksteppingGains
from smc_rl_control.control.elementary import wrap
from smc_rl_control.control.frames import euler_angles
from smc_rl_control.control.motion import Motion
from smc_rl_control.control.position import PositionGains, PositionState
from smc_rl_control.control.tree import Value, stack, unpack
from smc_rl_control.sim import avionics, plant, rigid_body
from smc_rl_control.sim.avionics import Backlog, Command, Delays
from smc_rl_control.sim.flight_scenario import FlightStimulus
from smc_rl_control.sim.pilot import Guidance, guide
from smc_rl_control.sim.plant import Hardware, Onboard
from smc_rl_control.sim.rigid_body import Load


class CascadeGains(NamedTuple):
    position: PositionGains
    attitude: AttitudeGains | BacksteppingGains
    hardware: Hardware
    delays: Delays


class Totals(NamedTuple):
    """Running figures. The four columns are for the position, then for roll, pitch and yaw."""

    squared_error: Value = np.zeros(4)
    variation: Value = np.zeros(4)
    peak_error: Value = np.zeros(4)
    distance: Value = 0.0
    axis_squared: Value = np.zeros(3)
    axis_absolute: Value = np.zeros(3)
    effort: Value = 0.0
    """Σ u_sw², in which a law's NaN shows although the limiter keeps it from the vehicle."""


class CascadeState(NamedTuple):
    onboard: Onboard
    backlog: Backlog
    position: PositionState
    attitude: AttitudeState
    totals: Totals = Totals()
    last_acceleration: Value = np.zeros(3)
    last_commands: Value = np.zeros(3)


class FlightRecord(NamedTuple):
    """One tick: the truth, beside what the controllers saw and did."""

    truth: Motion = Motion()
    angles: Value = np.zeros(3)
    rotor_speeds: Value = np.zeros(4)
    load: Load = Load()
    measured: Motion = Motion()
    guidance: Guidance = Guidance()
    reference: Value = np.zeros(3)
    """The angles that the attitude loop tracks."""
    rate_setpoint: Value = np.zeros(3)


def control(
    state: CascadeState, stimulus: FlightStimulus, _: Any, gains: CascadeGains
) -> tuple[CascadeState, FlightRecord]:
    """Measure and command, once a period."""
    body, around = state.onboard.body, stimulus.surroundings
    motions, measured = avionics.sense(state.backlog.motions, body.motion, around.noise, gains.delays)
    position, guidance = guide(state.position, stimulus.cue, measured, gains.position)
    if isinstance(gains.attitude, BacksteppingGains):
        steering, setpoint, reference = state.attitude, guidance.loop.attitude, guidance.loop.attitude
        commands, effort = ca.SX.zeros(3), 0
    else:
        inputs = AttitudeInput(guidance.target, measured.quaternion, measured.body_rates, guidance.excitation)
        # On the ground the attitude cannot follow, and integrators would wind up.
        fresh = attitude.start(measured.quaternion, measured.body_rates, gains.attitude)
        before = ca.if_else(state.position.landed, stack(fresh), stack(state.attitude))
        steering, (setpoint, axes) = attitude.step(
            unpack(attitude.rest(gains.attitude), before), inputs, gains.attitude
        )
        reference, commands = ca.vertcat(*(a.reference.angle for a in axes)), ca.vertcat(*(a.command for a in axes))
        effort = sum(axis.switching**2 for axis in axes)
    sent, arrived = avionics.relay(
        state.backlog.commands, Command(setpoint, guidance.thrust), around.disturbance, gains.delays
    )

    angles, acceleration = euler_angles(body.motion.quaternion), guidance.loop.acceleration
    error = stimulus.cue.setpoint.position - body.motion.position
    sizes = ca.vertcat(ca.norm_2(error), ca.fabs(wrap(angles - reference)))
    change = ca.vertcat(ca.norm_2(acceleration - state.last_acceleration), ca.fabs(commands - state.last_commands))
    totals = Totals(
        state.totals.squared_error + sizes**2,
        state.totals.variation + change,
        ca.fmax(state.totals.peak_error, sizes),
        state.totals.distance + sizes[0],
        state.totals.axis_squared + error**2,
        state.totals.axis_absolute + ca.fabs(error),
        state.totals.effort + effort,
    )
    onboard = state.onboard._replace(command=arrived, load=around.load)
    return (
        CascadeState(onboard, Backlog(motions, sent), position, steering, totals, acceleration, commands),
        FlightRecord(body.motion, angles, body.rotor_speeds, around.load, measured, guidance, reference, setpoint),
    )


def move(state: Onboard, gyro_noise: Value, gains: CascadeGains) -> tuple[Onboard]:
    """One step of the inner loop and the rigid body."""
    if not isinstance(gains.attitude, BacksteppingGains):
        return (plant.move(state, gyro_noise, gains.hardware),)
    (motion, speeds), hardware = state.body, gains.hardware
    sensed = motion._replace(body_rates=motion.body_rates + gyro_noise)
    commands = backstepping.step(*state.command, sensed, speeds, gains.attitude)
    return (state._replace(body=rigid_body.step(state.body, commands, state.load, hardware.airframe, hardware.step)),)

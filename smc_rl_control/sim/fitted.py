"""The fitted plant of one axis, and the loop that a controller closes around it."""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control import axis
from smc_rl_control.control.axis import AxisGains, AxisInput, AxisOutput, AxisState
from smc_rl_control.control.elementary import wrap
from smc_rl_control.control.model import SampledPlant
from smc_rl_control.control.tree import Value
from smc_rl_control.sim.attitude_scenario import Stimulus


class PlantState(NamedTuple):
    motion: Value
    """[ω̇, ω, μ]"""
    pending: Value
    """Earlier commands, newest first."""


class Totals(NamedTuple):
    """Running figures of an episode."""

    squared_error: Value = 0.0
    variation: Value = 0.0
    peak_error: Value = 0.0
    effort: Value = 0.0
    """Σ u_sw², in which a law's NaN shows although the limiter keeps it from the plant."""


class LoopState(NamedTuple):
    totals: Totals
    plant: PlantState
    controller: AxisState


class LoopOutput(NamedTuple):
    """The truth beside what the controller saw and did."""

    target: Value = 0.0
    angle: Value = 0.0
    rate: Value = 0.0
    error: Value = 0.0
    measured_angle: Value = 0.0
    measured_rate: Value = 0.0
    controller: AxisOutput = AxisOutput()


def plant_template(taps: int) -> SampledPlant:
    return SampledPlant(np.zeros((3, 3)), np.zeros((3, taps)))


def plant_at_rest(taps: int) -> PlantState:
    return PlantState(np.zeros(3), np.zeros(taps - 1))


def measure(state: PlantState, stimulus: Stimulus) -> tuple[Value, Value]:
    """The noisy angle and rate."""
    return state.motion[2] + stimulus.angle_noise, state.motion[1] + stimulus.rate_noise


def advance(state: PlantState, command: Value, stimulus: Stimulus, plant: SampledPlant) -> PlantState:
    """One period on. The command is delayed and the disturbance is not."""
    acting = ca.vertcat(command, state.pending)
    return PlantState(plant.transition @ state.motion + plant.input @ (acting + stimulus.disturbance), acting[:-1])


def loop_at_rest(gains: AxisGains, taps: int) -> LoopState:
    return LoopState(Totals(), plant_at_rest(taps), axis.rest(gains))


def close_loop(
    state: LoopState, stimulus: Stimulus, plant: SampledPlant, gains: AxisGains
) -> tuple[LoopState, LoopOutput]:
    """Measure, command and move, for one period."""
    angle, rate = measure(state.plant, stimulus)
    controller, output = axis.step(
        state.controller, AxisInput(stimulus.target, angle, rate, stimulus.excitation), gains
    )
    error = wrap(state.plant.motion[2] - output.reference.angle)
    totals = Totals(
        state.totals.squared_error + error**2,
        state.totals.variation + ca.fabs(output.command - state.plant.pending[0]),
        ca.fmax(state.totals.peak_error, ca.fabs(error)),
        state.totals.effort + output.switching**2,
    )
    return (
        LoopState(totals, advance(state.plant, output.command, stimulus, plant), controller),
        LoopOutput(stimulus.target, state.plant.motion[2], state.plant.motion[1], error, angle, rate, output),
    )

"""One axis of the attitude controller: reference → estimate → signals → law → command.

`step` is the whole tick. The ROS nodes run the same stages apart.
"""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.elementary import clip, wrap
from smc_rl_control.control.estimator import Estimate, EstimatorGains, estimate, start_estimate
from smc_rl_control.control.laws.base import Law, Signals
from smc_rl_control.control.predictor import PredictorGains, predict
from smc_rl_control.control.reference import Reference, ReferenceGains, follow, start_reference
from smc_rl_control.control.surface import SurfaceGains
from smc_rl_control.control.tree import Value

HANDOVER_TIME = 0.2
"""The time constant, in s, with which a change of law blends in."""


class AxisGains(NamedTuple):
    """Every number that one axis needs. The law comes first, so that training finds its parameters at the start."""

    law: Law
    reference: ReferenceGains
    estimator: EstimatorGains
    surface: SurfaceGains
    predictor: PredictorGains
    plant_gain: Value
    limit: Value
    period: Value
    handover_decay: Value

    @property
    def taps(self) -> int:
        """How many past commands the axis remembers."""
        return int(self.estimator.plant.input.shape[1])


class OutputState(NamedTuple):
    commands: Value
    """As sent, newest first."""
    excess: Value = 0.0
    blend: Value = 0.0
    """What remains of the gap between the old and the new law's command."""


class AxisState(NamedTuple):
    reference: Value
    estimate: Estimate
    output: OutputState
    memory: Value


class AxisInput(NamedTuple):
    """In rad and rad/s. The excitation is added to the command, for identification flights."""

    target: Value = 0.0
    angle: Value = 0.0
    rate: Value = 0.0
    excitation: Value = 0.0


class AxisOutput(NamedTuple):
    command: Value = 0.0
    sigma: Value = 0.0
    equivalent: Value = 0.0
    switching: Value = 0.0
    reference: Reference = Reference()
    estimate: Estimate = Estimate()


def rest(gains: AxisGains) -> AxisState:
    """The state at rest at zero angle; also the template of the state's layout."""
    return AxisState(np.zeros(3), Estimate(), OutputState(np.zeros(gains.taps)), np.zeros(gains.law.memory_size))


def start(angle: Value, rate: Value, gains: AxisGains) -> AxisState:
    """The state that takes over a measured motion without a kick, and remembers nothing else."""
    sustaining = clip(rate / gains.plant_gain, gains.limit)
    return rest(gains)._replace(
        reference=start_reference(angle, rate),
        estimate=start_estimate(angle, rate, gains.period),
        output=OutputState(ca.repmat(sustaining, gains.taps)),
    )


def sense(reference: Reference, estimated: Estimate, output: OutputState, gains: AxisGains) -> Signals:
    """σ, u_eq and all else that a law may use."""
    surface = gains.surface

    def slide(motion: Value, wanted: Value) -> tuple[Value, Value, Value]:
        error = motion - wanted
        equivalent = ca.dot(surface.feedforward, wanted) + ca.dot(surface.feedback, motion[:2])
        return ca.dot(surface.row, error), equivalent, error

    wanted = reference.from_target()
    motion = ca.vertcat(
        estimated.acceleration, estimated.rate, wrap(estimated.angle - reference.angle) - reference.lead
    )
    ahead = predict(motion, estimated.disturbance, output.commands, gains.predictor)
    return Signals(
        *slide(motion, wanted),
        *slide(ahead, gains.predictor.reference_transition @ wanted),
        reference.acceleration,
        reference.rate,
        reference.lead,
        estimated.disturbance,
        estimated.rate_innovation,
        estimated.angle_innovation,
        output.commands[0],
        output.excess,
        gains.period,
    )


def remember(commands: Value, command: Value) -> Value:
    """The command history with one more at its head."""
    return ca.vertcat(command, commands[:-1])


def actuate(output: OutputState, wanted: Value, gains: AxisGains, handover: Value = 0) -> tuple[OutputState, Value]:
    """Limit the wanted command. On the first tick of a new law, `handover` = 1 continues from the last command."""
    # A law that returns NaN or infinity would otherwise pass the limit as a full command.
    wanted = ca.if_else(ca.fabs(wanted) < 1e30, wanted, 0)
    blend = ca.if_else(handover, output.commands[0] - wanted, gains.handover_decay * output.blend)
    command = clip(wanted + blend, gains.limit)
    return OutputState(remember(output.commands, command), wanted + blend - command, blend), command


def step(state: AxisState, inputs: AxisInput, gains: AxisGains) -> tuple[AxisState, AxisOutput]:
    """One measurement in, one rate setpoint out."""
    reference_state, reference = follow(state.reference, inputs.target, gains.reference)
    estimated = estimate(state.estimate, state.output.commands, inputs.angle, inputs.rate, gains.estimator)
    signals = sense(reference, estimated, state.output, gains)
    switching, memory = gains.law.switch(signals, state.memory)
    output, command = actuate(state.output, signals.equivalent + switching + inputs.excitation, gains)
    return (
        AxisState(reference_state, estimated, output, memory),
        AxisOutput(command, signals.sigma, signals.equivalent, switching, reference, estimated),
    )

"""The attitude controller's tick, cut where the nodes divide it. Each stage runs all three axes in one graph.

Between stages, a named tuple is laid out as in its message: each field as roll, pitch, yaw.
"""

from typing import Any

import casadi as ca
import numpy as np

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import attitude, axis
from smc_rl_control.control.attitude import AttitudeGains
from smc_rl_control.control.estimator import Estimate, estimate
from smc_rl_control.control.frames import euler_angles, euler_rates
from smc_rl_control.control.laws import Signals
from smc_rl_control.control.reference import Reference, follow
from smc_rl_control.control.tree import Array, Value

ESTIMATES, REFERENCES = (kind(*np.zeros((len(kind._fields), 3))) for kind in (Estimate, Reference))
_THREE, _QUATERNION = np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0])


def fields(kind: Any, vector: Array) -> dict[str, Array]:
    """A copy of a stage's result, as the fields of its message."""
    return dict(zip(kind._fields, vector.reshape(-1, 3).copy(), strict=True))


def _by_axis(joined: Any) -> list[Any]:
    return [joined._make(field[index] for field in joined) for index in range(3)]


def _by_field(axes: Any) -> tuple[Any, ...]:
    return tuple(zip(*axes, strict=True))


def starter(gains: AttitudeGains, part: Any) -> Tick:
    """(quaternion, body rates) → `part` of each axis's state when it takes over."""
    return Tick(lambda *inputs: (tuple(map(part, attitude.start(*inputs))),), _QUATERNION, _THREE, gains)


class Estimator:
    def __init__(self, gains: AttitudeGains) -> None:
        self._start = starter(gains, lambda state: (state.estimate, state.output.commands))
        state = tuple((each.estimate, each.output.commands) for each in attitude.rest(gains))
        self._tick = Tick(self._block, _QUATERNION, _THREE, _THREE, 1.0, state, gains)
        self._state, self._taps = self._tick.arguments[4], gains[0].taps

    def start(self, quaternion: Value, rates: Value) -> Array:
        """Start afresh. Returns the commands that would have sustained the measured motion."""
        self._state[:] = self._start(quaternion, rates)[0]
        return self._state.reshape(3, -1)[:, -self._taps].copy()

    def step(self, quaternion: Value, rates: Value, commands: Value, measured: bool = True) -> Array:
        """One period on, under the last commands. Without a measurement it only predicts."""
        self._state[:], estimates = self._tick(quaternion, rates, commands, measured)
        return estimates

    @staticmethod
    def _block(quaternion: Value, rates: Value, sent: Value, weight: Value, state: Any, gains: AttitudeGains) -> Any:
        angles, turning = euler_angles(quaternion), euler_rates(quaternion, rates)
        after = []
        for index, ((last, commands), each) in enumerate(zip(state, gains, strict=True)):
            commands = axis.remember(commands, sent[index])
            weighted = each.estimator._replace(correction=weight * each.estimator.correction)
            after.append((estimate(last, commands, angles[index], turning[index], weighted), commands))
        return tuple(after), _by_field(estimated for estimated, _ in after)


class Shaper:
    """The reference model."""

    def __init__(self, gains: AttitudeGains) -> None:
        self._start = starter(gains, lambda state: state.reference)
        self._tick = Tick(self._block, _THREE, (_THREE,) * 3, gains)
        self._state = self._tick.arguments[1]

    def start(self, quaternion: Value, rates: Value) -> None:
        self._state[:] = self._start(quaternion, rates)[0]

    def step(self, targets: Value) -> Array:
        self._state[:], references = self._tick(targets)
        return references

    @staticmethod
    def _block(targets: Value, state: Any, gains: AttitudeGains) -> Any:
        after = [follow(state[index], targets[index], each.reference) for index, each in enumerate(gains)]
        return tuple(moved for moved, _ in after), _by_field(now for _, now in after)


def switcher(gains: AttitudeGains) -> Tick:
    """(signals, memory) → u_sw, memory."""

    def block(signals: Any, memory: Any, laws: Any) -> Any:
        return _by_field(law.switch(*own) for law, *own in zip(laws, signals, memory, strict=True))

    memory = tuple(each.memory for each in attitude.rest(gains))
    return Tick(block, (Signals(),) * 3, memory, tuple(each.law for each in gains))


def sensor(gains: AttitudeGains) -> Tick:
    """(estimates, references, outputs) → signals, σ, u_eq."""

    def block(estimates: Any, references: Any, outputs: Any, gains: AttitudeGains) -> Any:
        signals = tuple(map(axis.sense, _by_axis(references), _by_axis(estimates), outputs, gains))
        return signals, *_by_field((each.sigma, each.equivalent) for each in signals)

    return Tick(block, ESTIMATES, REFERENCES, _outputs(gains), gains)


class Actuator:
    """Handover, limits and the commands under way, which outlast a change of law."""

    def __init__(self, gains: AttitudeGains) -> None:
        self._start = starter(gains, lambda state: state.output)
        self._tick = Tick(self._block, _THREE, _QUATERNION, 0.0, _outputs(gains), gains)
        self._hold = Tick(self._held, _outputs(gains))
        self.outputs = self._tick.arguments[3]

    def start(self, quaternion: Value, rates: Value) -> None:
        self.outputs[:] = self._start(quaternion, rates)[0]

    def hold(self) -> None:
        """A tick was missed, and the vehicle kept the last command."""
        self.outputs[:] = self._hold(self.outputs)[0]

    def step(self, wanted: Value, quaternion: Value, handover: bool) -> tuple[Array, Array]:
        """The commands as rates of the angles, and in the body frame."""
        self.outputs[:], commands, body = self._tick(wanted, quaternion, handover)
        return commands.copy(), body.copy()

    @staticmethod
    def _block(wanted: Value, quaternion: Value, handover: Value, outputs: Any, gains: AttitudeGains) -> Any:
        after, commands = _by_field(
            axis.actuate(outputs[index], wanted[index], each, handover) for index, each in enumerate(gains)
        )
        limits = ca.vertcat(*(each.limit for each in gains))
        return after, commands, attitude.body_setpoint(quaternion, ca.vertcat(*commands), limits)

    @staticmethod
    def _held(outputs: Any) -> Any:
        return (tuple(each._replace(commands=axis.remember(each.commands, each.commands[0])) for each in outputs),)


def _outputs(gains: AttitudeGains) -> tuple[axis.OutputState, ...]:
    return tuple(each.output for each in attitude.rest(gains))

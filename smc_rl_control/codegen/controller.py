"""One axis of a design, for a Python control loop."""

from math import isfinite

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import axis
from smc_rl_control.control.axis import AxisGains, AxisInput, AxisOutput
from smc_rl_control.control.tree import unpack
from smc_rl_control.errors import InputError

MAX_INPUT = 1e6
"""Angles and rates beyond this are no measurement."""


class AxisController:
    """Call `step` once every `period` seconds. Without a `reset`, the first step starts from its own measurement."""

    def __init__(self, gains: AxisGains) -> None:
        self.period: float = gains.period
        self.limit: float = gains.limit
        self._start = Tick(lambda *arguments: (axis.start(*arguments),), 0.0, 0.0, gains)
        self._tick = Tick(axis.step, axis.rest(gains), AxisInput(), gains)
        # Memory views read and write single numbers several times faster than arrays do.
        self._state, self._inputs, _ = (array.data for array in self._tick.arguments)
        self._next_state, self._outputs = (array.data for array in self._tick.results)
        self._started = False

    def reset(self, angle: float = 0.0, rate: float = 0.0) -> None:
        """Forget everything, and continue from the measured angle (rad) and rate (rad/s)."""
        if not abs(angle) + abs(rate) < MAX_INPUT:
            raise _bad_input(angle=angle, rate=rate)
        self._state[:] = self._start(angle, rate)[0].data
        self._started = True

    def step(self, target: float, angle: float, rate: float) -> float:
        """The rate setpoint in rad/s, from the target and measured angle in rad and the measured rate in rad/s.

        An input that is not finite raises `InputError` and leaves the controller as it was.
        """
        if not abs(target) + abs(angle) + abs(rate) < MAX_INPUT:
            raise _bad_input(target=target, angle=angle, rate=rate)
        if not self._started:
            self.reset(angle, rate)
        inputs = self._inputs
        inputs[0], inputs[1], inputs[2] = target, angle, rate  # type: ignore[call-overload]
        self._tick.run()
        self._state[:] = self._next_state
        return self._outputs[0]

    @property
    def last(self) -> AxisOutput:
        """σ, u_eq, u_sw, reference and estimate of the last step."""
        return unpack(AxisOutput(), self._tick.results[1].copy())


def _bad_input(**inputs: float) -> InputError:
    name = max(inputs, key=lambda key: abs(inputs[key]) if isfinite(inputs[key]) else float("inf"))
    return InputError(f"{name} must be a finite number below {MAX_INPUT:g}, not {inputs[name]}")

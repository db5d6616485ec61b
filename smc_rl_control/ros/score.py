"""A flight's figures, summed tick by tick as `simulate` sums them."""

import math
from typing import Any

import numpy as np

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control.elementary import wrap
from smc_rl_control.control.frames import euler_angles
from smc_rl_control.control.model import AXES
from smc_rl_control.control.motion import Motion


class Tally:
    """Error and variation of some signals, in memory that does not grow."""

    def __init__(self, size: int) -> None:
        self.squared, self.absolute, self.peak, self.variation = np.zeros((4, size))

    def add(self, errors: Any, changes: Any) -> None:
        self.squared += np.square(errors)
        self.absolute += errors
        np.maximum(self.peak, errors, out=self.peak)
        self.variation += changes


class Score:
    """`axis` is the one whose figures stand for the flight, or None for the position."""

    def __init__(self, period: float, axis: str | None, max_error: float) -> None:
        self._period, self._axis, self._max_error = period, axis, max_error
        self._attitude, self._position = Tally(3), Tally(1)
        self._commands, self._acceleration = np.zeros((2, 3))
        self._error = Tick(lambda *given: (wrap(euler_angles(given[0]) - given[1]),), np.zeros(4), np.zeros(3))
        self.ticks = self._fallbacks = 0
        self._law = ""

    def add(self, truth: Motion, reference: Any, control: Any, position: Any = None) -> None:
        self.ticks += 1
        self._fallbacks += control.fallback
        self._law = self._law if control.fallback else control.law
        errors = np.abs(self._error(truth.quaternion, reference.angle)[0])
        self._attitude.add(errors, np.abs(control.command - self._commands))
        self._commands = control.command
        if position is not None:
            change = math.dist(position.acceleration, self._acceleration)
            self._position.add(math.dist(truth.position, position.reference_position), change)
            self._acceleration = position.acceleration

    @property
    def diverged(self) -> bool:
        return not (self._attitude if self._axis else self._position).peak.max() <= self._max_error

    def figures(self) -> dict[str, Any]:
        """Without a tick, or after a divergence, there are no errors to give."""
        axes: dict[str, Any] = {name: self._figures(self._attitude, index) for index, name in enumerate(AXES)}
        return (axes[self._axis] if self._axis else self._figures(self._position, 0)) | {
            "scored": self._axis or "position",
            "axes": axes,
            "law": self._law,
            "diverged": self.diverged,
            "ticks": self.ticks,
            "fallback_ticks": self._fallbacks,
        }

    def _figures(self, tally: Tally, index: int) -> dict[str, Any]:
        ticks = max(self.ticks, 1)
        figures = {
            "rms_error": math.sqrt(tally.squared[index] / ticks),
            "mean_error": float(tally.absolute[index] / ticks),
            "peak_error": float(tally.peak[index]),
            "chatter": float(tally.variation[index] / (ticks * self._period)),
        }
        return dict.fromkeys(figures) if self.diverged or not self.ticks else figures

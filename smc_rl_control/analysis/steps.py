"""Step responses: measured where the attitude setpoint has steps, and deconvolved for the rate loop."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smc_rl_control.analysis.spectra import averaged, paired
from smc_rl_control.analysis.stretches import Stretch, within
from smc_rl_control.control.tree import Array
from smc_rl_control.logs.conventions import wrapped
from smc_rl_control.logs.flight import Signal

MIN_STEP = 0.05
"""rad"""
HOLD = (1.0, 3.0)
"""s for which a step must stand, and after which it is no longer followed."""
SETTLED = 0.05
RATE_STEP_TIME = 0.5
FINEST_STEP = 0.005
GUST_BAND = 5.0
"""rad/s"""
TYPICAL_SLOPE, DECAY_TIME = 30.0, 0.12
"""Of the rate's step response, in 1/s and s."""
MAX_SPREAD = 0.1
"""The largest standard error of a response that is shown."""
ROWS = 20_000


class StepResponse(NamedTuple):
    """To a unit step at time 0."""

    time: Array
    values: Array

    def figures(self) -> dict[str, float]:
        """Rise from 10 to 90 % and settling within 5 %, in s; NaN if that never happens."""
        outside = np.flatnonzero(np.abs(self.values - 1) > SETTLED)
        last = outside[-1] + 1 if outside.size else 0
        return {
            "rise_time": self._reaches(0.9) - self._reaches(0.1),
            "overshoot_percent": 100 * max(float(self.values.max()) - 1, 0.0),
            "settling_time": float(self.time[last]) if last < self.time.size else math.nan,
        }

    def _reaches(self, level: float) -> float:
        first = int(np.argmax(self.values >= level))
        if self.values[first] < level:
            return math.nan
        around = slice(max(first - 1, 0), first + 1)
        return float(np.interp(level, self.values[around], self.time[around]))


def attitude_step(setpoint: Signal, attitude: Signal, stretches: list[Stretch], axis: int) -> StepResponse | None:
    """The mean response to the setpoint's steps, the larger ones weighing more."""
    wanted, angle = np.unwrap(setpoint.values[:, axis]), np.unwrap(attitude.values[:, axis])
    jumps = np.diff(wanted, prepend=wanted[0] - wrapped(wanted[:1] - attitude.latest(setpoint.time[:1])[0, axis]))
    steps = []
    for index in np.flatnonzero((np.abs(jumps) >= MIN_STEP) & within(setpoint.time, stretches)):
        start = setpoint.time[index]
        after = slice(index, np.searchsorted(setpoint.time, start + HOLD[1], side="right"))
        steady = np.logical_and.accumulate(np.abs(wanted[after] - wanted[index]) <= SETTLED * abs(jumps[index]))
        held = min(setpoint.time[after][steady][-1], attitude.time[-1]) - start
        if held >= HOLD[0]:
            steps.append((start, held, jumps[index]))
    if not steps:
        return None
    starts, holds, sizes = np.array(steps).T
    time = np.arange(0, holds.min(), max(attitude.period, 0.002))
    moved = np.interp(starts[:, None] + time, attitude.time, angle)
    return StepResponse(time, sizes @ (moved - moved[:, :1]) / (sizes @ sizes))


def rate_step(setpoint: Signal, parts: list[Signal], axis: int) -> StepResponse | None:
    """From an impulse response fitted to the unbroken parts of the rate. None if the log leaves it uncertain.

    No order is assumed, only that the response dies away: a Gaussian prior whose variance decays with time.
    """
    if not parts:
        return None
    period, inputs, outputs = paired([(setpoint, part) for part in parts], axis)
    group = max(1, round(FINEST_STEP / period))
    period *= group
    time = np.arange(0, RATE_STEP_TIME, period)
    if time.size < 10:
        return None
    moments, count = np.zeros((time.size + 2, time.size + 2)), 0
    for pair in zip(inputs, outputs, strict=True):
        u, y = (averaged(values, group) for values in pair)
        # Gusts are slow, and would otherwise outweigh all else.
        u, y = (values[1:] - math.exp(-GUST_BAND * period) * values[:-1] for values in (u, y))
        for first in range(0, u.size - time.size, ROWS):
            history = sliding_window_view(u, time.size)[first : first + ROWS, ::-1]
            rows = np.column_stack([history, np.ones(len(history)), y[first + time.size - 1 :][: len(history)]])
            moments += rows.T @ rows
            count += len(rows)
    normal, projection, energy = moments[:-1, :-1], moments[:-1, -1], moments[-1, -1]
    if count < 5 * time.size or energy == 0:
        return None
    prior = np.diag(np.append(np.exp(2 * time / DECAY_TIME) / (TYPICAL_SLOPE * period) ** 2, 0))
    noise = 0.1 * energy / count
    for _ in range(3):
        inverse = np.linalg.inv(normal + noise * prior)
        taps = inverse @ projection
        noise = max(energy - 2 * taps @ projection + taps @ normal @ taps, 1e-9 * energy) / count
    spread = np.sqrt(noise * np.diag(inverse[:-1, :-1].cumsum(axis=0).cumsum(axis=1)).max())
    values = np.cumsum(taps[:-1]) - taps[:-1] / 2
    return StepResponse(time, values) if spread < MAX_SPREAD and noise * count < 0.5 * energy else None

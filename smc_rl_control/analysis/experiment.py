"""The samples of one axis, from any number of stretches and logs, laid out so that a model can be run on them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq
from scipy.interpolate import CubicSpline, PPoly

from smc_rl_control.analysis.spectra import averaged
from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Complex, Signal

FASTEST_PERIOD = 0.008
"""s. Faster rates are averaged down: above 60 Hz a gyro shows vibration, not the rate loop."""
LEAD_IN = 1.5
"""s of setpoint before each piece, in which the model forgets how it was started."""
ROUGHNESS_BANDS = 12
MAX_PIECE = 30.0
MAX_SECONDS = 300.0
"""Of a longer flight, the pieces in which the setpoint moves most are used."""


class Piece(NamedTuple):
    """An unbroken run of the rate, and the setpoint of its flight."""

    setpoint: Signal
    rate: Signal
    flight: int


class Experiment:
    """The rate is kept at its own uneven times. Only the setpoint is put on a grid, a fine one."""

    def __init__(self, pieces: list[Piece], axis: int) -> None:
        self.pieces = _most_excited(pieces, axis)
        groups = [max(1, math.ceil(FASTEST_PERIOD / piece.rate.period - 0.1)) for piece in self.pieces]
        step = min(*(group * piece.rate.period for group, piece in zip(groups, self.pieces, strict=True)), 0.016) / 4
        grids, places, times, rates, setpoints = [], [], [], [], []
        offset = 0
        for piece, group in zip(self.pieces, groups, strict=True):
            time, rate = averaged(piece.rate.time, group), averaged(piece.rate.values[:, axis], group)
            grid = np.arange(time[0] - LEAD_IN, time[-1] + 0.1, step)
            # The setpoint gets the same moving average as the rate.
            shifts = (np.arange(group) - (group - 1) / 2) * piece.rate.period
            edges = np.append(grid, grid[-1] + step) - step / 2 + shifts[:, None]
            integrals = _integrals(piece.setpoint, axis, edges.min(), edges.max())
            grids.append([np.diff(integral(edges).mean(axis=0)) / step for integral in integrals])
            places.append(offset + (time - grid[0]) / step)
            setpoints.append(averaged(piece.setpoint.at(piece.rate.time, axis), group))
            times.append(time)
            rates.append(rate)
            offset += grid.size
        sizes = [time.size for time in times]
        self.time, self.rate, self.setpoint = map(np.concatenate, (times, rates, setpoints))
        self.piece = np.repeat(np.arange(len(sizes)), sizes)
        self.flight = np.repeat([piece.flight for piece in self.pieces], sizes)
        self.seconds = sum(_duration(piece) for piece in self.pieces)
        self.period = self.seconds / self.rate.size

        self._size = next_fast_len(offset, real=True)
        frequency = rfftfreq(self._size, step)
        self.s = 2j * np.pi * frequency
        # The grid holds the means of its cells, so that a step between grid points keeps its time.
        smooth, straight = rfft(np.concatenate(grids, axis=1), self._size) / np.sinc(frequency * step)
        self._doubt = straight - smooth
        self.unseen = max(0.0 if piece.setpoint.held else piece.setpoint.period for piece in self.pieces)
        """s between samples, in which the setpoint is unknown."""
        self._transform = smooth + _roughness(smooth, frequency * max(self.unseen, step)) * self._doubt
        place = np.concatenate(places)
        self._neighbours = place.astype(int) + np.arange(-1, 3)[:, None]
        x = place % 1
        self._cubic = (
            np.array([-x * (x - 1) * (x - 2), 3 * (x * x - 1) * (x - 2), -3 * x * (x + 1) * (x - 2), x * (x * x - 1)])
            / 6
        )

    def respond(self, transfer: Complex, doubt: bool = False) -> Array:
        """The setpoint through transfer functions [..., s], at the times of the rate's samples.

        With `doubt`, how much that depends on whether the setpoint ran smooth or straight between its samples.
        """
        response = irfft(transfer * (self._doubt if doubt else self._transform), self._size)
        return (response[..., self._neighbours] * self._cubic).sum(axis=-2)


def _duration(piece: Piece) -> float:
    return float(piece.rate.time[-1] - piece.rate.time[0])


def _most_excited(pieces: list[Piece], axis: int) -> list[Piece]:
    if sum(map(_duration, pieces)) <= MAX_SECONDS:
        return pieces
    short = [
        piece._replace(rate=piece.rate.between(time[0], time[-1]))
        for piece in pieces
        for time in np.array_split(piece.rate.time, math.ceil(_duration(piece) / MAX_PIECE))
    ]
    ranks = np.argsort([-np.std(piece.setpoint.at(piece.rate.time, axis)) for piece in short])
    kept = ranks[np.cumsum([_duration(short[rank]) for rank in ranks]) <= MAX_SECONDS]
    return [short[rank] for rank in sorted(kept)]


def _roughness(transform: Complex, cycles: Array) -> Array:
    """At each frequency, in cycles per sample, the share of the setpoint that is a random walk.

    Between samples the best guess at a random walk is a straight line, and at all else a spline. The wrong one biases
    the natural frequency by up to 20 % at 50 Hz. The walk is sized by the top of the band, where little else is left.
    """
    bands = np.array_split(np.flatnonzero(cycles <= 0.5), ROUGHNESS_BANDS)
    power = np.abs(transform * np.sin(np.pi * cycles)) ** 2
    levels = np.array([power[band].mean() for band in bands])
    share = np.minimum(levels[-ROUGHNESS_BANDS // 4 :].mean() / (levels + 1e-300), 1)
    return np.interp(cycles, [cycles[band].mean() for band in bands], share)


def _integrals(signal: Signal, column: int, start: float, end: float) -> tuple[PPoly, PPoly]:
    """Of the setpoint if it ran smoothly between its samples, and if it ran straight."""
    near = signal.between(start - 1, end + 1) if signal.period < 0.2 else signal
    before = min(start, near.time[0]) - signal.period * np.array([1e3, 1])
    after = max(end, near.time[-1]) + signal.period * np.array([1, 1e3])
    time, values = np.concatenate([before, near.time, after]), np.pad(near.values[:, column], 2, mode="edge")
    if signal.held:
        steps = PPoly(values[None, :-1], time).antiderivative()
        return steps, steps
    lines = PPoly([np.diff(values) / np.diff(time), values[:-1]], time)
    return CubicSpline(time, values).antiderivative(), lines.antiderivative()

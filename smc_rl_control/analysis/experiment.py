"""The samples of one axis, from any number of stretches and logs, laid out so that a model can be run on them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Complex, Signal

FASTEST_PERIOD = 0.008
"""s. Faster rates are averaged down: above 60 Hz a gyro shows vibration, not the rate loop."""
LEAD_IN = 1.5
"""s of setpoint before each piece, in which the model forgets how it was started."""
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
            time, rate = _averaged(piece.rate.time, group), _averaged(piece.rate.values[:, axis], group)
            grid = np.arange(time[0] - LEAD_IN, time[-1] + 0.1, step)
            # The setpoint gets the same moving average as the rate.
            shifts = (np.arange(group) - (group - 1) / 2) * piece.rate.period
            local = piece.setpoint.between(grid[0] - 1, grid[-1] + 1)
            grids.append(np.mean([_cell_means(local, axis, grid + shift, step) for shift in shifts], axis=0))
            places.append(offset + (time - grid[0]) / step)
            setpoints.append(_averaged(piece.setpoint.at(piece.rate.time, axis), group))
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
        self._transform = rfft(np.concatenate(grids), self._size) / np.sinc(frequency * step)
        place = np.concatenate(places)
        self._neighbours = place.astype(int) + np.arange(-1, 3)[:, None]
        x = place % 1
        self._cubic = (
            np.array([-x * (x - 1) * (x - 2), 3 * (x * x - 1) * (x - 2), -3 * x * (x + 1) * (x - 2), x * (x * x - 1)])
            / 6
        )

    def respond(self, transfer: Complex) -> Array:
        """The setpoint through transfer functions [..., s], at the times of the rate's samples."""
        response = irfft(transfer * self._transform, self._size)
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


def _averaged(values: Array, group: int) -> Array:
    return values[: values.size // group * group].reshape(-1, group).mean(axis=1)


def _cell_means(signal: Signal, column: int, centres: Array, width: float) -> Array:
    """Exact means of the held or linearly interpolated signal, so that a step between grid points keeps its time."""
    edges = np.append(centres - width / 2, centres[-1] + width / 2)
    time = np.concatenate([[min(edges[0], signal.time[0]) - 1], signal.time, [max(edges[-1], signal.time[-1]) + 1]])
    values = np.pad(signal.values[:, column], 1, mode="edge")
    steps = np.diff(time)
    slopes = np.zeros_like(steps) if signal.held else np.diff(values) / steps
    areas = np.cumsum(steps * (values[:-1] + slopes * steps / 2))
    index = np.searchsorted(time, edges, side="right") - 1
    past = edges - time[index]
    return np.diff(np.append(0, areas)[index] + past * (values[index] + slopes[index] * past / 2)) / width

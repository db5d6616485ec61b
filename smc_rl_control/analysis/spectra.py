"""Spectra of unevenly sampled signals with gaps, averaged over overlapping Hann windows (Welch's method)."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smc_rl_control.analysis.stretches import GAP, Stretch
from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Complex, Signal

MIN_WINDOW = 16
PEAK_BINS = 3
"""On each side of a peak: the Hann window's main lobe, and a little for a frequency that wanders."""


class CrossSpectra(NamedTuple):
    """One-sided densities of an input and an output."""

    frequency: Array
    """Hz"""
    input: Array
    output: Array
    cross: Complex

    @property
    def response(self) -> Complex:
        return self.cross / (self.input + 1e-300)

    @property
    def coherence(self) -> Array:
        return np.abs(self.cross) ** 2 / (self.input * self.output + 1e-300)


class Spectrum(NamedTuple):
    frequency: Array
    """Hz"""
    density: Array
    """One-sided, in the signal's unit squared per Hz."""

    def power(self, low: float = 0.0, high: float = np.inf) -> float:
        return float(self.density[(self.frequency >= low) & (self.frequency <= high)].sum() * self.frequency[1])

    def peak(self, low: float) -> tuple[float, float]:
        """The frequency and amplitude of the strongest oscillation above a frequency; NaN if none is to be seen."""
        padded = np.pad(self.density, 1)
        tops = np.flatnonzero((self.frequency >= low) & (self.density > padded[:-2]) & (self.density >= padded[2:]))
        if not tops.size:
            return np.nan, np.nan
        top = tops[np.argmax(self.density[tops])]
        lobe = slice(max(top - 1, 0), top + 2)
        width = (PEAK_BINS + 0.5) * self.frequency[1]
        power = self.power(max(self.frequency[top] - width, low), self.frequency[top] + width)
        return max(float(np.average(self.frequency[lobe], weights=self.density[lobe])), low), float(np.sqrt(2 * power))


def unbroken(signal: Signal, stretches: list[Stretch], dropout: float = 0.05) -> list[Signal]:
    """The parts of a signal that lie within the stretches and hold no dropout."""
    parts = []
    for stretch in stretches:
        inside = signal.between(*stretch)
        cuts = np.flatnonzero(np.diff(inside.time) > max(GAP * signal.period, dropout)) + 1
        pairs = zip(np.split(inside.time, cuts), np.split(inside.values, cuts), strict=True)
        parts += [Signal(time, values, signal.source, signal.held) for time, values in pairs if time.size > 1]
    return parts


def spectrum(parts: list[Signal], column: int, seconds: float = 2.0) -> Spectrum | None:
    if not parts:
        return None
    period = _period(parts)
    transforms = _transforms([_evenly(part, column, period)[1] for part in parts], period, seconds)
    return transforms and Spectrum(transforms[0], np.mean(np.abs(transforms[1]) ** 2, axis=0))


def paired(pairs: list[tuple[Signal, Signal]], column: int) -> tuple[float, list[Array], list[Array]]:
    """Each pair is an input and an unbroken part of its output. Gives a period, and both at that period."""
    period = _period([part for _, part in pairs])
    inputs, outputs = [], []
    for driver, part in pairs:
        time, values = _evenly(part, column, period)
        outputs.append(values)
        # Holding a value delays it by half a period.
        inputs.append(np.interp(time - driver.held * driver.period / 2, driver.time, driver.values[:, column]))
    return period, inputs, outputs


def cross_spectra(pairs: list[tuple[Signal, Signal]], column: int, seconds: float = 2.0) -> CrossSpectra | None:
    period, inputs, outputs = paired(pairs, column)
    first, second = _transforms(inputs, period, seconds), _transforms(outputs, period, seconds)
    if first is None or second is None:
        return None
    (frequency, u), (_, y) = first, second
    return CrossSpectra(frequency, *(np.mean(item, axis=0) for item in (abs(u) ** 2, abs(y) ** 2, u.conj() * y)))


def averaged(values: Array, group: int) -> Array:
    """The means of consecutive groups of samples."""
    return values[: values.size // group * group].reshape(-1, group).mean(axis=1)


def _period(parts: list[Signal]) -> float:
    """The mean of the ordinary steps: stamps that are rounded, or that come in bursts, bias the median."""
    steps = np.concatenate([np.diff(part.time) for part in parts])
    usual = np.median(steps)
    return float(np.mean(steps[steps < 1.8 * usual]) if usual > 0.5 * steps.mean() else steps.mean())


def _evenly(part: Signal, column: int, period: float) -> tuple[Array, Array]:
    """Interpolation weakens high frequencies, so samples that are all but even are kept as they are."""
    values = part.values[:, column]
    if np.all(np.abs(np.diff(part.time) / period - 1) < 0.4):
        return part.time, values
    time = np.arange(part.time[0], part.time[-1], period)
    return time, np.interp(time, part.time, values)


def _transforms(series: list[Array], period: float, seconds: float) -> tuple[Array, Complex] | None:
    """The frequencies, and [window, frequency] scaled so that the mean square is a one-sided density."""
    sizes = np.sort([len(values) for values in series])
    typical = sizes[np.searchsorted(np.cumsum(sizes), sizes.sum() / 2)]
    size = int(min(max(seconds / period, MIN_WINDOW), typical)) // 2 * 2
    if size < MIN_WINDOW:
        return None
    windows = np.concatenate([sliding_window_view(item, size)[:: size // 2] for item in series if len(item) >= size])
    taper = np.hanning(size + 1)[:-1]
    transforms = np.fft.rfft((windows - windows.mean(axis=1, keepdims=True)) * taper)
    transforms[:, 1:-1] *= np.sqrt(2)
    return np.fft.rfftfreq(size, period), transforms * np.sqrt(period / (taper @ taper))

"""Closed-loop flights with a known rate loop, simulated with SciPy and nothing of ours."""

from typing import NamedTuple

import numpy as np
from scipy import signal

from smc_rl_control.logs.flight import Flight, Signal

STEP = 0.001
EXCITATIONS = ("chirp", "steps", "sticks", "gentle", "hover")


class Plant(NamedTuple):
    natural_frequency: float = 40.0
    damping: float = 0.6
    gain: float = 1.0
    delay: float = 0.0105
    """Whole steps, and the half step for which the simulator holds the setpoint."""


def coloured(rng, size, band, deviation, order=1):
    values = signal.lfilter(*signal.butter(order, band / np.pi * STEP), rng.standard_normal(size))
    return values * deviation / values.std()


def fly(plant, rng, seconds=30.0, excitation="chirp", gust=0.02, noise=0.01, attitude_gain=5.0):
    """The setpoint and the gyro at 1 kHz. The attitude loop feeds gusts and gyro noise back into the setpoint."""
    size = round(seconds / STEP)
    time = np.arange(size) * STEP
    if excitation == "chirp":
        drive = 0.5 * signal.chirp(time % 10, 0.5, 10, 15, "logarithmic", phi=90)
    elif excitation == "steps":
        drive = signal.lfilter([0.05], [1, -0.95], rng.uniform(-1.2, 1.2, size // 700 + 1).repeat(700)[:size])
    else:
        band, deviation = {"sticks": (25, 0.5), "gentle": (4, 0.3), "hover": (1, 0.02)}[excitation]
        drive = coloured(rng, size, band, deviation, order=2)
    square = plant.natural_frequency**2
    continuous = [plant.gain * square], [1, 2 * plant.damping * plant.natural_frequency, square]
    (numerator,), denominator, _ = signal.cont2discrete(continuous, STEP)
    numerator = np.append(np.zeros(int(plant.delay / STEP)), numerator)
    disturbance = signal.lfilter(numerator, denominator, coloured(rng, size, 15, gust)) + coloured(
        rng, size, 400, noise
    )
    # setpoint = drive − attitude_gain ∫gyro, gyro = G setpoint + disturbance
    integral, difference = np.array([0, attitude_gain * STEP]), [1, -1]
    opened = np.convolve(denominator, difference)
    closed = np.polynomial.polynomial.polyadd(opened, np.convolve(numerator, integral))
    setpoint = signal.lfilter(opened, closed, drive) - signal.lfilter(
        np.convolve(denominator, integral), closed, disturbance
    )
    return time, setpoint, signal.lfilter(numerator, denominator, setpoint) + disturbance


def logged(time, values, rng, frequency, jitter):
    """Samples at uneven times, a share `jitter` of a period either way, with slightly wrong stamps and a dropout."""
    moments = np.arange(rng.uniform(0.1, 0.2), time[-1] - 0.1, 1 / frequency)
    rows = np.unique(np.round((moments + rng.uniform(-jitter, jitter, moments.size) / frequency) / STEP).astype(int))
    lost = rng.uniform(0, time[-1])
    rows = rows[(time[rows] < lost) | (time[rows] > lost + 0.15)]
    columns = np.column_stack([values[rows], np.full((rows.size, 2), np.nan)])
    return Signal(time[rows] + rng.uniform(-2e-4, 2e-4, rows.size), columns, "simulated")


def roll_flight(plant, rng, frequency=100.0, jitter=0.2, **conditions):
    time, setpoint, gyro = fly(plant, rng, **conditions)
    rate, wanted = (logged(time, values, rng, frequency, jitter) for values in (gyro + rng.normal(0, 0.005), setpoint))
    return Flight("simulated", rate=rate, rate_setpoint=wanted)


def random_flight(seed):
    """A plant, how it was excited, and its flight; from a hard chirp in calm air to a hover in gusts."""
    rng = np.random.default_rng(seed)
    frequency = np.exp(rng.uniform(np.log(15), np.log(80)))
    plant = Plant(frequency, rng.uniform(0.3, 1.0), rng.uniform(0.8, 1.2), (rng.integers(0, 40) + 0.5) * STEP)
    excitation = EXCITATIONS[seed % len(EXCITATIONS)]
    flight = roll_flight(
        plant,
        rng,
        frequency=rng.choice([50, 50, 100, 250]),
        jitter=rng.uniform(0, 0.4),
        seconds=rng.uniform(20, 60),
        excitation=excitation,
        gust=np.exp(rng.uniform(np.log(0.01), np.log(0.15))),
        noise=np.exp(rng.uniform(np.log(0.003), np.log(0.04))),
        attitude_gain=min(rng.uniform(4, 7), 0.35 * plant.damping * frequency),
    )
    return plant, excitation, flight


def score(plant, model):
    """Which intervals hold the truth, and the larger relative error of natural frequency and gain."""
    holds = [low <= getattr(plant, name) <= high for name, (low, high) in model.intervals]
    return holds, max(abs(model.natural_frequency / plant.natural_frequency - 1), abs(model.gain / plant.gain - 1))

"""The figures of a flight: tracking, step response and chattering."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from smc_rl_control.analysis.spectra import Spectrum, spectrum, unbroken
from smc_rl_control.analysis.steps import StepResponse, attitude_step, rate_step
from smc_rl_control.analysis.stretches import Stretch, airborne, linear_samples, spans, within
from smc_rl_control.control.model import AXES
from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError
from smc_rl_control.logs.conventions import wrapped
from smc_rl_control.logs.flight import Flight, Signal
from smc_rl_control.logs.table import listing

CUTOFF = 2.0
"""Hz. What is faster counts as chattering."""
CHATTERING = {
    "gyro": ("Body rate", "rad/s"),
    "rate_setpoint": ("Rate setpoint", "rad/s"),
    "switching": ("Switching output", "rad/s"),
    "torque": ("Torque command", "full scale"),
}
"""The signals in which chattering is measured, with their titles and units."""


class Errors(NamedTuple):
    rmse: float
    mse: float
    mae: float
    peak: float


class Chattering(NamedTuple):
    """In the signal's own unit."""

    source: str
    sample_rate: float
    frequency: float
    """Of the strongest oscillation above the cutoff, Hz."""
    amplitude: float
    """Of a sine with that oscillation's power."""
    total_variation: float
    """Per second."""
    high_frequency_power: float
    """The mean square above the cutoff."""
    high_frequency_share: float


@dataclass(frozen=True)
class AxisMetrics:
    attitude: Errors | None
    rate: Errors | None
    chatter: float | None
    """Total variation of the rate command per second, rad/s²."""
    steps: dict[str, StepResponse]
    """Of the attitude and of the rate, where the log shows them."""
    spectra: dict[str, Spectrum]
    chattering: dict[str, Chattering]

    def figures(self) -> dict[str, Any]:
        return {
            "rms_error": self.attitude and self.attitude.rmse,
            "chatter": self.chatter,
            "attitude_error": self.attitude and self.attitude._asdict(),
            "rate_error": self.rate and self.rate._asdict(),
            "step_response": {name: step.figures() for name, step in self.steps.items()},
            "chattering": {name: item._asdict() for name, item in self.chattering.items()},
        }


@dataclass(frozen=True)
class Metrics:
    flight: Flight
    stretches: list[Stretch]
    """What the figures are taken over."""
    cutoff: float
    notes: list[str]
    axes: dict[str, AxisMetrics]
    position_error: Signal | None
    position: dict[str, Errors]
    """Of x, y, z and the distance."""
    position_chatter: float | None
    """Total variation of the commanded acceleration per second, m/s³."""

    @property
    def seconds(self) -> float:
        return float(sum(end - start for start, end in self.stretches))

    def figures(self) -> dict[str, Any]:
        """`rms_error` and `chatter` are those that `fly` gives: of the position loop if ours flew, else of roll."""
        axes = {name: axis.figures() for name, axis in self.axes.items()}
        headline = {key: axes["roll"][key] for key in ("rms_error", "chatter")}
        if self.position and self.position_chatter is not None:
            headline = {"rms_error": self.position["distance"].rmse, "chatter": self.position_chatter}
        return {
            "name": self.flight.name,
            "format": self.flight.format,
            "seconds": self.seconds,
            **headline,
            "axes": axes,
            "position": {name: errors._asdict() for name, errors in self.position.items()},
            "stretches": self.stretches,
            "contents": [channel._asdict() for channel in self.flight.contents],
            "notes": self.notes,
        }


def measure(flight: Flight, cutoff: float = CUTOFF) -> Metrics:
    """Over the time in the air; over the whole log if it is our own, or if the vehicle never flew."""
    if not 0 < cutoff < math.inf:
        raise InputError(f"the cutoff must be above 0 Hz, not {cutoff}")
    notes = [*flight.notes, *(f"Not shown, since {question}." for question in flight.questions.values())]
    moving = [signal for signal in (flight.gyro, flight.attitude, flight.position, flight.rate_setpoint) if signal]
    if not moving and flight.questions:
        raise InputError(f"{flight.name}: {'; '.join(flight.questions.values())}")
    stretches, grounded = airborne(flight)
    if grounded and flight.window and moving:
        raise InputError(f"{flight.name}: {grounded}")
    if not moving:
        notes.append(
            f"No rates, attitude or position were found among {listing(channel.name for channel in flight.contents)}. "
            "Name them with --rate and --angle, and give their --unit."
        )
    elif grounded or (flight.command and not flight.window):
        stretches = [(min(signal.time[0] for signal in moving), max(signal.time[-1] for signal in moving))]
        if grounded and not flight.command:
            notes.append(f"The figures are of the whole log, since {grounded}.")
    axes = {str(name): _axis(flight, stretches, axis, cutoff) for axis, name in enumerate(AXES)}
    offset, position = difference(flight.position, flight.position_setpoint, stretches), {}
    if offset:
        named = {name: offset.values[:, axis] for axis, name in enumerate("xyz") if offset.has(axis)}
        named["distance"] = np.linalg.norm(list(named.values()), axis=0)
        position = {name: _errors(values) for name, values in named.items()}
    jerk = _own_chatter(flight.acceleration_command, stretches, slice(None))
    return Metrics(flight, stretches, cutoff, notes, axes, offset, position, jerk)


def difference(actual: Signal | None, wanted: Signal | None, stretches: list[Stretch]) -> Signal | None:
    """Actual less wanted, at the times of the first at which the second is known."""
    if actual is None or wanted is None:
        return None
    known = [(part.time[0], part.time[-1]) for part in unbroken(wanted, stretches, dropout=1.0)]
    rows = within(actual.time, known)
    time = actual.time[rows]
    values = actual.values[rows] - np.column_stack([wanted.at(time, axis) for axis in range(3)])
    return Signal(time, values) if np.isfinite(values).any() else None


def attitude_error(flight: Flight, stretches: list[Stretch]) -> Signal | None:
    """Against the reference model in our own bags, and against the setpoint in others."""
    wanted = flight.reference or flight.attitude_setpoint
    smooth = wanted and Signal(wanted.time, np.unwrap(wanted.values, axis=0), held=wanted.held)
    error = difference(flight.attitude, smooth, stretches)
    return error and Signal(error.time, wrapped(error.values))


def _axis(flight: Flight, stretches: list[Stretch], axis: int, cutoff: float) -> AxisMetrics:
    signals = {
        role: signal for role, signal in flight.signals.items() if signal.values.shape[1] == 3 and signal.has(axis)
    }
    spectra, chattering, steps = {}, {}, {}
    for role in CHATTERING:
        parts = unbroken(signals[role], stretches) if role in signals else []
        if power := spectrum(parts, axis):
            spectra[role], chattering[role] = power, _chattering(parts, power, axis, cutoff)
    # Our position loop's targets lead the attitude that it wants.
    if {"attitude", "attitude_setpoint"} <= signals.keys() and flight.acceleration_command is None:
        steps["attitude"] = attitude_step(signals["attitude_setpoint"], signals["attitude"], stretches, axis)
    if {"rate", "rate_setpoint"} <= signals.keys():
        rate, setpoint = signals["rate"], signals["rate_setpoint"]
        usable = linear_samples(flight, rate, setpoint, stretches, axis)
        steps["rate"] = rate_step(setpoint, unbroken(rate, spans(rate.time, usable)), axis)
    chatter = _own_chatter(flight.command, stretches, slice(axis, axis + 1))
    if chatter is None and "rate_setpoint" in chattering:
        chatter = chattering["rate_setpoint"].total_variation
    of_attitude, of_rate = (
        _errors(error.values[:, axis]) if error and error.has(axis) else None
        for error in (attitude_error(flight, stretches), difference(flight.rate, flight.rate_setpoint, stretches))
    )
    return AxisMetrics(
        of_attitude, of_rate, chatter, {name: step for name, step in steps.items() if step}, spectra, chattering
    )


def _errors(values: Array) -> Errors:
    square = float(np.mean(values**2))
    return Errors(math.sqrt(square), square, float(np.mean(np.abs(values))), float(np.max(np.abs(values))))


def _chattering(parts: list[Signal], power: Spectrum, axis: int, cutoff: float) -> Chattering:
    variation = sum(np.abs(np.diff(part.values[:, axis])).sum() for part in parts)
    seconds = sum(part.time[-1] - part.time[0] for part in parts)
    total = sum(np.var(part.values[:, axis]) * (part.time[-1] - part.time[0]) for part in parts) / seconds
    high = power.power(cutoff)
    share = min(high / total, 1.0) if total else 0.0
    return Chattering(
        parts[0].source,
        float(2 * power.frequency[-1]),
        *power.peak(cutoff),
        float(variation / seconds),
        high,
        float(share),
    )


def _own_chatter(command: Signal | None, stretches: list[Stretch], columns: slice) -> float | None:
    """As `simulate` and `fly` count it: the first command is a change from 0, and each lasts one period."""
    if command is None or not (rows := within(command.time, stretches)).any():
        return None
    changes = np.linalg.norm(np.diff(command.values[:, columns], axis=0, prepend=0), axis=1)
    return float(changes[rows].mean() / command.period)

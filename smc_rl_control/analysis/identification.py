"""The rate loop's model from flights, with a verdict on whether the data pins it down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from smc_rl_control.analysis import trust
from smc_rl_control.analysis.estimation import LOWER, UPPER, Fit, first_guess, natural, transfer
from smc_rl_control.analysis.experiment import Experiment, Piece
from smc_rl_control.analysis.spectra import CrossSpectra, cross_spectra, unbroken
from smc_rl_control.analysis.stretches import Stretch, airborne, linear_samples, spans
from smc_rl_control.control.model import AXES, Intervals, Model, ModelAxes, RateModel
from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.logs.flight import Flight, Mask, Signal
from smc_rl_control.logs.table import listing

MIN_SAMPLE_RATE = 24.0
MIN_SECONDS = 5.0
MIN_PIECE = 0.6
TRAINING_SHARE = 0.6

HOW_TO_FLY = (
    "Fly for 30 s or more in calm air, with quick, sharp stick movements on one axis after another, or with a chirp "
    "(the scenario 'chirp', ArduPilot's SystemID mode, PX4's autotune)."
)
HOW_TO_LOG = {
    "PX4 ULog": "To log fast enough, add 'High rate' to SDLOG_PROFILE.",
    "ArduPilot DataFlash": "To log RATE fast enough, set bit 0 (Fast Attitude) of LOG_BITMASK.",
}
HOW_TO_LOG_ANY = "Log the rate setpoint and the gyro at 50 Hz or faster."


class Data(NamedTuple):
    """A flight that can be used."""

    flight: Flight
    rate: Signal
    setpoint: Signal
    stretches: list[Stretch]


@dataclass(frozen=True)
class AxisResult:
    reason: str | None
    """Why it is not trusted."""
    model: RateModel | None = None
    """None if there was nothing to fit."""
    trivial_fit_percent: float = math.nan
    """Of ŷ = setpoint, on the same held-out samples as the model's fit."""
    coherence: float = math.nan
    """Between setpoint and rate, averaged from ωn/3 to ωn."""
    seconds: float = 0.0
    spectra: CrossSpectra | None = None

    @property
    def trusted(self) -> bool:
        return self.reason is None

    def doubted(self, reason: str) -> "AxisResult":
        return replace(self, reason=reason, model=self.model and self.model.replace(trusted=False, reason=reason))

    def figures(self) -> dict[str, Any]:
        model = self.model.model_dump() if self.model else dict.fromkeys(RateModel.model_fields)
        own = ("trusted", "reason", "trivial_fit_percent", "coherence", "seconds")
        return model | {name: getattr(self, name) for name in own}


@dataclass(frozen=True)
class Identification:
    axes: dict[str, AxisResult]
    flights: Sequence[Flight]
    stretches: list[list[Stretch]]
    """For each flight, when it was in the air."""
    notes: list[str]

    @property
    def trusted(self) -> bool:
        """Whether a design can be made: yaw has a cautious stand-in."""
        return self.axes["roll"].trusted and self.axes["pitch"].trusted

    @property
    def model(self) -> Model:
        source = f"identified from {', '.join(flight.name for flight in self.flights)}"
        return Model(source=source, axes=ModelAxes(**{name: axis.model for name, axis in self.axes.items()}))

    @property
    def refusal(self) -> str | None:
        """Why roll or pitch is not trusted, and how to fly and log so that they will be."""
        reasons = {name: self.axes[name].reason for name in ("roll", "pitch") if not self.axes[name].trusted}
        if not reasons:
            return None
        if reasons.get("roll") == reasons.get("pitch"):
            why = f"{reasons['roll']}."
        else:
            why = " ".join(f"{name}: {reason}." for name, reason in reasons.items())
        return f"no model to trust: {why}\n{HOW_TO_FLY} {HOW_TO_LOG.get(self.flights[0].format, HOW_TO_LOG_ANY)}"

    def trusted_model(self) -> Model:
        if self.refusal:
            raise RefusalError(self.refusal)
        return self.model

    def figures(self) -> dict[str, Any]:
        logs = zip(self.flights, self.stretches, strict=True)
        return {
            "trusted": self.trusted,
            "axes": {name: axis.figures() for name, axis in self.axes.items()},
            "logs": [{"name": flight.name, "format": flight.format, "airborne": air} for flight, air in logs],
            "notes": self.notes,
        }


def identify(flights: Sequence[Flight]) -> Identification:
    """Fit each axis to all the flights together. They must be of one vehicle, with one tuning."""
    several = len(flights) > 1
    notes = [f"{flight.name}: " * several + note for flight in flights for note in flight.notes]
    usable, obstacles, in_the_air = [], [], []
    for flight in flights:
        stretches, grounded = airborne(flight)
        in_the_air.append(stretches)
        try:
            usable.append(_usable(flight, stretches, grounded))
        except RefusalError as obstacle:
            obstacles.append(f"{flight.name}: " * several + str(obstacle))
    if usable:
        notes += [f"Left out {obstacle}." for obstacle in obstacles]
        axes = {str(name): _identify_axis(usable, axis) for axis, name in enumerate(AXES)}
    else:
        axes = dict.fromkeys(AXES, AxisResult("; ".join(obstacles)))
    return Identification(axes, flights, in_the_air, notes)


def _usable(flight: Flight, stretches: list[Stretch], grounded: str | None) -> Data:
    rate, setpoint = flight.rate, flight.rate_setpoint
    if rate is None or setpoint is None:
        raise _lack(flight)
    if grounded:
        raise RefusalError(grounded)
    # A held setpoint is known between its samples, however few they are.
    slowest = rate if setpoint.held or rate.period >= setpoint.period else setpoint
    if slowest.period > 1 / MIN_SAMPLE_RATE:
        raise RefusalError(
            f"{slowest.source} is logged at {1 / slowest.period:.0f} Hz, which is too slow to show the rate loop"
        )
    return Data(flight, rate, setpoint, stretches)


def _lack(flight: Flight) -> Exception:
    missing = [role for role in ("rate", "rate_setpoint") if role not in flight.signals]
    absent = [role for role in missing if role not in flight.questions]
    contents = listing(channel.name for channel in flight.contents)
    if not absent:
        return InputError(f"{flight.name}: {'; '.join(flight.questions[role] for role in missing)}")
    what = " and no ".join("body rates" if role == "rate" else "rate setpoint" for role in absent)
    if flight.format == "CSV" and not flight.attitude_setpoint:
        return InputError(
            f"{flight.name}: found no {what} among the columns {contents}. "
            "Name them with --rate and --setpoint, and give their --unit"
        )
    if flight.attitude_setpoint and absent == ["rate_setpoint"]:
        return RefusalError("the log holds attitude setpoints only, and no rate setpoint")
    return RefusalError(f"the log holds no {what}, only {contents}")


def _identify_axis(usable: list[Data], axis: int) -> AxisResult:
    usable = [data for data in usable if data.rate.has(axis) and data.setpoint.has(axis)]
    if not usable:
        return AxisResult("the log lacks the rate or the setpoint of this axis")
    result = _fit_axis(usable, axis)
    flight, rate, _, stretches = usable[0]
    if not result.trusted and flight.gyro and (cause := trust.aliasing(flight.gyro, rate, stretches, axis)):
        return result.doubted(cause)
    return result


def _fit_axis(usable: list[Data], axis: int) -> AxisResult:
    pieces = [piece for index, data in enumerate(usable) for piece in _pieces(data, index, axis)]
    seconds = sum(piece.rate.time[-1] - piece.rate.time[0] for piece in pieces)
    if seconds < MIN_SECONDS:
        flown = sum(end - start for data in usable for start, end in data.stretches)
        why = f"of {flown:.1f} s in the air, only {seconds:.1f} s are free of saturation, dropouts and blows"
        return AxisResult(
            f"{why if flown > MIN_SECONDS else f'it flew for {flown:.1f} s'}, and {MIN_SECONDS:g} s are needed"
        )
    experiment = Experiment(pieces, axis)
    spectra = cross_spectra([(piece.setpoint, piece.rate) for piece in experiment.pieces], axis)
    for name, values in (("setpoint", experiment.setpoint), ("rate", experiment.rate)):
        if np.std(values) < 1e-5:
            return AxisResult(f"the {name} never moves")
    held_out = _held_out(experiment)
    whole, part = Fit(experiment, np.ones_like(held_out)), Fit(experiment, ~held_out)
    if spectra is None or len(part.lags) < 50:
        return AxisResult("dropouts and saturation leave no stretch long enough to fit")

    estimate = whole.solve(first_guess(spectra))
    margins, inflation = whole.margins(estimate)
    error = experiment.rate - experiment.respond(transfer(part.solve(estimate.parameters).parameters, experiment.s))
    fit_percent = _fit_percent(experiment, error - error[~held_out].mean(), held_out)
    if fit_percent < trust.MIN_FIT:
        margins = UPPER - LOWER  # What feedback does to such a fit has no bound.
    frequency, damping, gain, delay = map(_rounded, natural(estimate.parameters))
    low, high = (natural(np.clip(estimate.parameters + side * margins, LOWER, UPPER)) for side in (-1, 1))
    model = RateModel(
        natural_frequency=frequency,
        damping=damping,
        gain=gain,
        delay=delay,
        fit_percent=round(fit_percent, 1),
        intervals=Intervals(
            **{name: (_rounded(low[at]), _rounded(high[at])) for at, name in enumerate(Intervals.model_fields)}
        ),
    )
    around = np.interp(np.linspace(1 / 3, 1, 16) * frequency / math.tau, spectra.frequency, spectra.coherence)
    trivial = _fit_percent(experiment, experiment.rate - experiment.setpoint, held_out)
    result = AxisResult(None, model, round(trivial, 1), round(float(around.mean()), 2), experiment.seconds, spectra)
    doubt = trust.doubt(model, trivial, margins, experiment) or trust.rival(whole, estimate, margins, inflation)
    return result.doubted(doubt) if doubt else result


def _pieces(data: Data, index: int, axis: int) -> list[Piece]:
    usable = linear_samples(data.flight, data.rate, data.setpoint, data.stretches, axis)
    parts = unbroken(data.rate, spans(data.rate.time, usable))
    long_enough = (part for part in parts if part.time[-1] - part.time[0] >= MIN_PIECE and part.time.size >= 16)
    return [Piece(data.setpoint, part, index) for part in long_enough]


def _held_out(experiment: Experiment) -> Mask:
    """The end of the flight; or, if nearly all the movement is on one side of that, blocks from all over it."""
    index = np.arange(experiment.rate.size)
    held_out = index >= TRAINING_SHARE * index.size
    energy = (experiment.setpoint - experiment.setpoint.mean()) ** 2
    if 0.03 < energy[held_out].sum() / energy.sum() < 0.9:
        return held_out
    return index * experiment.period / 3 % 1 >= TRAINING_SHARE


def _fit_percent(experiment: Experiment, error: Array, samples: Mask) -> float:
    rate = experiment.rate[samples]
    return float(100 * (1 - np.linalg.norm(error[samples]) / (np.linalg.norm(rate - rate.mean()) + 1e-12)))


def _rounded(value: float) -> float:
    return round(float(f"{value:.4g}"), 5)

"""The tests that a fitted model must pass. Each gives its objection, or None."""

import math

import numpy as np

from smc_rl_control.analysis.estimation import Estimate, Fit, natural
from smc_rl_control.analysis.experiment import Experiment
from smc_rl_control.analysis.spectra import spectrum, unbroken
from smc_rl_control.analysis.stretches import Stretch
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Signal

MIN_FIT = 50.0
MAX_ERROR = 0.2
"""A trusted natural frequency or gain is off by less than this share."""
MAX_MARGIN = 0.165
"""Of the 95 % interval of ln ωn or ln K."""
COARSE = 1.1
"""rad of the natural cycle between two samples."""
MIN_EVIDENCE = 5.0
"""χ² by which a model that is off by `MAX_ERROR` must fit worse."""


def doubt(model: RateModel, trivial: float, margins: Array, experiment: Experiment) -> str | None:
    """The first test of trust that the model fails."""
    fit = model.fit_percent or 0.0
    if np.corrcoef(experiment.setpoint, experiment.rate)[0, 1] < -0.5 and fit < MIN_FIT:
        return "the rate runs against its setpoint: one of them has the other sign (put a minus before its column)"
    if max(fit, trivial) >= MIN_FIT and 100 - fit > 0.95 * (100 - trivial):
        return f"the setpoint moves so slowly that it alone predicts the rate as well ({trivial:.0f} % to {fit:.0f} %)"
    if fit < MIN_FIT:
        return (
            f"the model predicts only {fit:.0f} % of the rate that it was not fitted to, and {MIN_FIT:g} % is needed: "
            "disturbances, not the setpoint, move the vehicle"
        )
    if not 0.4 < model.gain < 2.5:
        return f"the gain is {model.gain:.3g}, far from 1: the rate and its setpoint may be in different units"
    for name, margin in (("natural frequency", margins[0]), ("gain", margins[2])):
        if margin > MAX_MARGIN:
            spread = f"to ± {100 * margin:.0f} %" if margin < 1 else "to within a factor of 3 or more"
            return f"the {name} is known only {spread}: the setpoint moves too little or too slowly"
    # With few samples of the setpoint in a cycle, the timing of its steps biases the fit, and a wider berth is needed.
    coarseness = model.natural_frequency * experiment.unseen / COARSE
    if model.natural_frequency * experiment.period > 0.6 * math.pi or margins[0] * coarseness**2 > MAX_MARGIN:
        return (
            f"a natural frequency of {model.natural_frequency:.0f} rad/s is too fast to be pinned down "
            f"by samples at {1 / max(experiment.period, experiment.unseen):.0f} Hz"
        )
    if model.gain < 0.8 and fit < 80:
        return f"a gain of {model.gain:.2f} at a fit of {fit:.0f} % is the mark of feedback with too little excitation"
    return None


def rival(fit: Fit, estimate: Estimate, margins: Array, inflation: Array) -> str | None:
    """Natural frequency trades against delay along a curved valley, which the intervals see only at one point."""
    if margins[0] < MAX_MARGIN / 5:
        return None
    for ratio in (1 + MAX_ERROR, 1 - MAX_ERROR):
        other = fit.solve(estimate.parameters - [math.log(ratio), 0, 0, 0], fixed=0)
        if len(fit.lags) * (other.cost / estimate.cost - 1) < MIN_EVIDENCE * inflation[0]:
            return (
                f"a natural frequency of {natural(other.parameters)[0]:.0f} rad/s fits nearly as well: "
                "the setpoint moves too little or too slowly"
            )
    return None


def aliasing(gyro: Signal, rate: Signal, stretches: list[Stretch], axis: int) -> str | None:
    """Whether a faster gyro shows that most of the motion is an oscillation which the rate's samples cannot hold."""
    power, seen = (spectrum(unbroken(signal, stretches), axis) for signal in (gyro, rate))
    if power is None or seen is None:
        return None
    frequency, amplitude = power.peak(0.55 / rate.period)
    alias = abs(frequency - np.round(frequency * rate.period) / rate.period)
    # An alias near 0 Hz cannot be told from the flight's own motion.
    if alias > 2 and amplitude**2 / 2 > 0.3 * power.power() and seen.power(alias - 2, alias + 2) > 0.3 * seen.power():
        return (
            f"the vehicle oscillates at {frequency:.1f} Hz ({gyro.source}), which {rate.source} "
            f"at {1 / rate.period:.0f} Hz aliases to {alias:.0f} Hz; cure the oscillation first"
        )
    return None

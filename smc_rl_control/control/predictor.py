"""Where vehicle and reference will be when this tick's command takes effect, one delay τ from now."""

from typing import NamedTuple

import numpy as np

from smc_rl_control.control.model import RateModel, hold
from smc_rl_control.control.reference import ReferenceModel
from smc_rl_control.control.tree import Value


class PredictorGains(NamedTuple):
    transition: Value
    input: Value
    """On the commands still under way, newest first."""
    disturbance_input: Value
    reference_transition: Value


def predictor_gains(model: RateModel, reference: ReferenceModel, period: float, taps: int) -> PredictorGains:
    plant = model.natural_frequency, model.damping, model.gain
    transition, held = hold(*plant, model.delay)
    # The command of j ticks ago acts from j to j − 1 periods before the end of the prediction.
    _, since = hold(*plant, np.minimum(np.arange(taps) * period, model.delay))
    return PredictorGains(transition, np.diff(since, axis=0).T, held, reference.transition(model.delay))


def predict(motion: Value, disturbance: Value, commands: Value, gains: PredictorGains) -> Value:
    """X(t + τ), from the commands sent so far, newest first."""
    return gains.transition @ motion + gains.input @ commands[:-1] + gains.disturbance_input * disturbance

"""Hurries the attitude loop's reference model from outside, by leading it with the target.

The position loop runs its own copy of the model and closes a state feedback around that copy. No measurement enters
the feedback, so the attitude loop and its certificate stay as they are: it only sees another target.
"""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.elementary import clip
from smc_rl_control.control.reference import ReferenceGains, follow
from smc_rl_control.control.tree import Array, Value

POLES = np.array([-0.8 + 0.6j, -0.8 - 0.6j, -4.0])
"""Of the shaped model, per unit of bandwidth."""
MAX_LEAD = 2.0
"""rad; well short of π, where the model would turn the other way."""


class ShapingGains(NamedTuple):
    reference: ReferenceGains
    feedback: Value


def shaping_gains(reference: ReferenceGains, bandwidth: float, period: float) -> ShapingGains:
    """Ackermann's formula, on the sampled model with the lead as its input."""
    by_lead = (np.eye(3) - reference.transition)[:, 2]
    free = reference.transition + np.outer(by_lead, [0, 0, 1])
    powers: list[Array] = [np.linalg.matrix_power(free, power) for power in range(4)]
    wanted = np.tensordot(np.poly(np.exp(POLES * bandwidth * period)).real[::-1], powers, 1)
    return ShapingGains(reference, np.linalg.solve(np.column_stack([each @ by_lead for each in powers[:3]]), wanted)[2])


def shaped_lag(bandwidth: float) -> float:
    """Of the shaped model behind a ramp, s."""
    return float(-np.sum(1 / POLES).real / bandwidth)


def shape(state: Value, wanted: Value, gains: ShapingGains) -> tuple[Value, Value]:
    """The copy's next state, and the target that brings the reference to the wanted angle."""
    lead = -ca.dot(gains.feedback, state - ca.vertcat(0, 0, wanted))
    target = state[2] + clip(lead, ca.fmin(gains.reference.max_lead, MAX_LEAD))
    return follow(state, target, gains.reference)[0], target

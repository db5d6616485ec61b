"""The reference model, which turns a target angle r into a trajectory Xm = [ω̇m, ωm, μm].

Ẋm = Am Xm + Bm r,    det(sI − Am) = s³ + a0 s² + a1 s + a2,    unit gain from r to μm
"""

from typing import NamedTuple, Self

import casadi as ca
import numpy as np
from pydantic import Field, model_validator
from scipy.linalg import expm

from smc_rl_control.control.elementary import clip, wrap
from smc_rl_control.control.model import companion
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.files import Section

RATE_SHARE = 0.7
"""The share of the command limit that the reference may use; feedback keeps the rest."""


class ReferenceGains(NamedTuple):
    transition: Value
    max_lead: Value


class Reference(NamedTuple):
    """The reference at this tick, in rad/s², rad/s and rad. `lead` is the target less the reference angle."""

    acceleration: Value = 0.0
    rate: Value = 0.0
    angle: Value = 0.0
    lead: Value = 0.0

    def from_target(self) -> Value:
        """Xm measured from the target, where it decays freely."""
        return ca.vertcat(self.acceleration, self.rate, -self.lead)


class ReferenceModel(Section):
    """The defaults are the attitude paper's."""

    a0: float = Field(49.594, gt=0, le=1e4)
    a1: float = Field(320.0, gt=0, le=1e7)
    a2: float = Field(700.0, gt=0, le=1e10)

    @model_validator(mode="after")
    def _check_stable(self) -> Self:
        if self.a0 * self.a1 <= self.a2:
            raise ValueError("the reference model is unstable: a0 · a1 must exceed a2")
        return self

    def state_matrix(self) -> Array:
        return companion(self.a0, self.a1, self.a2)

    def transition(self, duration: float) -> Array:
        return np.asarray(expm(self.state_matrix() * duration))

    def gains(self, period: float, max_rate: float) -> ReferenceGains:
        # A constant lead settles at the rate lead · a2 / a1.
        return ReferenceGains(self.transition(period), RATE_SHARE * max_rate * self.a1 / self.a2)


def start_reference(angle: Value, rate: Value) -> Value:
    """The state that continues the measured motion."""
    return ca.vertcat(0, rate, wrap(angle))


def follow(state: Value, target: Value, gains: ReferenceGains) -> tuple[Value, Reference]:
    """One tick toward the target, the short way round and no faster than the vehicle may turn."""
    now = Reference(state[0], state[1], state[2], clip(wrap(target - state[2]), gains.max_lead))
    moved = gains.transition @ now.from_target()
    return ca.vertcat(moved[0], moved[1], wrap(now.angle + now.lead + moved[2])), now

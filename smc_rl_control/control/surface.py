"""The sliding surface and the equivalent control.

    σ = S (X − Xm),    S ∝ BᵀP,    PA + AᵀP − PBBᵀP + Q = 0

The equivalent control is the command that, held for one period T, leaves σ unchanged:

    u_eq = (SΓ)⁻¹ S [(Φm − I)(Xm − [0, 0, r]) − (Φ − I) X]

As T → 0 this is the attitude paper's eq. 14. S is scaled so that SΓ = T. Then σ is in rad, σ̇ = u_sw, and the
paper's K_sw is −c with c in rad/s.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field
from scipy.linalg import solve_continuous_are

from smc_rl_control.control.model import RateModel, hold
from smc_rl_control.control.reference import ReferenceModel
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.files import Section


class SurfaceGains(NamedTuple):
    row: Value
    feedback: Value
    """On the estimated acceleration and rate; the angle drops out."""
    feedforward: Value


class Surface(Section):
    """The diagonal of Q."""

    acceleration: float = Field(ge=1e-12, le=1e9)
    rate: float = Field(ge=1e-12, le=1e9)
    angle: float = Field(ge=1e-12, le=1e9)

    @classmethod
    def initial(cls, model: RateModel) -> "Surface":
        """Light weights. The sliding poles stay near the plant's, so u_eq feeds little back through the delay."""
        scale = model.natural_frequency**2
        return cls(
            acceleration=0.1 / scale / model.gain**2, rate=0.1 / model.gain**2, angle=scale / 100 / model.gain**2
        )

    def riccati_row(self, model: RateModel) -> Array:
        """BᵀP, unscaled."""
        a, b = model.state_space()
        weights = np.diag([self.acceleration, self.rate, self.angle])
        return np.asarray(b @ solve_continuous_are(a, b[:, None], weights, 1.0))

    def gains(self, model: RateModel, reference: ReferenceModel, period: float) -> SurfaceGains:
        transition, held = hold(model.natural_frequency, model.damping, model.gain, period)
        row = self.riccati_row(model)
        row *= period / (row @ held)
        feedback = -row @ (transition - np.eye(3)) / period
        return SurfaceGains(row, feedback[:2], row @ (reference.transition(period) - np.eye(3)) / period)


def matching_gains(model: RateModel, reference: ReferenceModel) -> tuple[float, Array]:
    """The paper's K1 and K2, with Bm = B K1 and Am − A = B K2."""
    a, b = model.state_space()
    return reference.a2 / b[0], (reference.state_matrix() - a)[0] / b[0]

"""Our learned law: linear feedback with memory, and a recurrent layer that learns the plant while the reference moves.

    u  = u₀ + wᵀz + hᵀGφ,    u₀ = u_eq(t + τ) − d̂
    m⁺ = m + r ⊙ (B s − m)
    h⁺ = clip(h + T (η (a ⊙ b − f² ⊙ b² ⊙ h) − leak h), ±1),    a = softsign(A z),  b = softsign(C φ)

φ is the reference's acceleration, rate and lead. s adds the predicted errors, the innovations and the last command
less u₀, and z adds the filtered signals m. The product a ⊙ b correlates the errors with the manoeuvre, so h comes to
hold how this plant's gain and delay differ from the model's, and corrects the feed-forward.

Whatever the weights, |h| ≤ 1, so the network adds at most Σ|Gφ|, and nothing once the reference has settled. What
remains is linear, which is why `certify` can cover it. s and m vanish at rest under a constant disturbance, so that
leaves no steady error.
"""

from typing import Annotated, ClassVar, Literal, Self

import casadi as ca
import numpy as np

from smc_rl_control.control.elementary import clip, softsign
from smc_rl_control.control.laws.base import Law, Signals, safe_slope, weights
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Array, Value

# Typical sizes, so that the weights are all near 1.
ERROR_SCALES = np.array([2.0, 0.1, 0.01])
MOTION_SCALES = np.array([3.0, 0.6, 0.3])
RATE_INNOVATION_SCALE, ANGLE_INNOVATION_SCALE, COMMAND_SCALE = 0.03, 0.005, 0.3
LINEAR_SCALE, NETWORK_SCALE = 0.1, 0.2

SENSED, FILTERS, UNITS = 9, 3, 6
FILTER_TIME, LEARNING_RATE, LEAK = 0.02, 5.0, 0.03


class Neural(Law):
    memory_size: ClassVar[int] = FILTERS + UNITS
    method: ClassVar[Literal["search", "ddpg", "gradient"]] = "gradient"
    drift: ClassVar[float] = 0.05

    linear: Annotated[Value, weights(SENSED + FILTERS)]
    filter_input: Annotated[Value, weights(FILTERS, SENSED)]
    filter_slowness: Annotated[Value, weights(FILTERS)]
    error_weights: Annotated[Value, weights(UNITS, SENSED + FILTERS)]
    motion_weights: Annotated[Value, weights(UNITS, 3)]
    forgetting: Annotated[Value, weights(UNITS)]
    readout: Annotated[Value, weights(UNITS, 3)]

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        """A gentle observer law. The other weights are random, but nothing reads them out yet."""
        random = np.random.default_rng(0)
        # Feedback on the angle at which the error would come to rest.
        resting = np.array([model.natural_frequency**-2, 2 * model.damping / model.natural_frequency, 1.0])
        linear = np.zeros(SENSED + FILTERS)
        linear[:3] = -0.6 * safe_slope(model, period) / model.gain * resting * ERROR_SCALES / LINEAR_SCALE
        return cls(
            linear=linear.tolist(),
            filter_input=random.normal(0, 0.2, (FILTERS, SENSED)).round(3).tolist(),
            filter_slowness=[0.8, 1.6, 2.6],
            error_weights=random.normal(0, 0.3, (UNITS, SENSED + FILTERS)).round(3).tolist(),
            motion_weights=random.normal(0, 1.0, (UNITS, 3)).round(3).tolist(),
            forgetting=[1.0] * UNITS,
            readout=np.zeros((UNITS, 3)).tolist(),
        )

    def without_network(self) -> tuple[Self, Array]:
        return self.replace(readout=np.zeros((UNITS, 3)).tolist()), NETWORK_SCALE * np.array(
            self.readout
        ) / MOTION_SCALES

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        filtered, learned = memory[:FILTERS], memory[FILTERS:]
        nominal = signals.equivalent_ahead - signals.disturbance
        motion = ca.vertcat(signals.reference_acceleration, signals.reference_rate, signals.lead) * (1 / MOTION_SCALES)
        sensed = ca.vertcat(
            signals.error_ahead * (1 / ERROR_SCALES),
            signals.rate_innovation * (1 / RATE_INNOVATION_SCALE),
            signals.angle_innovation * (1 / ANGLE_INNOVATION_SCALE),
            (signals.last_command - nominal) * (1 / COMMAND_SCALE),
            motion,
        )
        features = ca.vertcat(sensed, filtered)

        share = signals.period / (signals.period + FILTER_TIME * self.filter_slowness**2)
        filtered = filtered + share * (self.filter_input @ sensed - filtered)

        surprise, manoeuvre = softsign(self.error_weights @ features), softsign(self.motion_weights @ motion)
        lesson = manoeuvre * (surprise - self.forgetting**2 * manoeuvre * learned)
        learned = clip(learned + signals.period * (LEARNING_RATE * lesson - LEAK * learned), 1)

        linear, network = ca.dot(self.linear, features), ca.dot(learned, self.readout @ motion)
        command = nominal + LINEAR_SCALE * linear + NETWORK_SCALE * network
        return command - signals.equivalent, ca.vertcat(filtered, learned)

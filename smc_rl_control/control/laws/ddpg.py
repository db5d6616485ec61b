"""The attitude paper's learned law: u_sw = −c Φ, with Φ a 4-8-8-1 network, ReLU inside and tanh out.

The inputs are the reference and estimated angle and rate. Angles count from the target, so that the law is the
same at every heading. The network gets them as the reference and the estimate's difference from it, each scaled
to about 1.
"""

from typing import Annotated, ClassVar, Literal, Self

import casadi as ca
import numpy as np

from smc_rl_control.control.laws.base import Law, Signals, safe_slope, tunable, weights
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Value

INPUTS, WIDTH = 4, 8
ANGLE_ERROR_SCALE, RATE_ERROR_SCALE, LEAD_SCALE, RATE_SCALE = 0.02, 0.2, 0.5, 1.0


def observe(signals: Signals) -> Value:
    """The network's four inputs."""
    return ca.vertcat(
        signals.error[2] / ANGLE_ERROR_SCALE,
        signals.error[1] / RATE_ERROR_SCALE,
        signals.lead / LEAD_SCALE,
        signals.reference_rate / RATE_SCALE,
    )


class Ddpg(Law):
    method: ClassVar[Literal["search", "ddpg", "gradient"]] = "ddpg"

    gain: float = tunable(0.3, 0.02, 3.0, "c, rad/s")
    input_weights: Annotated[Value, weights(WIDTH, INPUTS)]
    input_bias: Annotated[Value, weights(WIDTH)]
    hidden_weights: Annotated[Value, weights(WIDTH, WIDTH)]
    hidden_bias: Annotated[Value, weights(WIDTH)]
    output_weights: Annotated[Value, weights(WIDTH)]
    output_bias: float

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        """A network wired as a gentle boundary layer on the angle error, so that an untrained design still flies."""
        slope = 0.5 * safe_slope(model, period) * ANGLE_ERROR_SCALE / cls.model_fields["gain"].default / model.gain
        both_signs = np.eye(WIDTH)[0] - np.eye(WIDTH)[1]
        return cls(
            input_weights=np.outer(both_signs, np.eye(INPUTS)[0]).tolist(),
            input_bias=[0.0] * WIDTH,
            hidden_weights=np.eye(WIDTH).tolist(),
            hidden_bias=[0.0] * WIDTH,
            output_weights=(slope * both_signs).tolist(),
            output_bias=0.0,
        )

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        first = ca.fmax(self.input_weights @ observe(signals) + self.input_bias, 0)
        second = ca.fmax(self.hidden_weights @ first + self.hidden_bias, 0)
        return -self.gain * ca.tanh(ca.dot(self.output_weights, second) + self.output_bias), memory

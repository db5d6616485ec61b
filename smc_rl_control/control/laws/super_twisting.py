"""The super-twisting law, discretised implicitly so that sampling alone makes it no chatter.

    u_sw = −k1 √|σ⁺| s + v⁺,    v⁺ = v − T k2 s,    σ⁺ = σ + H (−k1 √|σ⁺| s − H k2 s),    s ∈ Sign(σ⁺)

σ⁺ is where the law aims to be after a horizon H, given that v cancels the disturbance. With H = T this is the
implicit Euler step; a longer H allows for delay. The equations solve in closed form. v holds at the command limit.
"""

from typing import ClassVar, Self

import casadi as ca

from smc_rl_control.control.elementary import clip
from smc_rl_control.control.laws.base import Law, Signals, safe_slope, tunable
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Value


class SuperTwisting(Law):
    memory_size: ClassVar[int] = 1

    root_gain: float = tunable(1.0, 0.05, 30.0, "k1, √rad/s")
    integral_gain: float = tunable(0.3, 0.01, 30.0, "k2, rad/s²")
    horizon: float = tunable(0.12, 0.004, 2.0, "H, s")

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        return cls(horizon=1.5 / safe_slope(model, period))

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        reach = self.horizon**2 * self.integral_gain
        selection = clip(signals.sigma / reach, 1)
        half = self.horizon * self.root_gain / 2
        root = ca.sqrt(half**2 + ca.fmax(ca.fabs(signals.sigma) - reach, 0)) - half
        integral = signals.integrate(memory, -self.integral_gain * selection)
        # Over the horizon the integral gains H k2 s, of which this tick's share is already in v⁺.
        pull = self.root_gain * root + (self.horizon - signals.period) * self.integral_gain
        return integral - pull * selection, integral

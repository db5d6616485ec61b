"""The attitude paper's class C: estimate the disturbance and cancel it. Delay prediction is added.

    u = u_eq(t + τ) − d̂ − k σ(t + τ)

The observer is the Kalman filter's disturbance state; its speed is the filter's drift.
"""

from typing import ClassVar, Self

from smc_rl_control.control.laws.base import Law, Signals, safe_slope, tunable
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Value


class Observer(Law):
    drift: ClassVar[float] = 0.1

    slope: float = tunable(8.0, 0.5, 100.0, "k, 1/s")

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        return cls(slope=safe_slope(model, period))

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        command = signals.equivalent_ahead - signals.disturbance - self.slope * signals.sigma_ahead
        return command - signals.equivalent, memory

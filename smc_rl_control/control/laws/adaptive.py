"""The attitude paper's class A, an adaptive gain on a sigmoid.

    u_sw = −Γ tanh(ασ/2),    Γ = c + g,    ġ = σ tanh(ασ/2) / β − leak · g,    g ≤ ceiling

The paper's gain only grows, and noise would make it grow for ever. The leak and the ceiling are ours.
"""

from typing import ClassVar, Self

import casadi as ca

from smc_rl_control.control.laws.base import Law, Signals, safe_slope, tunable
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Value


class Adaptive(Law):
    memory_size: ClassVar[int] = 1

    gain: float = tunable(0.3, 0.02, 20.0, "c, the gain after a reset, rad/s")
    steepness: float = tunable(20.0, 0.3, 1000.0, "α, 1/rad")
    inertia: float = tunable(1.8, 1e-4, 100.0, "β, s²")
    leak: float = tunable(0.1, 0.01, 50.0, "1/s")
    ceiling: float = tunable(0.15, 0.01, 3.0, "the most that adaptation adds to c, rad/s")

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        return cls(steepness=2 * safe_slope(model, period) / cls().gain)

    def with_gain(self, gain: float) -> Self:
        ratio = gain / self.gain
        return self.replace(gain=gain, steepness=self.steepness / ratio, ceiling=self.ceiling * ratio)

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        sigmoid = ca.tanh(self.steepness * signals.sigma / 2)
        growth = ca.if_else(signals.excess == 0, signals.sigma * sigmoid / self.inertia, 0)
        grown = (memory + signals.period * growth) / (1 + signals.period * self.leak)
        return -(self.gain + memory) * sigmoid, ca.fmin(grown, self.ceiling)

"""The attitude paper's class B, a boundary layer: u_sw = −c σ / (|σ| + δ)."""

from typing import Self

from smc_rl_control.control.elementary import softsign
from smc_rl_control.control.laws.base import Law, Signals, safe_slope, tunable
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Value


class Boundary(Law):
    gain: float = tunable(0.3, 0.02, 20.0, "c, rad/s")
    width: float = tunable(0.04, 0.001, 5.0, "δ, rad")

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        return cls(width=cls().gain / safe_slope(model, period))

    def with_gain(self, gain: float) -> Self:
        return self.replace(gain=gain, width=self.width * gain / self.gain)

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        return -self.gain * softsign(signals.sigma / self.width), memory

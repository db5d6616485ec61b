"""A saturated reaching law with integral action: u_sw = −c tanh(σ/δ) − k ∫σ."""

from typing import ClassVar

import casadi as ca

from smc_rl_control.control.laws import Law, Signals, tunable


class Reaching(Law):
    memory_size: ClassVar[int] = 1

    gain: float = tunable(0.4, 0.05, 3.0, "c, rad/s")
    width: float = tunable(0.05, 0.005, 1.0, "δ, rad")
    integral: float = tunable(5.0, 0.1, 300.0, "k, 1/s²")

    def switch(self, signals: Signals, memory: ca.SX) -> tuple[ca.SX, ca.SX]:
        output = memory - self.gain * ca.tanh(signals.sigma / self.width)
        return output, signals.integrate(memory, -self.integral * signals.sigma)

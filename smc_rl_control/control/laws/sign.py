"""The conventional law: u_sw = −c sign(σ)."""

import casadi as ca

from smc_rl_control.control.laws.base import Law, Signals, tunable
from smc_rl_control.control.tree import Value


class Sign(Law):
    gain: float = tunable(0.3, 0.002, 3.0, "c, rad/s")

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        return -self.gain * ca.sign(signals.sigma), memory

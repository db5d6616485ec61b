"""PID on the angle's error from the reference model, with feed-forward. It replaces u_eq and ignores the surface.

u = kv ωm + ka ω̇m − kp e − kd ė − ki ∫e
"""

from typing import ClassVar, Self

from smc_rl_control.control.laws.base import Law, Signals, tunable
from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Value


class Pid(Law):
    memory_size: ClassVar[int] = 1

    proportional: float = tunable(4.0, 0.2, 60.0, "kp, 1/s")
    integral: float = tunable(4.0, 0.05, 600.0, "ki, 1/s²")
    derivative: float = tunable(0.05, 0.001, 3.0, "kd")
    rate_feedforward: float = tunable(1.0, 0.2, 5.0, "kv")
    acceleration_feedforward: float = tunable(0.1, 0.001, 1.0, "ka, s")

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        lag = model.delay + period / 2 + 2 * model.damping / model.natural_frequency
        crossover = 0.4 / (lag + period)
        return cls(
            proportional=crossover / model.gain,
            integral=crossover**2 / 4 / model.gain,
            derivative=0.05 / model.gain,
            rate_feedforward=1 / model.gain,
            acceleration_feedforward=lag / model.gain,
        )

    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        rate_error, angle_error = signals.error[1], signals.error[2]
        feedforward = (
            self.rate_feedforward * signals.reference_rate
            + self.acceleration_feedforward * signals.reference_acceleration
        )
        command = feedforward - self.proportional * angle_error - self.derivative * rate_error + memory
        return command - signals.equivalent, signals.integrate(memory, -self.integral * angle_error)

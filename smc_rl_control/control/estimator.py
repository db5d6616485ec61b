"""The steady Kalman filter, which supplies the unmeasured angular acceleration.

    X[k+1] = Φ X[k] + G [u[k], u[k−1], …] + Γ (d[k] + w[k]),    d[k+1] = d[k] + v[k],    y = [ω, μ] + noise

The input disturbance d is our addition. With no drift it stays zero, which leaves the attitude paper's filter.
"""

from typing import NamedTuple

import casadi as ca
import numpy as np
from pydantic import Field
from scipy.linalg import solve_discrete_are

from smc_rl_control.control.elementary import wrap
from smc_rl_control.control.model import SampledPlant
from smc_rl_control.control.tree import Value
from smc_rl_control.files import Section


class EstimatorGains(NamedTuple):
    plant: SampledPlant
    disturbance_input: Value
    correction: Value
    """The filter-form gain, 4 × 2, on the rate and angle innovations."""


class Estimate(NamedTuple):
    """In rad/s², rad/s and rad. The disturbance is in the command's unit; innovations are measured less predicted."""

    acceleration: Value = 0.0
    rate: Value = 0.0
    angle: Value = 0.0
    disturbance: Value = 0.0
    rate_innovation: Value = 0.0
    angle_innovation: Value = 0.0

    def motion(self) -> Value:
        return ca.vertcat(self.acceleration, self.rate, self.angle)


class Filter(Section):
    """Standard deviations that set the filter's gain."""

    input_noise: float = Field(0.05, ge=1e-5, le=100, description="w, rad/s per tick")
    drift: float = Field(0.0, ge=0, le=100, description="of d, rad/s per √s")
    rate_noise: float = Field(0.01, ge=1e-5, le=10, description="rad/s")
    angle_noise: float = Field(0.002, ge=1e-6, le=10, description="rad")

    def gains(self, plant: SampledPlant, period: float) -> EstimatorGains:
        held = plant.input.sum(axis=1)
        order = 4 if self.drift > 0 else 3
        transition = np.block([[plant.transition, held[:, None]], [np.zeros(3), 1.0]])[:order, :order]
        noise_input = np.block([[held[:, None] * self.input_noise, np.zeros((3, 1))], [0.0, self.drift * period**0.5]])
        process = (noise_input @ noise_input.T)[:order, :order]
        output = np.eye(order)[1:3]
        sensor = np.diag([self.rate_noise, self.angle_noise]) ** 2
        prior = solve_discrete_are(transition.T, output.T, process, sensor)
        correction = np.zeros((4, 2))
        correction[:order] = np.linalg.solve(output @ prior @ output.T + sensor, output @ prior).T
        return EstimatorGains(plant, held, correction)


def start_estimate(angle: Value, rate: Value, period: Value) -> Estimate:
    """The estimate of one tick ago that predicts this measurement exactly."""
    return Estimate(rate=rate, angle=angle - rate * period)


def estimate(last: Estimate, commands: Value, angle: Value, rate: Value, gains: EstimatorGains) -> Estimate:
    """Predict from the last estimate and the commands sent so far (newest first), then correct."""
    predicted = (
        gains.plant.transition @ last.motion()
        + gains.plant.input @ commands
        + gains.disturbance_input * last.disturbance
    )
    innovation = ca.vertcat(rate - predicted[1], wrap(angle - predicted[2]))
    state = ca.vertcat(predicted, last.disturbance) + gains.correction @ innovation
    return Estimate(state[0], state[1], wrap(state[2]), state[3], innovation[0], innovation[1])

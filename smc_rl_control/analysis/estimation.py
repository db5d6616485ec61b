"""A prediction-error fit of the rate loop.

    y = G u + v,    G = K ωn² e^(−τs) / (s² + 2ζωn s + ωn²),    A(q) v = e,    e white

In flight the setpoint u answers the disturbance v through the attitude loop, which biases a fit of y − G u. What is
minimised here is e, the part of v that its own past does not predict and that u therefore cannot yet have answered.
A(q) is found by least squares within each evaluation (variable projection).
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from smc_rl_control.analysis.experiment import Experiment
from smc_rl_control.analysis.spectra import CrossSpectra
from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Complex, Mask

# The parameters are ln ωn, ln ζ, ln K and τ in s.
LOWER = np.array([np.log(2.0), np.log(0.05), np.log(0.005), 0.0])
UPPER = np.array([np.log(500.0), np.log(8.0), np.log(99.0), 0.25])
SCALE = np.array([1.0, 1.0, 1.0, 0.03])
RESOLUTION = np.array([0.003, 0.003, 0.001, 0.0002])
"""Standard errors that remain without any noise."""
BETWEEN_SAMPLES = 0.3
"""The share of the change from a smooth to a straight-line setpoint that counts as a standard error."""
NOISE_ORDER = 12
BLOCKS = 24


class Estimate(NamedTuple):
    parameters: Array
    cost: float
    """Σ e²"""


def transfer(parameters: Array, s: Complex) -> Complex:
    frequency, damping, gain = np.exp(parameters[:3])
    return gain * np.exp(-parameters[3] * s) / (1 + 2 * damping * s / frequency + (s / frequency) ** 2)


def natural(parameters: Array) -> Array:
    """ωn, ζ, K and τ."""
    return np.append(np.exp(parameters[:3]), parameters[3])


def first_guess(spectra: CrossSpectra) -> Array:
    """The best of a grid of models, on the measured frequency response, each frequency weighted by its accuracy."""
    band = slice(1, int(np.searchsorted(spectra.frequency, 40.0)))
    s = 2j * np.pi * spectra.frequency[band]
    weight = (spectra.input / (spectra.output * (1.01 - spectra.coherence) + 1e-300))[band]
    weight /= weight.max() + 1e-300
    axes = (
        np.log(np.geomspace(4, 200, 18)),
        np.log([0.25, 0.45, 0.8, 1.4]),
        [0.0],
        [0.002, 0.01, 0.02, 0.04, 0.07, 0.12],
    )
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 4)
    shapes = transfer(grid.T[..., None], s)
    along = np.maximum((shapes.conj() * spectra.response[band]).real @ weight, 0)
    size = np.abs(shapes) ** 2 @ weight + 1e-300
    best = np.argmax(along**2 / size)
    return np.array([*grid[best, :2], np.log(np.clip(along[best] / size[best], 0.01, 90)), grid[best, 3]])


class Fit:
    """The problem on some of an experiment's samples."""

    def __init__(self, experiment: Experiment, samples: Mask) -> None:
        self.experiment = experiment
        rows = np.flatnonzero(samples)
        lags = rows[NOISE_ORDER:, None] - np.arange(NOISE_ORDER + 1)
        whole = (rows[:-NOISE_ORDER] == lags[:, -1]) & (experiment.piece[lags[:, 0]] == experiment.piece[lags[:, -1]])
        self.lags = lags[whole]
        """[row, age]: each sample that has enough before it, and those."""
        flights = experiment.flight[self.lags[:, 0]]
        self._offsets = flights[:, None] == np.unique(flights)  # Each flight's gyro has its own bias.
        self._last: tuple[bytes, Array, Array, Array] | None = None

    def solve(self, start: Array, fixed: int | None = None) -> Estimate:
        """The nearest minimum, with one parameter kept at its start if asked."""
        free = np.arange(4) != fixed
        start = np.clip(start, LOWER + 1e-4 * SCALE, UPPER - 1e-4 * SCALE)

        def filled(values: Array) -> Array:
            parameters = start.copy()
            parameters[free] = values
            return parameters

        found = least_squares(
            lambda values: self._whiten(filled(values))[0],
            start[free],
            lambda values: self._jacobian(filled(values))[:, free],
            (LOWER[free], UPPER[free]),
            method="dogbox",
            x_scale=SCALE[free],
            ftol=0.02 / len(self.lags),
            xtol=1e-5,
            gtol=None,
            max_nfev=40,
        )
        return Estimate(filled(found.x), 2 * found.cost)

    def margins(self, estimate: Estimate) -> tuple[Array, Array]:
        """Half-widths of the 95 % intervals, and the variance of each parameter over that which white e would give.

        The variance is the larger of the textbook one and the sandwich over blocks of time, which still holds when
        gusts come and go or the model is only near the truth.
        """
        errors, whitener, _ = self._whiten(estimate.parameters)
        jacobian = self._jacobian(estimate.parameters) * SCALE
        information = jacobian.T @ jacobian
        inverse = np.linalg.inv(information + (1e-13 * np.trace(information) + 1e-100) * np.eye(4))
        textbook = np.diag(inverse) * estimate.cost / (len(errors) - NOISE_ORDER - 5) + 1e-200
        scores = np.array([block.sum(axis=0) for block in np.array_split(jacobian * errors[:, None], BLOCKS)])
        sandwich = np.sum(((scores - scores.mean(axis=0)) @ inverse) ** 2, axis=0) * BLOCKS / (BLOCKS - 4)
        variance = np.maximum(textbook, sandwich)
        doubt = self.experiment.respond(transfer(estimate.parameters, self.experiment.s), doubt=True)
        shift = inverse @ jacobian.T @ np.convolve(doubt, whitener)[self.lags[:, 0]]
        deviation = np.hypot(np.sqrt(variance + (BETWEEN_SAMPLES * shift) ** 2) * SCALE, RESOLUTION)
        return stdtrit(BLOCKS - 1, 0.975) * deviation, variance / textbook

    def _whiten(self, parameters: Array) -> tuple[Array, Array, Array]:
        """e, the coefficients of A, and the regressors that A was found from."""
        if self._last is None or self._last[0] != parameters.tobytes():
            experiment = self.experiment
            history = (experiment.rate - experiment.respond(transfer(parameters, experiment.s)))[self.lags]
            regressors = np.hstack([history[:, 1:], self._offsets])
            weights = _regress(regressors, history[:, 0])
            errors = history[:, 0] - regressors @ weights
            self._last = parameters.tobytes(), errors, np.append(1, -weights[:NOISE_ORDER]), regressors
        return self._last[1:]

    def _jacobian(self, parameters: Array) -> Array:
        _, whitener, regressors = self._whiten(parameters)
        s = self.experiment.s
        ratio, damping = s / np.exp(parameters[0]), np.exp(parameters[1])
        poles = 1 + 2 * damping * ratio + ratio**2
        slopes = np.array([2 * ratio * (damping + ratio) / poles, -2 * damping * ratio / poles, np.ones_like(s), -s])
        responses = self.experiment.respond(slopes * transfer(parameters, s))
        whitened = -np.column_stack([np.convolve(response, whitener)[self.lags[:, 0]] for response in responses])
        return whitened - regressors @ _regress(regressors, whitened)


def _regress(regressors: Array, values: Array) -> Array:
    normal = regressors.T @ regressors
    return np.linalg.solve(normal + np.diag(1e-10 * np.diag(normal) + 1e-100), regressors.T @ values)

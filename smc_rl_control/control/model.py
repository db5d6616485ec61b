"""The vehicle's closed rate loop, one axis at a time.

    ω̈ + 2ζωn ω̇ + ωn² ω = K ωn² u(t − τ),    μ̇ = ω,    X = [ω̇, ω, μ]

with the rate setpoint u and the rate ω in rad/s, and the angle μ in rad.
"""

import math
from pathlib import Path
from typing import Generic, Literal, NamedTuple, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from smc_rl_control import files
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.errors import InputError, suggest

Axis = Literal["roll", "pitch", "yaw"]
AXES: tuple[Axis, ...] = get_args(Axis)
MAX_DELAY = 0.5

T = TypeVar("T")


def axis_index(axis: str) -> int:
    """The position of a named axis in roll, pitch, yaw order."""
    if axis.lower() not in AXES:
        raise InputError(f"unknown axis '{axis}'; {suggest(axis, AXES)}")
    return AXES.index(axis.lower())


class PerAxis(files.Section, Generic[T]):
    """One value for each of roll, pitch and yaw."""

    roll: T
    pitch: T
    yaw: T

    def __getitem__(self, axis: str) -> T:
        return self.values()[axis_index(axis)]

    def values(self) -> tuple[T, T, T]:
        return self.roll, self.pitch, self.yaw


class Intervals(files.Section):
    """95 % confidence intervals of an identified model, each [low, high] in the parameter's unit."""

    natural_frequency: tuple[float, float]
    damping: tuple[float, float]
    gain: tuple[float, float]
    delay: tuple[float, float]


class RateModel(files.Section):
    """One axis of the rate loop, and how far it can be believed."""

    natural_frequency: float = Field(ge=0.5, le=2000, description="ωn, rad/s")
    damping: float = Field(ge=0.01, le=20, description="ζ")
    gain: float = Field(ge=1e-3, le=100, description="K, steady rate per unit of setpoint")
    delay: float = Field(0.0, ge=0, le=MAX_DELAY, description="τ, s")
    trusted: bool = Field(True, description="whether the data pins the model down")
    reason: str | None = Field(None, description="why it is not trusted")
    fit_percent: float | None = Field(None, description="on data that the fit did not see")
    intervals: Intervals | None = None

    def state_space(self) -> tuple[Array, Array]:
        """A and B of Ẋ = AX + Bu, without the delay."""
        stiffness = self.natural_frequency**2
        return (
            companion(2 * self.damping * self.natural_frequency, stiffness, 0.0),
            np.array([self.gain * stiffness, 0.0, 0.0]),
        )

    def sampled(self, period: float, taps: int) -> "SampledPlant":
        """The exact discrete model, on the last `taps` commands."""
        return sample(self.natural_frequency, self.damping, self.gain, self.delay, period, taps)


class ModelAxes(PerAxis[RateModel | None]):
    """An axis that the log says nothing about is absent."""

    roll: RateModel | None = None
    pitch: RateModel | None = None
    yaw: RateModel | None = None


class Model(files.Section):
    """A model file."""

    format: Literal[1] = 1
    source: str | None = Field(None, description="where the numbers come from")
    axes: ModelAxes


def load_model(source: str | Path) -> Model:
    """Read a model file, or a shipped model by name."""
    return files.load(Model, source, "model")


class SampledPlant(NamedTuple):
    """X[k+1] = transition X[k] + input [u[k], u[k−1], …]."""

    transition: Value
    input: Value


def companion(a0: float, a1: float, a2: float) -> Array:
    """The state matrix with characteristic polynomial s³ + a0 s² + a1 s + a2."""
    return np.array([[-a0, -a1, -a2], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])


def taps_for(delay: float, period: float) -> int:
    """How many commands act during one period."""
    return math.ceil(delay / period - 1e-9) + 1


def sample(
    frequency: ArrayLike, damping: ArrayLike, gain: ArrayLike, delay: ArrayLike, period: float, taps: int
) -> SampledPlant:
    """Zero-order hold, exact for any delay. Arrays of parameters give a stack of plants."""
    frequency, damping, gain, delay = np.broadcast_arrays(frequency, damping, gain, delay)
    ticks = np.floor(delay / period + 1e-9)
    transition, whole = hold(frequency, damping, gain, period)
    _, newer = hold(frequency, damping, gain, np.minimum((ticks + 1) * period - delay, period))
    age = np.arange(taps) - ticks[..., None, None]
    return SampledPlant(transition, newer[..., None] * (age == 0) + (whole - newer)[..., None] * (age == 1))


def hold(frequency: ArrayLike, damping: ArrayLike, gain: ArrayLike, duration: ArrayLike) -> tuple[Array, Array]:
    """e^{At} and ∫e^{As}B ds over a duration, in closed form so that thousands of plants take no time."""
    wn, zeta, k, t = np.broadcast_arrays(frequency, damping, gain, duration)
    decay = zeta * wn
    spread = wn * np.sqrt(zeta**2 - 1 + 0j) + 1e-100  # Half the distance between the poles; never zero.
    slow = np.exp((spread - decay) * t)
    gap = np.expm1(-2 * spread * t)
    even, odd = (slow * (1 + gap / 2)).real, (-slow * gap / (2 * spread)).real

    # Columns: the responses to a unit ω̇(0), ω(0), μ(0) and u. The angle is the integrated differential equation.
    zero, kept = np.zeros_like(even), even + decay * odd
    acceleration = np.stack([even - decay * odd, -(wn**2) * odd, zero, k * wn**2 * odd], axis=-1)
    rate = np.stack([odd, kept, zero, k * (1 - kept)], axis=-1)
    drive = np.stack([zero + 1, 2 * decay, wn**2, k * wn**2 * t], axis=-1)
    angle = (drive - acceleration - 2 * decay[..., None] * rate) / wn[..., None] ** 2
    response = np.stack([acceleration, rate, angle], axis=-2)
    return response[..., :3], response[..., 3]

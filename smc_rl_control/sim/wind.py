"""Steady wind, discrete gusts and Dryden turbulence."""

import math

import numpy as np
from pydantic import Field
from scipy.linalg.lapack import dtbtrs

from smc_rl_control.control.tree import Array
from smc_rl_control.files import Section
from smc_rl_control.sim.draws import Block, Span, within

FOOT = 0.3048
STREAM = 10


class Gusts(Section):
    """One 1 − cos gust in each interval, at a random moment and from a random side."""

    speed: Span = Field(description="at the peak, m/s")
    duration: float = Field(2.0, ge=0.05, le=600, description="s")
    interval: float = Field(5.0, ge=0.05, le=3600, description="s; at least the duration")

    def draw(self, time: Array, block: Block) -> Array:
        """As complex numbers, x + iy."""
        interval = max(self.interval, self.duration)
        slot = (time / interval).astype(int)
        speed, side, moment = np.moveaxis(block.stream(STREAM, 1).random((block.size, slot[-1] + 1, 3)), -1, 0)
        progress = (time - slot * interval - (interval - self.duration) * moment[:, slot]) / self.duration
        peak = within(self.speed, speed) * np.exp(1j * math.tau * side)
        # In single precision the sine is vectorised.
        return peak[:, slot] * np.sin(math.pi * np.clip(progress, 0, 1), dtype=np.float32) ** 2


class Turbulence(Section):
    """The low-altitude Dryden model of MIL-F-8785C, carried past the vehicle by the wind."""

    wind_speed: float = Field(gt=0, le=50, description="at 6 m, which sets the intensity: 7.7 m/s is light")
    height: float = Field(3.0, ge=1, le=300, description="m")

    def draw(self, ticks: int, period: float, block: Block) -> Array:
        """[episode, component, tick]: along the wind, across it, and upward."""
        factor = 0.177 + 0.000823 * self.height / FOOT
        deviations = 0.1 * self.wind_speed * np.array([factor**-0.4, factor**-0.4, 1])
        times = self.height * np.array([factor**-1.2, factor**-1.2, 1]) / self.wind_speed
        noise = block.stream(STREAM, 2).standard_normal((block.size, 3, ticks))
        for index, (deviation, time) in enumerate(zip(deviations, times, strict=True)):
            # √2 / (1 + Ts) along the wind, and (1 + √3 Ts) / (1 + Ts)² across it, with poles and zero matched.
            pole, zero = np.exp(-period / time / np.array([1, math.sqrt(3)]))
            poles, zero = ([1, -2 * pole, pole**2], zero) if index else ([1, -pole], 0.0)
            gain = deviation * math.sqrt((1 if index else 2) * time / period) * sum(poles) / (1 - zero)
            driven = gain * noise[:, index]
            driven[:, 1:] -= zero * driven[:, :-1]
            # The recursion, as a banded triangular system: scipy.signal takes longer to import than a flight to fly.
            noise[:, index] = dtbtrs(np.tile(poles, (ticks, 1)).T, driven.T, uplo="L", diag="U")[0].T
        return noise


class Wind(Section):
    speed: Span = Field((0.0, 0.0), description="steady, m/s")
    direction: Span = Field((0.0, math.tau), description="toward which it blows, from x toward y, rad")
    gusts: Gusts | None = None
    turbulence: Turbulence | None = None

    def draw(self, ticks: int, period: float, block: Block) -> Array:
        """The air's velocity in the world, [episode, tick, xyz] in m/s."""
        speed, direction = block.stream(STREAM, 0).random((block.size, 2)).T[..., None]
        eddies = self.turbulence.draw(ticks, period, block) if self.turbulence else np.zeros((block.size, 3, ticks))
        level = (within(self.speed, speed) + eddies[:, 0] + 1j * eddies[:, 1]) * np.exp(
            1j * within(self.direction, direction)
        )
        if self.gusts:
            level += self.gusts.draw(np.arange(ticks) * period, block)
        return np.stack([level.real, level.imag, eddies[:, 2]], axis=-1)

"""Scenarios for an attitude axis on the fitted plant, and the episodes that they draw."""

import math
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from smc_rl_control.control.model import RateModel, SampledPlant, axis_index, sample, taps_for
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.errors import InputError
from smc_rl_control.files import Section
from smc_rl_control.sim.draws import Block, ScaleSpan, Span, within

MAX_DURATION = 3600.0
MAX_PLANT_TAPS = 128

Ticks = Annotated[int, Field(ge=-100, le=100)]


class PlantSpread(Section):
    """How the flown plant differs from the design's model."""

    frequency_scale: ScaleSpan = (1.0, 1.0)
    damping_scale: ScaleSpan = (1.0, 1.0)
    gain_scale: ScaleSpan = (1.0, 1.0)
    delay_ticks: tuple[Ticks, ...] = Field((0,), min_length=1, description="added to the delay; one is drawn")
    extra_delay: Span = Field((0.0, 0.0), description="also added, s")

    def delay_span(self, model: RateModel, period: float) -> tuple[float, float]:
        """The shortest and the longest delay, in s. A delay that would be negative is zero."""
        shortest = model.delay + period * min(self.delay_ticks) + self.extra_delay[0]
        longest = model.delay + period * max(self.delay_ticks) + self.extra_delay[1]
        return max(shortest, 0.0), max(longest, 0.0)

    def taps(self, model: RateModel, period: float) -> int:
        """Commands under way in the plant; at least 4, so that most scenarios share one compiled graph."""
        taps = taps_for(self.delay_span(model, period)[1], period)
        if taps > MAX_PLANT_TAPS:
            raise InputError(f"the scenario's delay is {taps - 1} periods, and must be under {MAX_PLANT_TAPS}")
        return max(4, taps)

    def plants(self, model: RateModel, period: float, fractions: Array) -> SampledPlant:
        """The plants that five rows of uniform draws pick."""
        frequency, damping, gain, ticks, extra = fractions
        added = period * np.array(self.delay_ticks)[(ticks * len(self.delay_ticks)).astype(int)]
        return sample(
            model.natural_frequency * within(self.frequency_scale, frequency),
            model.damping * within(self.damping_scale, damping),
            model.gain * within(self.gain_scale, gain),
            np.maximum(model.delay + added + within(self.extra_delay, extra), 0.0),
            period,
            self.taps(model, period),
        )


class Disturbance(Section):
    """Added to the plant's input, in rad/s: a bias, a sine, and a bias that jumps."""

    bias: Span = (0.0, 0.0)
    amplitude: Span = (0.0, 0.0)
    frequency: Span = Field((1.0, 1.0), description="rad/s")
    phase: Span = Field((0.0, math.tau), description="rad")
    jump: Span = Field((0.0, 0.0), description="added from a random moment on")


class Noise(Section):
    """Standard deviations of Gaussian sensor noise."""

    rate: float = Field(0.0, ge=0, le=10, description="rad/s")
    angle: float = Field(0.0, ge=0, le=1, description="rad")


class Target(Section):
    """A new target angle every interval, the first at the start, and a sine on top."""

    angle: Span = Field((0.0, 0.0), description="rad")
    interval: float = Field(MAX_DURATION, ge=0.02, description="s")
    sway: Span = Field((0.0, 0.0), description="the sine's amplitude, rad")
    sway_frequency: Span = Field((1.0, 1.0), description="rad/s")


class Chirp(Section):
    """A sine added to the rate setpoint, rising exponentially in frequency, for identification."""

    amplitude: float = Field(gt=0, le=10, description="rad/s")
    start_frequency: float = Field(gt=0, le=3000, description="rad/s")
    end_frequency: float = Field(gt=0, le=3000, description="rad/s")

    def signal(self, time: Array, axis: int) -> Array:
        """Each axis starts a third of the way further into the sweep, so that no two share a frequency."""
        progress = (np.arange(time.size) / time.size + axis / 3) % 1
        frequency = self.start_frequency * (self.end_frequency / self.start_frequency) ** progress
        return self.amplitude * np.sin(np.cumsum(frequency * np.diff(time, prepend=0.0)))


class Stimulus(NamedTuple):
    """What an episode brings at one tick, in rad and rad/s."""

    target: Value = 0.0
    excitation: Value = 0.0
    disturbance: Value = 0.0
    rate_noise: Value = 0.0
    angle_noise: Value = 0.0


class Episodes(NamedTuple):
    plants: Array
    """[episode, item] of a packed `SampledPlant`."""
    stimuli: Array
    """[episode, tick, item] of a packed `Stimulus`."""


class AttitudeScenario(Section):
    kind: Literal["attitude"] = "attitude"
    duration: float = Field(6.0, ge=0.1, le=MAX_DURATION, description="s")
    plant: PlantSpread = PlantSpread()
    disturbance: Disturbance = Disturbance()
    noise: Noise = Noise()
    target: Target = Target()
    chirp: Chirp | None = None
    chatter_budget: float = Field(1.0, gt=0, description="what training may spend, rad/s²")
    divergence: float = Field(0.5, gt=0, le=3, description="an episode whose error passes this has diverged, rad")

    def ticks(self, period: float) -> int:
        return round(self.duration / period)

    def taps(self, model: RateModel, period: float) -> int:
        return self.plant.taps(model, period)

    def draw(self, model: RateModel, period: float, axis: str, block: Block) -> Episodes:
        """The plants and signals of a block of episodes. Each axis has its own draws."""
        index, count, ticks = axis_index(axis), block.size, self.ticks(period)
        time = np.arange(ticks) * period
        fractions = block.stream(index, 0).random((count, 13)).T
        plants = self.plant.plants(model, period, fractions[:5])
        leg = (time / self.target.interval + 1e-9).astype(int)
        stimuli = np.empty((count, ticks, len(Stimulus._fields)))
        stimuli[..., 0] = within(self.target.angle, block.stream(index, 1).random((count, leg[-1] + 1)))[:, leg]
        if any(self.target.sway):
            sway, frequency = fractions[11:, :, None]
            stimuli[..., 0] += _sines(
                within(self.target.sway, sway), within(self.target.sway_frequency, frequency), time
            )
        stimuli[..., 1] = self.chirp.signal(time, index) if self.chirp else 0.0
        stimuli[..., 2] = self._disturbance(time, fractions[5:11, :, None])
        noise = block.stream(index, 2).standard_normal((count, 2, ticks))
        noise[..., 0] = 0.0  # A controller starts from its first measurement, and an episode starts from rest.
        stimuli[..., 3], stimuli[..., 4] = self.noise.rate * noise[:, 0], self.noise.angle * noise[:, 1]
        return Episodes(pack_plants(plants), stimuli)

    def _disturbance(self, time: Array, fractions: Array) -> Array:
        bias, amplitude, frequency, phase, jump, moment = fractions
        spans = self.disturbance
        phasor = within(spans.amplitude, amplitude) * np.exp(1j * within(spans.phase, phase))
        total = within(spans.bias, bias) + _sines(phasor, within(spans.frequency, frequency), time)
        if any(spans.jump):
            total += within(spans.jump, jump) * (time >= moment * self.duration)
        return total


def _sines(phasors: NDArray[Any], frequencies: Array, time: Array) -> Array:
    """[episode, tick]. As products of a coarse and a fine turn, since a sine for each tick costs half the flight."""
    stride = math.isqrt(time.size)
    coarse, fine = phasors * np.exp(1j * frequencies * time[::stride]), np.exp(1j * frequencies * time[:stride])
    waves = np.stack([coarse.real, coarse.imag], axis=2) @ np.stack([fine.imag, fine.real], axis=1)
    return waves.reshape(len(waves), -1)[:, : time.size]


def pack_plants(plants: SampledPlant) -> Array:
    """A stack of plants as one packed row each."""
    by_column = np.concatenate(plants, axis=-1).swapaxes(-1, -2)
    return by_column.reshape(len(by_column), -1)

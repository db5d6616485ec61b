"""The figures of a run, gathered block by block."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from smc_rl_control.control.tree import Array

LISTED_DIVERGENCES = 20


class Scores(NamedTuple):
    """One value for each episode."""

    squared_error: Array
    """The mean over the episode."""
    chatter: Array
    peak_error: Array
    """Infinite where the episode diverged."""


@dataclass(frozen=True)
class Figures:
    """Errors are in rad and chatter in rad/s² for attitude; in m and m/s³ for position.

    If any episode diverged, errors and chatter are infinite: a mean over the others would hide it.
    """

    rms_error: float
    chatter: float
    peak_error: float
    episodes: int
    diverged: int
    diverged_episodes: tuple[int, ...]
    """The first few, counted from 0."""
    steps: int
    seconds: float


def summarise(blocks: Iterable[Scores], ticks: int) -> Figures:
    """Pool the scores of consecutive blocks, and time the work that produces them."""
    started = perf_counter()
    squared = chatter = peak = 0.0
    episodes = diverged = 0
    listed: list[int] = []
    for scores in blocks:
        lost = np.flatnonzero(~np.isfinite(scores.squared_error + scores.chatter + scores.peak_error))
        listed += (episodes + lost[: LISTED_DIVERGENCES - len(listed)]).tolist()
        diverged += lost.size
        episodes += scores.chatter.size
        squared += float(scores.squared_error.sum())
        chatter += float(scores.chatter.sum())
        peak = max(peak, float(scores.peak_error.max()))
    if diverged:
        squared = chatter = peak = math.inf
    seconds = perf_counter() - started
    return Figures(
        math.sqrt(squared / episodes),
        chatter / episodes,
        peak,
        episodes,
        diverged,
        tuple(listed),
        episodes * ticks,
        seconds,
    )

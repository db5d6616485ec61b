"""Sensor noise in bulk. Drawn by NumPy's own method, it would cost as much as the whole flight."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from smc_rl_control.control.tree import Array

LEVELS = 2**16


@lru_cache(maxsize=4)
def _quantiles(deviation: float) -> Array:
    return deviation * ndtri((np.arange(LEVELS) + 0.5) / LEVELS)


def fill_gaussian(episodes: Array, stream: np.random.Generator, deviation: float = 1.0) -> Array:
    """Independent Gaussian values at a resolution of 16 bits, as a sensor has. They reach 4.3 deviations."""
    for episode in episodes:
        levels = stream.bit_generator.random_raw(episode.size // 4 + 1).view(np.uint16)[: episode.size]
        _quantiles(deviation).take(levels.reshape(episode.shape), mode="wrap", out=episode)
    return episodes

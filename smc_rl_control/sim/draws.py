"""Random draws that depend on the seed and the episode's number alone, never on threads or the episode count."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError

MAX_EPISODES = 100_000_000


def _both_ends(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _check_order(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"a range is [low, high], not {list(ends)}")
    return ends


_Number = Annotated[float, Field(ge=-1e4, le=1e4)]
_Scale = Annotated[float, Field(ge=0.01, le=100)]
Span = Annotated[tuple[_Number, _Number], BeforeValidator(_both_ends), AfterValidator(_check_order)]
"""A value drawn uniformly from [low, high]. In a file, a single number stands for itself."""
ScaleSpan = Annotated[tuple[_Scale, _Scale], BeforeValidator(_both_ends), AfterValidator(_check_order)]


class Block(NamedTuple):
    """Consecutive episodes that share random streams. Fewer episodes take the start of the same streams."""

    seed: int
    first: int
    size: int

    def stream(self, *labels: int) -> np.random.Generator:
        """Draw one array from each stream, with the episode as its first axis."""
        return np.random.default_rng([self.seed, self.first, *labels])


def blocks(episodes: int, size: int, seed: int) -> Iterator[Block]:
    """Split a run into blocks of at most `size` episodes."""
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"the number of episodes must be between 1 and {MAX_EPISODES:,}, not {episodes}")
    if seed < 0:
        raise InputError(f"the seed must not be negative, not {seed}")
    return (Block(seed, first, min(size, episodes - first)) for first in range(0, episodes, size))


def within(span: tuple[float, float], fraction: Array) -> Array:
    """Uniform draws in [0, 1), moved to a span."""
    return span[0] + (span[1] - span[0]) * fraction

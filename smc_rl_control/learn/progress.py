"""What every method of training shares: its episodes, and how it reports."""

from collections.abc import Callable

from smc_rl_control.design import AxisDesign
from smc_rl_control.sim.draws import MAX_EPISODES, Block

Monitor = Callable[[AxisDesign, int, float], None]
"""Takes the best axis so far, the updates done, and a point of the learning curve. Raising `Stopped` ends training."""


class Stopped(Exception):
    """The user asked training to stop."""


def training_block(seed: int, number: int, episodes: int) -> Block:
    """Episodes numbered past any that `simulate` can run, so that no seed scores on what training saw."""
    return Block(seed, MAX_EPISODES + number, episodes)

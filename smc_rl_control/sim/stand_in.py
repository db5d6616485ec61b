"""An airframe for a design that comes with a model and no vehicle file."""

import logging
import math
from functools import lru_cache
from typing import TypeVar

import numpy as np

from smc_rl_control.control.model import RateModel
from smc_rl_control.control.vehicle import Vehicle
from smc_rl_control.design import ASSUMED_YAW, Design
from smc_rl_control.sim.flight_scenario import FlightScenario

Flown = TypeVar("Flown", bound=FlightScenario)

TOLERANCE = 0.15
"""In frequency and damping. Within it and one period of delay, a vehicle counts as the one that was modelled."""
STEPS_PER_LAG = 5


def for_design(scenario: Flown, design: Design) -> Flown:
    """The scenario with its vehicle settled: a stand-in takes the design's rate loop, unless its own is as good."""
    if not scenario.vehicle.stand_in:
        return scenario
    models = tuple(axis.model.replace(intervals=None) for _, axis in design.axes if axis.model != ASSUMED_YAW)
    return scenario.replace(vehicle=_matched(scenario.vehicle, models, design.period))


@lru_cache(maxsize=16)  # Also keeps the notice to once.
def _matched(vehicle: Vehicle, models: tuple[RateModel, ...], period: float) -> Vehicle:
    """A gain k around rotors of lag τ is a rate loop with ωn² = k / τ and 2ζωn = 1 / τ."""
    loop, lag = vehicle.rate_loop, vehicle.rotor.time_constant
    if all(
        abs(math.sqrt(gain / lag) / model.natural_frequency - 1) <= TOLERANCE
        and abs(0.5 / math.sqrt(gain * lag) / model.damping - 1) <= TOLERANCE
        and abs(loop.command_delay - model.delay) <= period
        for gain, model in zip(loop.gain, models, strict=False)
    ):
        return vehicle.replace(stand_in=False)

    # All axes share the rotors and the link, so roll and pitch settle those two.
    lag = float(np.clip(np.mean([0.5 / (each.damping * each.natural_frequency) for each in models[:2]]), 1e-3, 1))
    delay = float(np.clip(np.mean([each.delay for each in models[:2]]) - vehicle.sensors.delay, 0, 0.5))
    gains = np.clip([each.natural_frequency / (2 * each.damping) for each in models], 0.1, 1000).tolist()
    gains += loop.gain[len(gains) :]
    frequency = min(max(loop.frequency, STEPS_PER_LAG / lag, STEPS_PER_LAG * max(gains)), 8000)
    logging.getLogger(__name__).warning(
        "The airframe is a stand-in, with the rate loop of the design's model. Give --vehicle to fly your own."
    )
    return vehicle.replace(
        stand_in=False,
        rotor=vehicle.rotor.replace(time_constant=lag),
        rate_loop=loop.replace(gain=gains, command_delay=delay, frequency=frequency),
    )

"""The plants that a design is trained and certified for."""

from smc_rl_control.control.model import RateModel
from smc_rl_control.sim.attitude_scenario import PlantSpread

FIELD_SPREAD = PlantSpread(frequency_scale=(0.85, 1.15), gain_scale=(0.85, 1.15), delay_ticks=(-1, 0, 1))
"""The least that a certificate covers. An aircraft changes with its battery and load, however good the log was."""


def covering(model: RateModel, period: float, *spreads: PlantSpread) -> PlantSpread:
    """The smallest box, with any delay in between, that holds the spreads and the model's confidence intervals."""

    def hull(name: str, spans: list[tuple[float, float]], unit: float = 1.0) -> tuple[float, float]:
        ends = [end for span in spans for end in span]
        if model.intervals:
            ends += [end / unit for end in getattr(model.intervals, name)]
        return min(ends), max(ends)

    def scale(name: str, key: str) -> tuple[float, float]:
        low, high = hull(name, [getattr(spread, key) for spread in spreads], getattr(model, name))
        return max(low, 0.01), min(high, 100.0)

    shortest, longest = hull("delay", [spread.delay_span(model, period) for spread in spreads])
    return PlantSpread(
        frequency_scale=scale("natural_frequency", "frequency_scale"),
        damping_scale=scale("damping", "damping_scale"),
        gain_scale=scale("gain", "gain_scale"),
        extra_delay=(max(shortest, 0.0) - model.delay, longest - model.delay),
    )

"""What several test files, and the benchmark, ask of a log."""

import numpy as np
from logs.writers import PLANTS

from smc_rl_control.analysis.identification import identify
from smc_rl_control.analysis.metrics import measure
from smc_rl_control.errors import InputError
from smc_rl_control.logs.options import LogOptions
from smc_rl_control.logs.read import read_flights

PUBLISHED = {
    "px4_v112_mission.ulg": {"roll": (66, 0.96, 68), "pitch": (58, 1.03, 84)},
    "betaflight_decoded.csv": {"roll": (49, 1.05, 87), "pitch": (54, 1.04, 83)},
}
"""Natural frequency, gain and fit of the public logs, from an independent output-error fit."""
WRITTEN = {name: (plant.natural_frequency, plant.gain) for name, plant in zip(("roll", "pitch"), PLANTS, strict=False)}


def read(*paths, **options):
    (flight,) = read_flights(paths, LogOptions(**options))
    return flight


def assert_holds(flight, motion, tolerance=1e-5):
    time, setpoints, rates = motion
    np.testing.assert_allclose(flight.rate.time - flight.rate.time[0], time, atol=3e-6)
    np.testing.assert_allclose(flight.rate_setpoint.time, flight.rate.time, rtol=0, atol=3e-6)
    np.testing.assert_allclose(flight.rate.values, rates, atol=tolerance)
    np.testing.assert_allclose(flight.rate_setpoint.values, setpoints, atol=tolerance)


def cut_short(source, folder, places, truth):
    """For each place, in bytes: None if what is left is refused, else the worst error of a trusted roll or pitch."""
    content, cut = source.read_bytes(), folder / f"cut{source.suffix}"
    for place in places:
        cut.write_bytes(content[:place])
        try:
            flight = read(cut)
            measure(flight)
            axes = identify([flight]).axes
        except InputError:
            yield None
            continue
        models = {name: axes[name].model for name in ("roll", "pitch") if axes[name].trusted}
        errors = [
            max(abs(model.natural_frequency / truth[name][0] - 1), abs(model.gain / truth[name][1] - 1))
            if truth
            else np.inf
            for name, model in models.items()
        ]
        yield max(errors, default=None)

"""When the vehicle was in the air, and when its rate loop was free to be linear."""

from typing import TypeAlias

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from smc_rl_control.control.tree import Array
from smc_rl_control.logs.flight import Flight, Mask, Signal, runs

Stretch: TypeAlias = tuple[float, float]

LIFTING = 0.9
"""The share of the hover thrust at which take-off is under way."""
IDLE, IDLE_TIME = 0.4, 2.0
"""Below this share of the hover thrust for this long, the vehicle has landed; a shorter cut is a manoeuvre."""
GROUND_MARGIN = 0.5
"""s left out after take-off and before touchdown."""
MIN_STRETCH = 1.0
MEMORY = 0.3
"""s for which the rate still shows a setpoint that is unknown, or a saturation."""
GAP = 4.5
"""Periods without a sample that make a dropout."""


def airborne(flight: Flight) -> tuple[list[Stretch], str | None]:
    """The stretches in the air; if there are none, why. A log with no sign either way counts as airborne."""
    clock = flight.rate or flight.attitude or flight.position
    if clock is None:
        return [], "the log holds no motion"
    time = clock.time
    if flight.window:
        start, end = max(flight.window[0], time[0]), min(flight.window[1], time[-1])
        why = f"--start and --end leave nothing of the log, which runs from {time[0]:.1f} to {time[-1]:.1f} s"
        return ([(start, end)], None) if start < end else ([], why)
    flying = np.ones(time.size, dtype=bool)
    for flag, why in (
        (flight.disarmed, "the vehicle never flew: it was disarmed throughout"),
        (flight.landed, "the vehicle never flew: it was on the ground throughout"),
        (flight.winged, "the vehicle flew only as a fixed-wing aircraft"),
    ):
        if flag:
            flying &= flag.latest(time)[:, 0] == 0
            if not flying.any():
                return [], why
    if flight.thrust:
        flying = _lifted(time, flying, flight.thrust.latest(time)[:, 0])
        if not flying.any():
            return [], "the vehicle never flew: its thrust stayed at zero"
    elif flight.rate and flight.rate_setpoint:
        flying &= ~_resting_at_the_ends(flight.rate, flight.rate_setpoint)
    stretches = [(start + GROUND_MARGIN, end - GROUND_MARGIN) for start, end in spans(time, flying)]
    stretches = [(start, end) for start, end in stretches if end - start >= MIN_STRETCH]
    return (
        stretches,
        None if stretches else f"the vehicle was never in the air for {MIN_STRETCH + 2 * GROUND_MARGIN:g} s",
    )


def linear_samples(flight: Flight, rate: Signal, setpoint: Signal, stretches: list[Stretch], axis: int) -> Mask:
    """The samples of the rate that answer a known setpoint: airborne, unsaturated, and with nothing hit."""
    time = rate.time
    usable = within(time, stretches) & (time > setpoint.time[0] + MEMORY) & (time <= setpoint.time[-1])
    gaps = np.flatnonzero(np.diff(setpoint.time) > max(GAP * setpoint.period, 0.02))
    usable &= ~within(time, list(zip(setpoint.time[gaps], setpoint.time[gaps + 1] + MEMORY, strict=True)))
    if flight.saturated:
        saturated = spans(time, flight.saturated.latest(time)[:, axis] != 0)
        usable &= ~within(time, [(start, end + MEMORY) for start, end in saturated])
    if not setpoint.held:
        # A lone spike, as when the estimator resets its heading, lasted for an unknown part of a period.
        spikes = np.abs(setpoint.values[:, axis] - median_filter(setpoint.values[:, axis], 3))
        moments = setpoint.time[spikes > 0.2 + 5 * np.percentile(spikes, 99)]
        usable &= ~within(time, [(moment - setpoint.period, moment + MEMORY) for moment in moments])
    if usable.any():
        # A blow turns the vehicle far faster than it was asked to, and than it usually strays.
        measured, wanted = rate.values[:, axis], setpoint.at(time, axis)
        second = _samples(rate, 1.0)
        allowed = 2 * maximum_filter1d(np.abs(wanted), second) + 12 * np.median(np.abs(measured - wanted)[usable])
        usable &= ~maximum_filter1d(np.abs(measured) > allowed + 0.1, second)
    return usable


def spans(time: Array, mask: Mask) -> list[Stretch]:
    return [(time[first], time[last - 1]) for first, last in runs(mask)]


def within(time: Array, stretches: list[Stretch]) -> Mask:
    starts, ends = np.sort(np.reshape(stretches, (-1, 2)), axis=0).T
    return np.searchsorted(starts, time, side="right") > np.searchsorted(ends, time)


def _lifted(time: Array, flying: Mask, thrust: Array) -> Mask:
    """An autopilot's own flag also covers spool-up and touchdown, which the thrust gives away."""
    lifted = np.zeros_like(flying)
    if thrust[flying].max() <= 0:
        return lifted
    hover = np.median(thrust[flying & (thrust >= 0.25 * np.percentile(thrust[flying & (thrust > 0)], 95))])
    flying = flying.copy()
    for first, last in runs(thrust < IDLE * hover):
        if time[last - 1] - time[first] > IDLE_TIME:
            flying[first:last] = False
    for first, last in runs(flying):
        strong = first + np.flatnonzero(thrust[first:last] >= LIFTING * hover)
        if strong.size:
            lifted[strong[0] : strong[-1] + 1] = True
    return lifted


def _resting_at_the_ends(rate: Signal, setpoint: Signal) -> Mask:
    """With no thrust to go by: a vehicle on the ground stays still, whatever it is asked."""
    axes = [axis for axis in range(3) if rate.has(axis) and setpoint.has(axis)]
    second = _samples(rate, 1.0)
    turning = maximum_filter1d(np.abs(rate.values[:, axes]).sum(axis=1), second)
    asked = maximum_filter1d(np.abs(setpoint.latest(rate.time)[:, axes]).sum(axis=1), second)
    moving = turning > np.minimum(0.2 * asked, 0.05)
    if not moving.any():
        return moving
    return (np.cumsum(moving) == 0) | (np.cumsum(moving[::-1])[::-1] == 0)


def _samples(signal: Signal, seconds: float) -> int:
    return int(np.clip(seconds / signal.period, 1, signal.time.size))

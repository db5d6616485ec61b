"""The report on one flight, or on several side by side."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from smc_rl_control import files
from smc_rl_control.analysis.identification import identify
from smc_rl_control.analysis.metrics import CHATTERING, Metrics, attitude_error
from smc_rl_control.analysis.model_report import add_model
from smc_rl_control.analysis.page import COLOURS, PLOTTED_POINTS, Page, thinned
from smc_rl_control.analysis.plots import Timeline, legend, side_by_side
from smc_rl_control.analysis.position_report import add_anfis, add_position, add_position_table
from smc_rl_control.analysis.stretches import within
from smc_rl_control.control.model import AXES
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError
from smc_rl_control.logs.flight import Flight

MAX_LOGS = len(COLOURS)
DETAIL_SAMPLES = 150
EPOCH = 1e6
"""s. A clock beyond this counts from 1970, and plots count from the start of the log."""


def write_report(flights: Sequence[Metrics], path: str | Path) -> None:
    names = labels(flights)
    page = Page(f"Flight report: {', '.join(names)}", "SI units; body x forward, y left, z up (REP 103).")
    page.section("Summary")
    _summary(page, flights, names)
    if any(axis.chattering for metrics in flights for axis in metrics.axes.values()):
        page.section("Chattering")
        _chattering(page, flights, names)
    if any(axis.steps for metrics in flights for axis in metrics.axes.values()):
        page.section("Step response")
        _steps(page, flights, names)
    for name, metrics in zip(names, flights, strict=True):
        _details(page, metrics, f"{name}: " if len(flights) > 1 else "", PLOTTED_POINTS // len(flights))
    page.save(path)


def labels(flights: Sequence[Metrics]) -> list[str]:
    """The logs' names, numbered where two are the same."""
    names = [metrics.flight.name for metrics in flights]
    return [f"{name} ({place})" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]


def figure_rows(flights: Sequence[Metrics]) -> Iterator[list[Any]]:
    """Every figure on a row of its own, named by its place in the JSON."""

    def leaves(prefix: str, value: Any) -> Iterator[list[Any]]:
        if isinstance(value, dict):
            for key, item in value.items():
                yield from leaves(f"{prefix}.{key}".lstrip("."), item)
        elif isinstance(value, float):
            yield [prefix, value]

    yield ["log", "figure", "value"]
    for name, metrics in zip(labels(flights), flights, strict=True):
        yield from ([name, *leaf] for leaf in leaves("", metrics.figures()))


def _summary(page: Page, flights: Sequence[Metrics], names: list[str]) -> None:
    rows = []
    for name, metrics in zip(names, flights, strict=True):
        page.text(f"{name}: {metrics.flight.format}, with figures over {metrics.seconds:.1f} s.")
        for note in metrics.notes:
            page.warning(note)
        if metrics.flight.fallback and (late := np.count_nonzero(metrics.flight.fallback.values)):
            page.warning(f"The boundary law stood in for a late policy at {late} ticks.")
        for axis_name, axis in metrics.axes.items():
            angle = (
                [1000 * axis.attitude.rmse, 1000 * axis.attitude.mae, 1000 * axis.attitude.peak]
                if axis.attitude
                else [None] * 3
            )
            if axis.attitude or axis.rate or axis.chatter:
                rows.append([name, axis_name, *angle, axis.rate and axis.rate.rmse, axis.chatter])
    add_position_table(page, flights, names)
    if rows:
        side_by_side(
            page,
            names,
            ["Axis", "RMS error, mrad", "Mean, mrad", "Peak, mrad", "Rate RMS error, rad/s", "Chatter, rad/s²"],
            rows,
            "Tracking. The error is the angle less the reference model's or, where there is none, less the setpoint. "
            "Chatter is the total variation of the rate command per second.",
        )


def _chattering(page: Page, flights: Sequence[Metrics], names: list[str]) -> None:
    header = [
        "Axis",
        "Source",
        "Sampled, Hz",
        "Frequency, Hz",
        "Amplitude",
        "Total variation, /s",
        "High-frequency power",
        "Its share",
    ]
    for role, (title, unit) in CHATTERING.items():
        rows = [
            [name, axis_name, *axis.chattering[role]]
            for name, metrics in zip(names, flights, strict=True)
            for axis_name, axis in metrics.axes.items()
            if role in axis.chattering
        ]
        if not rows:
            continue
        side_by_side(
            page,
            names,
            header,
            rows,
            f"{title}, in {unit}: the strongest oscillation and the mean square above {flights[0].cutoff:g} Hz.",
        )
        with page.figure(f"{title}: power spectral density. Dots mark the oscillations in the table.", 2.7) as figure:
            panels = figure.subplots(1, 3, sharex=True, sharey=True)
            for panel, axis_name in zip(panels, AXES, strict=True):
                panel.set(title=axis_name, xlabel="frequency, Hz", xscale="log", yscale="log")
                for colour, name, metrics in zip(COLOURS, names, flights, strict=False):
                    axis = metrics.axes[axis_name]
                    if role in axis.spectra:
                        frequency, density = axis.spectra[role]
                        density = np.maximum(density, 1e-10 * density.max() + 1e-20)
                        panel.plot(*thinned(frequency[1:], density[1:]), color=colour, label=name)
                        peak = axis.chattering[role].frequency
                        panel.plot(peak, np.interp(peak, frequency, density), "o", color=colour, markersize=4)
            panels[0].set_ylabel(f"({unit})²/Hz")
            if len(flights) > 1:
                legend(figure, panels)


def _steps(page: Page, flights: Sequence[Metrics], names: list[str]) -> None:
    for loop, method in (
        ("attitude", "averaged over the steps of the setpoint"),
        ("rate", "deconvolved from the setpoint and the rate, with no model"),
    ):
        found = [
            (place, axis_name, axis.steps[loop])
            for place, metrics in enumerate(flights)
            for axis_name, axis in metrics.axes.items()
            if loop in axis.steps
        ]
        if not found:
            continue
        side_by_side(
            page,
            names,
            ["Axis", "Rise 10–90 %, s", "Overshoot, %", "Settling to 5 %, s"],
            [[names[place], axis_name, *step.figures().values()] for place, axis_name, step in found],
            f"Step response of the {loop}, {method}.",
        )
        with page.figure(f"Response of the {loop} to a unit step.", 2.5) as figure:
            panels = dict(zip(AXES, figure.subplots(1, 3, sharex=True, sharey=True), strict=True))
            for axis_name, panel in panels.items():
                panel.set(title=axis_name, xlabel="time, s")
                panel.axhline(1, color="#999999", linewidth=0.6)
            for place, axis_name, step in found:
                panels[axis_name].plot(step.time, step.values, color=COLOURS[place], label=names[place])
            if len(flights) > 1:
                legend(figure, panels.values())


def _details(page: Page, metrics: Metrics, prefix: str, points: int) -> None:
    flight, stretches = metrics.flight, metrics.stretches
    start = stretches[0][0] if stretches else 0.0
    timeline = Timeline(page, float(np.floor(start)) if start > EPOCH else 0.0, stretches, points)
    design = _design(page, flight)
    if flight.position and np.nanmax(np.ptp(flight.position.values, axis=0)) > 0:
        page.section(f"{prefix}Position")
        add_position(timeline, metrics)
        if flight.acceleration_command and design and design.position and design.position.anfis:
            add_anfis(page, design.position.anfis)
    if flight.attitude or flight.rate or flight.rate_setpoint:
        page.section(f"{prefix}Tracking")
        angles = {"flown": flight.attitude, "setpoint": flight.attitude_setpoint, "reference model": flight.reference}
        timeline.draw("Attitude. Any shaded time is left out of the tables.", "rad", angles)
        timeline.draw("Attitude error.", "rad", {"error": attitude_error(flight, stretches)})
        timeline.draw("Body rates.", "rad/s", {"measured": flight.rate, "setpoint": flight.rate_setpoint})
        _close_up(timeline, flight)
    if flight.sliding:
        page.section(f"{prefix}Sliding mode")
        timeline.draw("The sliding variable σ.", "rad", {"σ": flight.sliding})
        parts = {"switching, u_sw": flight.switching, "equivalent, u_eq": flight.equivalent}
        timeline.draw("The switching output and the equivalent control.", "rad/s", parts)
    page.section(f"{prefix}Rate loop")
    try:
        add_model(page, identify([flight]))
    except InputError as question:
        page.warning(f"No model was fitted. {question}")
    page.section(f"{prefix}Contents")
    used = [
        [role.replace("_", " "), item.source, item.time.size, 1 / item.period] for role, item in flight.signals.items()
    ]
    if used:
        page.table(["Signal", "Source", "Samples", "Rate, Hz"], used, "What was read from the log.")
    page.table(["Name", "Kind", "Samples"], flight.contents, "All that the log holds.")
    if flight.design:
        page.code(f"The design that was flown{f': {design.law}' if design else ''}", flight.design)


def _close_up(timeline: Timeline, flight: Flight) -> None:
    """Single samples of the fastest gyro, at a moment when it varies as much as it usually does."""
    gyro = flight.gyro
    if gyro is None:
        return
    blocks = np.arange(gyro.time.size // DETAIL_SAMPLES * DETAIL_SAMPLES).reshape(-1, DETAIL_SAMPLES)
    blocks = blocks[within(gyro.time, timeline.stretches)[blocks].all(axis=1)]
    if len(blocks) > 2:
        variation = np.nansum(np.abs(np.diff(gyro.values[blocks], axis=1)), axis=(1, 2))
        start, end = gyro.time[blocks[np.argsort(variation)[len(blocks) // 2], [0, -1]]]
        signals = {gyro.source: gyro, "setpoint": flight.rate_setpoint}
        lines = {label: signal and signal.between(start, end) for label, signal in signals.items()}
        timeline.draw("Body rates from close up, at a moment of typical chattering.", "rad/s", lines)


def _design(page: Page, flight: Flight) -> Design | None:
    if flight.design is None:
        return None
    try:
        return files.validate(Design, files.parse_yaml(flight.design, "the bag's design"), "the bag's design")
    except InputError as error:
        page.warning(f"Not shown: {error}")
        return None

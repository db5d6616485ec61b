"""An identification, for people."""

from typing import TYPE_CHECKING

import numpy as np

from smc_rl_control.analysis.estimation import transfer
from smc_rl_control.analysis.identification import Identification

if TYPE_CHECKING:
    from smc_rl_control.analysis.page import Page

HIGHEST_FREQUENCY = 60.0


def model_table(found: Identification) -> tuple[list[str], list[list[str]]]:
    """A header, and a row for each axis that has a model. Brackets hold 95 % intervals."""
    header = ["Axis", "ωn, rad/s", "ζ", "Gain", "Delay, ms", "Fit, %", "ŷ = setpoint, %", "Coherence", "Trusted"]
    rows = []
    for name, axis in found.axes.items():
        if axis.model and axis.model.intervals:
            row = [name]
            for (key, (low, high)), scale, digits in zip(
                axis.model.intervals, (1, 1, 1, 1000), (1, 2, 2, 0), strict=True
            ):
                value = getattr(axis.model, key)
                row.append(f"{scale * value:.{digits}f} [{scale * low:.{digits}f}, {scale * high:.{digits}f}]")
            scores = f"{axis.model.fit_percent:.1f}", f"{axis.trivial_fit_percent:.1f}", f"{axis.coherence:.2f}"
            rows.append([*row, *scores, "yes" if axis.trusted else "no"])
    return header, rows


def add_model(page: "Page", found: Identification) -> None:
    """The verdict, the table, and the measured frequency response beside the model's."""
    header, rows = model_table(found)
    if found.refusal:
        page.warning(found.refusal[0].upper() + found.refusal[1:])
    elif not found.axes["yaw"].trusted:
        page.text(f"A design uses a cautious stand-in for yaw: {found.axes['yaw'].reason}.")
    if not rows:
        return
    page.table(header, rows, "The rate loop, with 95 % intervals. Both fits are on samples that the model did not see.")
    caption = (
        "Frequency response from rate setpoint to rate, measured and modelled. Faint points have little coherence."
    )
    with page.figure(caption, 5.0) as figure:
        panels = figure.subplots(3, 3, sharex=True, sharey="row")
        for (gain, phase, coherence), (name, axis) in zip(panels.T, found.axes.items(), strict=True):
            gain.set(title=name + ("" if axis.trusted else " (not trusted)"), xscale="log", ylim=(-30, 15))
            phase.set(ylim=(-360, 45), yticks=[-360, -270, -180, -90, 0])
            coherence.set(xlabel="frequency, Hz", ylim=(0, 1.05))
            if axis.model and axis.spectra:
                band = (axis.spectra.frequency > 0) & (axis.spectra.frequency <= HIGHEST_FREQUENCY)
                frequency, measured = axis.spectra.frequency[band], axis.spectra.response[band]
                values = axis.model.natural_frequency, axis.model.damping, axis.model.gain
                modelled = transfer(np.append(np.log(values), axis.model.delay), 2j * np.pi * frequency)
                lag = np.unwrap(np.angle(modelled))
                dots = {"s": 9, "alpha": np.clip(axis.spectra.coherence[band], 0.08, 1), "linewidths": 0}
                gain.scatter(frequency, 20 * np.log10(np.abs(measured) + 1e-12), **dots)
                gain.plot(frequency, 20 * np.log10(np.abs(modelled)), "C1")
                phase.scatter(frequency, np.degrees(lag + np.angle(measured / modelled)), **dots)
                phase.plot(frequency, np.degrees(lag), "C1")
                coherence.plot(frequency, axis.spectra.coherence[band])
        for panel, label in zip(panels[:, 0], ("gain, dB", "phase, deg", "coherence"), strict=True):
            panel.set_ylabel(label)
        figure.align_ylabels()

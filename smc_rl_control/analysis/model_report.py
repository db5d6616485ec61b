"""An identification, for people."""

from smc_rl_control.analysis.identification import Identification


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

"""The learning curves of a training run, as a picture and a table."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from smc_rl_control.analysis.page import csv_text
from smc_rl_control.files import replacing, write_text
from smc_rl_control.learn.training import Trained


def save_curves(trained: Trained, picture: Path) -> None:
    """Write the picture, and the same numbers beside it as CSV."""
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    plot = figure.subplots()
    for axis, curve in trained.curves.items():
        plot.plot(*np.reshape(curve, (-1, 2)).T, label=axis)
    plot.set(xlabel="updates", ylabel=trained.curve_label)
    plot.legend()
    with replacing(picture) as scratch:
        figure.savefig(scratch, dpi=120)
    rows = [(axis, *point) for axis, curve in trained.curves.items() for point in curve]
    write_text(picture.with_suffix(".csv"), csv_text([("axis", "updates", trained.curve_label), *rows]))

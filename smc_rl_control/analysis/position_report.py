"""The parts of a report that are about position."""

from collections.abc import Sequence

import numpy as np

from smc_rl_control.analysis.metrics import Metrics
from smc_rl_control.analysis.page import Page
from smc_rl_control.analysis.plots import Timeline, legend, side_by_side
from smc_rl_control.control.anfis import Networks

PATH_POINTS = 4000
SETS = ("small", "medium", "big")


def add_position_table(page: Page, flights: Sequence[Metrics], names: Sequence[str]) -> None:
    rows = [
        [name, axis, *errors, metrics.position_chatter if axis == "distance" else None]
        for name, metrics in zip(names, flights, strict=True)
        for axis, errors in metrics.position.items()
    ]
    header = ["Error in", "RMSE, m", "MSE, m²", "MAE, m", "Peak, m", "Chatter, m/s³"]
    side_by_side(
        page, names, header, rows, "Position less its setpoint. Chatter is that of the commanded acceleration."
    )


def add_position(timeline: Timeline, metrics: Metrics) -> None:
    flight = metrics.flight
    paths = {"flown": flight.position, "setpoint": flight.position_setpoint}
    if flight.position and np.isfinite(flight.position.values).all():
        with timeline.page.figure("The path, with z up and the same scale on all axes.", 4.6) as figure:
            space, plan = figure.add_subplot(1, 2, 1, projection="3d"), figure.add_subplot(1, 2, 2)
            for (label, path), style in zip(paths.items(), ("-", "--"), strict=True):
                if path and np.isfinite(path.values).all():
                    points = path.values[:: 1 + len(path.values) // PATH_POINTS].T
                    space.plot(*points, style, label=label)
                    plan.plot(*points[:2], style, label=label)
            low, high = flight.position.values.min(axis=0), flight.position.values.max(axis=0)
            limits = (low + high)[:, None] / 2 + np.array([-0.55, 0.55]) * max((high - low).max(), 0.1)
            space.set(xlabel="x, m", ylabel="y, m", zlabel="z, m", xlim=limits[0], ylim=limits[1], zlim=limits[2])
            space.set_box_aspect((1, 1, 1), zoom=0.88)
            space.locator_params(nbins=5)
            plan.set(xlabel="x, m", ylabel="y, m", title="from above")
            plan.set_aspect("equal", adjustable="datalim")
            legend(figure, [plan])
    timeline.draw("Position.", "m", paths, "xyz")
    timeline.draw("Position less its setpoint.", "m", {"error": metrics.position_error}, "xyz")
    timeline.draw("The position loop's sliding variable s.", "m/s", {"s": flight.position_sliding}, "xyz")
    gains = {"commanded acceleration": flight.acceleration_command, "K1": flight.position_gain}
    if flight.acceleration_command:
        timeline.draw("The commanded acceleration and the switching gain K1.", "m/s²", gains, "xyz")


def add_anfis(page: Page, networks: Networks) -> None:
    """The membership functions and rule surfaces of x, y and z."""
    labels = "L_o, along the sliding line", "|L_sn|, across it"
    with page.figure("Membership functions of the two inputs of ANFIS.", 4.0) as figure:
        panels = figure.subplots(2, 3, sharey=True)
        for column, (name, network) in enumerate(networks):
            panels[0, column].set_title(name)
            for panel, sets, label in zip(panels[:, column], (network.along, network.across), labels, strict=True):
                values = np.linspace(0, sets.span, 121)
                panel.plot(values, sets.memberships(values), label=SETS)
                panel.set_xlabel(label)
        figure.supylabel("degree of membership", fontsize="medium")
        legend(figure, panels.flat)
    with page.figure("Rule surfaces: the switching gain K1, in m/s², that the nine rules give.", 3.2) as figure:
        for column, (name, network) in enumerate(networks, 1):
            along, across = (np.linspace(0, sets.span, 21) for sets in (network.along, network.across))
            space = figure.add_subplot(1, 3, column, projection="3d")
            grid = np.meshgrid(along, across, indexing="ij")
            space.plot_surface(*grid, network.surface(along, across), cmap="viridis", linewidth=0)
            space.set(title=name, xlabel="L_o", ylabel="|L_sn|")
            space.locator_params(nbins=4)
            space.set_box_aspect(None, zoom=0.82)
            space.view_init(25, -130)

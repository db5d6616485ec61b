"""The position paper's simulations: Table 4, and Figures 5 to 12."""

import numpy as np

from smc_rl_control.analysis.page import Page
from smc_rl_control.analysis.position_report import add_anfis
from smc_rl_control.learn.position import EVALUATIONS
from smc_rl_control.learn.position_paper import Case, compare_six_axis

HEADER = ["case", "controller", "axis", "RMSE, m", "MSE, m²", "MAE, m"]
PAPER_MEAN_ERROR = 0.125
DIFFERENCES = (
    "Our copy of the paper lacks its equations and tables, so there is no table of theirs to set beside ours. The "
    "airframe, path, wind, gains and the teacher of ANFIS are ours, so the figures are not of one experiment.",
    "Both controllers are the six-axis backstepping law, tuned by the same search under the same chatter budget. "
    "Neither has the estimate of the disturbing force that the shipped design anfis adds.",
)


def add_position_paper(page: Page, seed: int, quick: bool) -> dict[str, list[list[object]]]:
    """Add its sections. Returns the table by name, with its header first."""
    page.section("ANFIS-based sliding mode control (Journal of Intelligent Systems and Control 2(1), 2023)")
    for paragraph in DIFFERENCES:
        page.text(paragraph)
    cases = compare_six_axis(seed, 8 if quick else 64, 100 if quick else EVALUATIONS)
    rows: list[list[object]] = [
        [case.weather, case.controller, *figures]
        for case in sorted(cases, key=lambda case: case.weather)
        for figures in zip("xyz", case.figures.rmse, case.figures.mse, case.figures.mae, strict=True)
    ]
    page.table(HEADER, rows, "Table 4, ours.")
    page.table(["", "the paper's text", "ours"], _claims(cases), "What the paper says of its results, beside ours.")
    for weather, numbers in ("calm", "9 and 10"), ("disturbed", "11 and 12"):
        _draw(page, [case for case in cases if case.weather == weather], f"Figures {numbers}: the {weather} case.")
    position = cases[-1].design.position
    if position and position.anfis:
        add_anfis(page, position.anfis)
    return {"position-table-4": [list(HEADER), *rows]}


def _claims(cases: list[Case]) -> list[list[object]]:
    figures = {(case.controller, case.weather): case.figures for case in cases}
    largest = max(max(figures["ANFIS-SMC", weather].mae) for weather in ("calm", "disturbed"))
    rows: list[list[object]] = [["Largest mean error of ANFIS-SMC on an axis, m", PAPER_MEAN_ERROR, largest]]
    for weather, said in ("calm", ("under 1", "over 1")), ("disturbed", ("under 1", "under 1")):
        learned, fixed = figures["ANFIS-SMC", weather], figures["SMC", weather]
        rows.append([f"RMS error, ANFIS-SMC over SMC, {weather}", said[0], learned.rms_error / fixed.rms_error])
        rows.append([f"Mean error, ANFIS-SMC over SMC, {weather}", said[1], learned.mean_error / fixed.mean_error])
    return rows


def _draw(page: Page, cases: list[Case], caption: str) -> None:
    with page.figure(f"{caption} The wanted path is dashed.", 4.0) as figure:
        plots = figure.subplot_mosaic([["path", axis] for axis in "xyz"], per_subplot_kw={"path": {"projection": "3d"}})
        for case in cases:
            flown, wanted = case.record.truth.position[0], case.record.guidance.loop.setpoint.position[0]
            plots["path"].plot(*flown.T, label=case.controller)
            for axis, error in zip("xyz", (flown - wanted).T, strict=True):
                plots[axis].plot(np.arange(error.size) * case.design.period, error)
                plots[axis].set_ylabel(f"{axis} error, m")
        plots["path"].plot(*wanted.T, "k--", linewidth=0.6)
        plots["path"].set(xlabel="x, m", ylabel="y, m", zlabel="z, m")
        plots["path"].legend()
        plots["z"].set_xlabel("time, s")

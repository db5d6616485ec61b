"""The attitude paper's simulations: Tables 2 and 3, and Figures 4 to 8."""

from importlib.util import find_spec

import numpy as np

from smc_rl_control.analysis.page import Page
from smc_rl_control.control.model import AXES, load_model
from smc_rl_control.design import Design, load_design, make_design
from smc_rl_control.learn.training import Progress, train
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.fitted import LoopOutput
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import load_attitude_scenario

HEADER = [
    *("law", "source", "mean angle error, mrad", "mean rate error, mrad/s", "angle variance, mrad²"),
    *("rate variance, (mrad/s)²", "largest angle error, mrad", "largest rate error, mrad/s", "chatter, rad/s²"),
]
# As printed in Drones 7(7), 420, with the printed powers of ten applied, in the units of HEADER.
TABLE_2: dict[str, list[float | None]] = {
    "class A": [-0.3189, -0.0003, 1.86, 28.61, 4.3, 25.0],
    "class B": [-0.2332, -0.0003, 1.17, 19.97, 3.5, 22.1],
    "DDPG": [-0.167, 0.0559, 1.87, 29.59, 4.1, 24.5],
}
TABLE_3: dict[str, list[float | None]] = {
    "class A": [-0.825, 0.7965, 23.9, 228.4, None, None],
    "class B": [-0.4484, 0.71, 22.3, 219.6, None, None],
    "DDPG": [-0.1214, 0.7516, 19.7, 185.0, None, None],
}
DIFFERENCES = (
    "The plant has the paper's poles, with unit gain and no delay of its own. The printed b0 gives a gain of 0.0058: "
    "the paper's command is not in rad/s and its switching outputs cannot be compared with ours.",
    "The paper gives no Q, c, δ, λ or filter noise. Ours are the defaults of a new design. Class A has the paper's "
    "β = 1.8 and α = 20. The learned laws are trained in the scenario field, around this plant.",
    "Our equivalent control is exact for the sampled plant, so on a perfect model there is next to no error left for "
    "any law to remove. Small figures in Table 2 show that, and not a better switching law.",
    "The paper's delay is 20 cycles of an unstated length, so both readings are shown. Only slopes under about 4 /s "
    "survive 0.4 s, and no law here was designed for it.",
    "The printed exponents look inconsistent: the text's rises in variance of 28.5 % and 48.6 % do not follow from the "
    "tables. In Table 2, class B beats the paper's learned law on variance and maximum. No table measures chatter.",
    "Table 4 and Figures 10 to 13 are of real flights. We have flown no aircraft, and do not reproduce them.",
)


def add_attitude_paper(
    page: Page, seed: int, quick: bool, on_progress: Progress | None
) -> dict[str, list[list[object]]]:
    """Add its sections. Returns the tables by name, each with its header first."""
    page.section("Reinforcement learning against chattering (Drones 7(7), 420, 2023)")
    for paragraph in DIFFERENCES:
        page.text(paragraph)
    designs = _designs(page, seed, quick, on_progress)
    step, delayed = load_attitude_scenario("step"), load_attitude_scenario("delayed")
    cases = {
        "table-2": ("a step of 0.3 rad", "Figures 5 and 6", step, TABLE_2),
        "table-3-20ms": ("20 ms of delay and a disturbance", "Figures 7 and 8", delayed, TABLE_3),
        "table-3-400ms": (
            "0.4 s of delay and a disturbance",
            "Figures 7 and 8",
            delayed.replace(plant={"extra_delay": 0.4}),
            TABLE_3,
        ),
    }
    tables: dict[str, list[list[object]]] = {}
    for name, (what, figures, scenario, printed) in cases.items():
        flights = {law: _fly(design, scenario) for law, design in designs.items()}
        rows: list[list[object]] = []
        for law, flown in flights.items():
            if law in printed:
                rows.append([law, "paper", *printed[law], None])
            rows.append([law, "ours", *_statistics(flown, scenario)])
        page.table(HEADER, rows, f"Table {name[6]}: {what}.")
        _draw(page, flights, scenario, f"{figures}: {what}.")
        tables[name] = [list(HEADER), *rows]
    return tables


def _designs(page: Page, seed: int, quick: bool, on_progress: Progress | None) -> dict[str, Design]:
    paper, field = load_model("paper"), load_attitude_scenario("field")
    model = paper.replace(axes={name: axis.replace(delay=0.0) for name, axis in paper.axes})
    sign, adaptive, boundary, ddpg, neural = (
        make_design(model, law) for law in ("sign", "adaptive", "boundary", "ddpg", "neural")
    )

    def with_parameters(design: Design, parameters: object) -> Design:
        return design.with_axes(**dict.fromkeys(AXES, design.axes.roll.replace(parameters=parameters)))

    adaptive = with_parameters(adaptive, adaptive.axes.roll.parameters.replace(steepness=20.0, inertia=1.8))
    neural = train(neural, field, seed=seed, updates=200 if quick else None, on_progress=on_progress).finished().design
    if quick or not find_spec("torch"):
        page.warning("DDPG was not trained for this report, so it has the shipped weights and there is no Figure 4.")
        ddpg = with_parameters(ddpg, load_design("ddpg").axes.roll.parameters)
    else:
        trained = train(ddpg, field, seed=seed, on_progress=on_progress).finished()
        with page.figure(
            "Figure 4: the reward of each episode, with exploration noise. The paper trains for 4,000."
        ) as figure:
            plot = figure.subplots()
            plot.plot([reward for _, reward in trained.curves["roll"]])
            plot.set(xlabel="episode", ylabel="reward")
        ddpg = trained.design
    return {"sign": sign, "class A": adaptive, "class B": boundary, "DDPG": ddpg, "neural": neural}


def _fly(design: Design, scenario: AttitudeScenario) -> LoopOutput:
    rollout = AxisRollout(design, scenario)
    return rollout.record(rollout.draw(Block(0, 0, 1)))


def _statistics(flown: LoopOutput, scenario: AttitudeScenario) -> list[float]:
    errors = 1000 * np.concatenate([flown.error, flown.rate - flown.controller.reference.rate])
    chatter = np.abs(np.diff(flown.controller.command, prepend=0.0)).sum() / scenario.duration
    return [
        *errors.mean(axis=1).tolist(),
        *errors.var(axis=1).tolist(),
        *np.abs(errors).max(axis=1).tolist(),
        float(chatter),
    ]


def _draw(page: Page, flights: dict[str, LoopOutput], scenario: AttitudeScenario, caption: str) -> None:
    with page.figure(f"{caption} The reference is dashed.", 5.0) as figure:
        columns = figure.subplots(4, len(flights), sharex=True).T
        for index, ((angle, rate, command, switching), (law, flown)) in enumerate(
            zip(columns, flights.items(), strict=True)
        ):
            time, seen = np.linspace(0, scenario.duration, flown.angle.size, endpoint=False), flown.controller
            for plot, values in (
                (angle, flown.angle),
                (rate, flown.rate),
                (command, seen.command),
                (switching, seen.switching),
            ):
                plot.plot(time, values[0], f"C{index}")
            angle.plot(time, seen.reference.angle[0], "k--", linewidth=0.6)
            rate.plot(time, seen.reference.rate[0], "k--", linewidth=0.6)
            angle.set_title(law)
            switching.set_xlabel("time, s")
        for plot, label in zip(columns[0], ("angle, rad", "rate, rad/s", "u, rad/s", "u_sw, rad/s"), strict=True):
            plot.set_ylabel(label)

"""Accuracy claims that take minutes: DDPG over training seeds, other models, and conditions that no training saw.

Arguments are model files to train on besides the paper's.
"""

import sys

from smc_rl_control import load_design, load_model, make_design
from smc_rl_control.design import Design
from smc_rl_control.learn.training import train
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.scenario import load_attitude_scenario
from smc_rl_control.sim.simulate import simulate

FIELD = load_attitude_scenario("field")
LAWS = ("neural", "observer", "pid", "adaptive", "boundary")
UNSEEN = {
    "sine of 0.2 rad/s at 3–8 rad/s": {"disturbance": {"amplitude": 0.2, "frequency": (3, 8)}},
    "sine of 0.2 rad/s at 8–15 rad/s": {"disturbance": {"amplitude": 0.2, "frequency": (8, 15)}},
    "jump of ± 0.5 rad/s": {"disturbance": {"jump": (-0.5, 0.5)}},
    "three times the noise": {"noise": {"rate": 0.03, "angle": 0.006}},
    "damping × 0.5–0.65": {"plant": FIELD.plant.replace(damping_scale=(0.5, 0.65))},
    "gain × 0.6–0.75": {"plant": FIELD.plant.replace(gain_scale=(0.6, 0.75))},
    "steps of ± 1.2 rad": {"target": {"angle": (-1.2, 1.2), "interval": 2}},
    "2 minutes of a target swaying at 7–12 rad/s": {
        "duration": 120,
        "target": {"sway": 0.4, "sway_frequency": (7, 12)},
    },
}


def cell(design: Design, scenario: AttitudeScenario = FIELD, axis: str = "roll") -> str:
    """RMS error in mrad, and in brackets the chatter."""
    figures = simulate(design, scenario, 1000, axis=axis)
    return (
        f"{figures.diverged} diverged"
        if figures.diverged
        else f"{1000 * figures.rms_error:.2f} ({figures.chatter:.2f})"
    )


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    row("Condition", *LAWS)
    for name, change in UNSEEN.items():
        row(name, *(cell(load_design(law), FIELD.replace(**change)) for law in LAWS))

    row("Model", *LAWS)
    for source in sys.argv[1:]:
        designs = [train(make_design(load_model(source), law), FIELD, axes=["roll", "pitch"]).design for law in LAWS]
        for axis in "roll", "pitch":
            row(f"{source}, {axis}", *(cell(design, axis=axis) for design in designs))

    untrained = make_design(load_model("paper"), "ddpg")
    row("sign at the same gain", cell(untrained.with_law("sign")))
    for seed in range(5):
        row(f"ddpg, seed {seed}", cell(train(untrained, FIELD, seed=seed).design))


if __name__ == "__main__":
    main()

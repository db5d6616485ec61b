"""The laws in Gazebo, in `field-wind`, which none was trained on. About five minutes.

Equal chatter in `field` is not equal chatter here, so `neural` also flies with a smaller budget than the paper's two
rivals, and they with a larger one than it.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from smc_rl_control import load_model, make_design
from smc_rl_control.learn.training import train
from smc_rl_control.ros.graph import Flight
from smc_rl_control.ros.process import fly
from smc_rl_control.sim.scenario import load_attitude_scenario

SEEDS = range(5)
BUDGETS = {"neural": 0.8, "boundary": 1.25, "adaptive": 1.35}


def row(label: str, design: str) -> None:
    flights = [fly(Flight(design, "field-wind", "gazebo", seed=seed)) for seed in SEEDS]
    errors, chatter = np.array(
        [(own["rms_error"], own["chatter"]) for each in flights for own in each["axes"].values()]
    ).T
    print(f"| {label} | {1000 * np.sqrt(np.mean(errors**2)):.2f} | {chatter.mean():.2f} |", flush=True)


def main() -> None:
    print("| Design | RMS error, mrad | Chatter, rad/s² |")
    for law in "neural", "observer", "pid", "boundary", "adaptive":
        row(law, law)
    with TemporaryDirectory() as folder:
        for law, budget in BUDGETS.items():
            scenario, file = load_attitude_scenario("field").replace(chatter_budget=budget), Path(folder, "design.yaml")
            train(make_design(load_model("paper"), law), scenario).design.save(file)
            row(f"{law}, budget {budget}", str(file))


if __name__ == "__main__":
    main()

"""One run of a campaign. It carries all that it needs, since a worker may be on another machine."""

import hashlib
import json
import subprocess
import sys
import uuid
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from smc_rl_control import __version__, files
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.scenario import KINDS, Scenario
from smc_rl_control.sim.simulate import simulate

Task = Literal["simulate", "train", "fly"]
FIGURES = ("rms_error", "chatter", "peak_error", "diverged")


@dataclass(frozen=True)
class Run:
    task: Task
    design: str
    """YAML, as is the scenario."""
    scenario: str
    seed: int
    axis: str
    episodes: int
    updates: int | None
    plant: str

    @property
    def key(self) -> str:
        """Names the result. Any change to what is run gives another key, so a stale result is never taken."""
        return hashlib.sha256(json.dumps([__version__, asdict(self)]).encode()).hexdigest()[:16]

    def execute(self) -> dict[str, Any]:
        """The figures and any trained design; or, if the verdict was against it, the reason."""
        design = files.validate(Design, files.parse_yaml(self.design, "design"), "design")
        content = files.parse_yaml(self.scenario, "scenario")
        scenario = files.validate(KINDS[content["kind"]], content, "scenario")
        try:
            if self.task == "fly":
                return self._fly(design, scenario)
            trained = self._train(design, scenario) if self.task == "train" else None
        except RefusalError as refusal:
            return {"refused": str(refusal)}
        # Trainings that differ in their seed are scored on the same episodes.
        seed = 0 if trained else self.seed
        figures = simulate(trained or design, scenario, self.episodes, seed=seed, axis=self.axis, threads=1)
        return {name: getattr(figures, name) for name in FIGURES} | ({"trained": trained.to_yaml()} if trained else {})

    def _train(self, design: Design, scenario: Scenario) -> Design:
        from smc_rl_control.learn.training import train, train_position_loop

        if isinstance(scenario, PositionScenario):
            return train_position_loop(design, scenario, seed=self.seed, updates=self.updates).design
        if not isinstance(scenario, AttitudeScenario):
            raise InputError(
                "an attitude law trains on the fitted plant: name no vehicle, and a scenario such as field"
            )
        return train(design, scenario, seed=self.seed, updates=self.updates).design

    def _fly(self, design: Design, scenario: Scenario) -> dict[str, Any]:
        """In a process and a namespace of its own, so that flights side by side cannot meet."""
        with TemporaryDirectory() as folder:
            design.save(Path(folder) / "design.yaml")
            scenario.save(Path(folder) / "scenario.yaml")
            command = [sys.executable, "-P", "-m", "smc_rl_control", "fly", f"{folder}/design.yaml", "--json"]
            command += ["--scenario", f"{folder}/scenario.yaml", "--plant", self.plant, "--axis", self.axis]
            command += ["--seed", str(self.seed), "--namespace", f"run_{uuid.uuid4().hex}"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        result = json.loads(done.stdout) if done.stdout and done.returncode in (0, 1, 2) else {}
        if done.returncode == 2 and "error" in result:
            raise InputError(result["error"])
        if "error" in result or not result:
            raise ChildProcessError(f"a flight broke off: {result.get('error') or done.stderr.strip()[-300:]}")
        return {name: int(result[name]) if name == "diverged" else result[name] for name in FIGURES}

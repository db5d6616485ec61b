"""Scenario files."""

from pathlib import Path

from smc_rl_control import files
from smc_rl_control.sim.attitude_scenario import AttitudeScenario

Scenario = AttitudeScenario


def load_scenario(source: str | Path) -> Scenario:
    """Read a scenario file, or a shipped scenario by name."""
    return files.load(AttitudeScenario, source, "scenario")

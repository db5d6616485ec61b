"""Scenario files."""

from pathlib import Path

from smc_rl_control import files
from smc_rl_control.control.vehicle import Vehicle
from smc_rl_control.errors import InputError, suggest
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.flight_scenario import AttitudeFlight, PositionScenario

Scenario = AttitudeScenario | AttitudeFlight | PositionScenario
KINDS: dict[str, type[Scenario]] = {
    "attitude": AttitudeScenario,
    "attitude-flight": AttitudeFlight,
    "position": PositionScenario,
}


def load_scenario(source: str | Path) -> Scenario:
    """Read a scenario file, or a shipped scenario by name. A vehicle file that it names is looked for beside it."""
    path = files.locate(source, "scenario")
    content = files.read_yaml(path)
    keys = {str(key).lower(): key for key in content}
    kind = str(content.pop(keys.get("kind", "kind"), "position" if "path" in keys else "attitude")).lower()
    if kind not in KINDS:
        raise InputError(f"scenario {path}: unknown kind '{kind}'; {suggest(kind, KINDS)}")
    vehicle = content.get(keys.get("vehicle", "vehicle"))
    if isinstance(vehicle, str) and (path.parent / vehicle).is_file():
        content[keys["vehicle"]] = str(path.parent / vehicle)
    return files.validate(KINDS[kind], content, f"scenario {path}")


def load_attitude_scenario(source: str | Path) -> AttitudeScenario:
    """As `load_scenario`, for work on the fitted plant."""
    scenario = load_scenario(source)
    if not isinstance(scenario, AttitudeScenario):
        raise InputError(f"this needs a scenario of kind 'attitude', such as field, and '{source}' is {scenario.kind}")
    return scenario


def as_flight(scenario: Scenario, vehicle: Vehicle | None = None) -> AttitudeFlight | PositionScenario:
    """The scenario on the whole vehicle: on the one given, or else on its own."""
    flight = AttitudeFlight(attitude=scenario) if isinstance(scenario, AttitudeScenario) else scenario
    return flight.replace(vehicle=vehicle) if vehicle else flight

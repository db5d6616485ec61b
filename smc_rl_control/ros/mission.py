"""The parameters that name an episode, which the vehicle and the position controller each draw alike."""

from pydantic import Field

from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.ros.node import Settings
from smc_rl_control.sim.flight_scenario import AttitudeFlight, PositionScenario
from smc_rl_control.sim.scenario import as_flight, load_scenario


class MissionSettings(Settings):
    scenario: str = Field("", description="A scenario file or a shipped name. If empty, hold and follow goals.")
    seed: int = Field(0, ge=0, le=2**31 - 1, description="Of the scenario's draws.")
    vehicle: str = Field("", description="A vehicle file or a shipped name, in place of the scenario's.")

    def flight(self) -> AttitudeFlight | PositionScenario:
        return as_flight(load_scenario(self.scenario), load_vehicle(self.vehicle) if self.vehicle else None)

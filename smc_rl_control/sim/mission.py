"""One drawn episode of any scenario on the whole vehicle, for those who fly it tick by tick."""

import math

import numpy as np

from smc_rl_control.control.motion import Motion
from smc_rl_control.control.tree import Array, unpack
from smc_rl_control.sim.draws import blocks
from smc_rl_control.sim.flight_scenario import Cue, FlightScenario, FlightStimulus, PositionScenario, Surroundings
from smc_rl_control.sim.rigid_body import Body
from smc_rl_control.sim.scenario import Scenario, as_flight


def starting_body(scenario: FlightScenario) -> Body:
    """Standing with the rotors stopped or, above the ground, hovering."""
    *position, yaw = scenario.start_pose
    motion = Motion(np.array(position), quaternion=np.array([math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)]))
    return Body(motion, np.full(4, scenario.vehicle.hover_speed * (position[2] > 0)))


class Mission:
    """The first episode that `simulate` flies with the same seed. The same arguments give the same draws anywhere.

    After the last tick, the last cue and mass stay, and wind and noise play again.
    """

    def __init__(self, scenario: Scenario, period: float, seed: int = 0) -> None:
        self.scenario, self.period = as_flight(scenario), period
        self.vehicle, self.start = self.scenario.flown_vehicle, starting_body(self.scenario)
        self.tracks_position = isinstance(self.scenario, PositionScenario)
        self.divergence = self.scenario.max_error
        self.ticks, self.substeps = self.scenario.ticks(period), self.scenario.substeps(period)
        flights = self.scenario.draw(self.scenario.setpoints(period), period, next(blocks(1, 1, seed)))
        rows, self._gyro_noise = flights.stimuli[0], flights.gyro_noise[0]
        drawn = unpack(FlightStimulus(), rows)
        self.path: Array = drawn.cue.setpoint.position
        self.masses: Array = drawn.surroundings.load.mass
        items = unpack(FlightStimulus(), np.arange(rows.shape[1])).surroundings.load
        self._cues, self._surroundings = np.split(rows, [items.wind[0]], axis=1)
        self._mass_item = items.mass - items.wind[0]

    def packed_cue(self, tick: int) -> Array:
        return self._cues[min(max(tick, 0), self.ticks - 1)]

    def cue(self, tick: int) -> Cue:
        return unpack(Cue(), self.packed_cue(tick))

    def packed_surroundings(self, tick: int) -> Array:
        row = self._surroundings[tick % self.ticks].copy()
        row[self._mass_item] = self.masses[min(tick, self.ticks - 1)]
        return row

    def surroundings(self, tick: int) -> Surroundings:
        return unpack(Surroundings(), self.packed_surroundings(tick))

    def gyro_noise(self, tick: int) -> Array:
        """[step, axis]"""
        return self._gyro_noise[tick % self.ticks]

"""Three fitted axes as one vehicle, each in the first episode that `simulate` draws for it."""

from typing import Any

import casadi as ca
import numpy as np

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control.frames import body_rates, euler_rates, quaternion_of
from smc_rl_control.control.motion import Motion
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.design import Design
from smc_rl_control.sim import fitted
from smc_rl_control.sim.attitude_scenario import AttitudeScenario, Stimulus
from smc_rl_control.sim.draws import Block


class AttitudeScript:
    """What an attitude scenario draws for roll, pitch and yaw."""

    def __init__(self, design: Design, scenario: AttitudeScenario, seed: int) -> None:
        drawn = [scenario.draw(axis.model, design.period, name, Block(seed, 0, 1)) for name, axis in design.axes]
        self.plants = np.concatenate([each.plants[0] for each in drawn])
        self.taps = [scenario.taps(axis.model, design.period) for axis in design.axes.values()]
        self._stimuli = np.stack([each.stimuli[0] for each in drawn], axis=1)

    def at(self, tick: int) -> Array:
        """[axis, item] of a packed `Stimulus`. After the last tick, it stays."""
        return self._stimuli[min(tick, len(self._stimuli) - 1)]


class FittedPlant:
    """It turns and never moves. Like `sim.plant.Plant`: read `measured`, then `advance` with the command."""

    specific_force = None

    def __init__(self, script: AttitudeScript) -> None:
        self._script, self.tick = script, 0
        states, stimuli = tuple(map(fitted.plant_at_rest, script.taps)), (Stimulus(),) * 3
        plants = tuple(map(fitted.plant_template, script.taps))
        self._look = Tick(_look, stimuli, states)
        self._move = Tick(_move, np.zeros(3), np.zeros(4), stimuli, states, plants)
        self._move.arguments[4][:] = script.plants
        self._state = self._look.arguments[1]
        self._observe()

    def advance(self, rate_setpoint: Array, thrust: float) -> None:
        stimuli = self._script.at(self.tick).ravel()
        self._state[:] = self._move(rate_setpoint, self.measured.quaternion, stimuli, self._state)[0]
        self.tick += 1
        self._observe()

    def close(self) -> None:
        pass

    def _observe(self) -> None:
        self.truth, self.measured = (
            Motion(quaternion=seen[:4].copy(), body_rates=seen[4:].copy())
            for seen in self._look(self._script.at(self.tick).ravel())
        )


def _look(stimuli: Any, states: Any) -> tuple[Any, ...]:
    def seen(stimuli: Any) -> tuple[Value, Value]:
        angles, rates = (ca.vertcat(*each) for each in zip(*map(fitted.measure, states, stimuli), strict=True))
        quaternion = quaternion_of(angles)
        return quaternion, body_rates(quaternion, rates)

    return seen((Stimulus(),) * 3), seen(stimuli)


def _move(setpoint: Value, quaternion: Value, stimuli: Any, states: Any, plants: Any) -> tuple[Any, ...]:
    commands = ca.vertsplit(euler_rates(quaternion, setpoint))
    return (tuple(map(fitted.advance, states, commands, stimuli, plants)),)

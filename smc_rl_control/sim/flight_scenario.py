"""Scenarios for the whole vehicle, and the episodes that they draw."""

from abc import abstractmethod
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from smc_rl_control.control.model import AXES, RateModel
from smc_rl_control.control.position import Setpoint
from smc_rl_control.control.tree import Array, Value, pack, unpack
from smc_rl_control.control.vehicle import Vehicle, load_vehicle
from smc_rl_control.files import Section
from smc_rl_control.sim import trajectory
from smc_rl_control.sim.attitude_scenario import MAX_DURATION, AttitudeScenario, Stimulus
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.noise import fill_gaussian
from smc_rl_control.sim.rigid_body import Load
from smc_rl_control.sim.trajectory import Leg, Pose
from smc_rl_control.sim.wind import Wind

MAX_LEGS = 1000
MAX_ACCELERATION = 9.0
"""Of a path, m/s²."""
STREAM = 11
_ANY_PLANT = RateModel(natural_frequency=1, damping=1, gain=1)
"""An attitude scenario's signals do not depend on the plant that it draws with them."""


def _named_vehicle(value: Any) -> Any:
    return load_vehicle(value) if isinstance(value, str) else value


class Cue(NamedTuple):
    """What a scenario asks for at one tick."""

    setpoint: Setpoint = Setpoint()
    steered: Value = 0.0
    """1 where `target` gives the attitude, and the position loop only holds the altitude."""
    target: Value = np.zeros(3)
    excitation: Value = np.zeros(3)


class SensorNoise(NamedTuple):
    position: Value = np.zeros(3)
    velocity: Value = np.zeros(3)
    angles: Value = np.zeros(3)
    body_rates: Value = np.zeros(3)


class Surroundings(NamedTuple):
    """What befalls the vehicle at one tick."""

    load: Load = Load()
    disturbance: Value = np.zeros(3)
    """Added to the rate setpoint, rad/s."""
    noise: SensorNoise = SensorNoise()


class FlightStimulus(NamedTuple):
    cue: Cue = Cue()
    surroundings: Surroundings = Surroundings()


_ITEM_COUNT = pack(FlightStimulus()).size
_ITEMS = unpack(FlightStimulus(), np.arange(_ITEM_COUNT))


class Flights(NamedTuple):
    stimuli: Array
    """[episode, tick, item] of a packed `FlightStimulus`."""
    gyro_noise: Array
    """[episode, tick, step, axis], for the rate loop."""


class Payload(Section):
    """A mass that is picked up or, if negative, dropped."""

    time: float = Field(ge=0, description="s")
    mass: float = Field(ge=-1000, le=1000, description="kg")


class FlightScenario(Section):
    """The vehicle and what it meets. No controller is told of the mass scale, the payload or the wind."""

    vehicle: Annotated[Vehicle, BeforeValidator(_named_vehicle)] = Field(
        default_factory=lambda: load_vehicle().replace(stand_in=True)
    )
    mass_scales: tuple[Annotated[float, Field(ge=0.2, le=5)], ...] = Field(
        (1.0,), min_length=1, description="of the true mass to the vehicle file's; one is drawn"
    )
    payload: Payload | None = None
    wind: Wind = Wind()

    @model_validator(mode="after")
    def _check_payload(self) -> Self:
        if self.payload and self.payload.mass < -0.8 * min(self.mass_scales) * self.vehicle.mass:
            raise ValueError("the dropped payload is more than 80 % of the vehicle's mass")
        return self

    @abstractmethod
    def ticks(self, period: float) -> int: ...

    @abstractmethod
    def setpoints(self, period: float) -> Array:
        """[tick, item] of a packed `Setpoint`."""

    @property
    @abstractmethod
    def start_pose(self) -> Array:
        """[x, y, z, yaw]. Above the ground, the vehicle starts in a hover."""

    @property
    def flown_vehicle(self) -> Vehicle:
        """The vehicle, with whatever the scenario changes in it."""
        return self.vehicle

    def substeps(self, period: float) -> int:
        """Steps of the rate loop and the physics in one period; they are stretched to fit it."""
        return max(1, int(np.ceil(period * self.vehicle.rate_loop.frequency - 1e-6)))

    def draw(self, setpoints: Array, period: float, block: Block) -> Flights:
        ticks, sensors = len(setpoints), self.flown_vehicle.sensors
        # As one allocation, which the allocator keeps for the next block. Two would be paged in afresh each time.
        whole = np.empty(block.size * ticks * (_ITEM_COUNT + 3 * self.substeps(period)))
        stimuli, gyro_noise = np.split(whole, [block.size * ticks * _ITEM_COUNT])
        stimuli, items = stimuli.reshape(block.size, ticks, -1), _ITEMS
        stimuli[:] = np.pad(setpoints, [(0, 0), (0, _ITEM_COUNT - setpoints.shape[1])])

        def part(indices: Any) -> Array:
            places = pack(indices).astype(int)
            return stimuli[..., places[0] : places[-1] + 1]

        load = items.surroundings.load
        part(load.wind)[:] = self.wind.draw(ticks, period, block)
        scales = np.array(self.mass_scales)[
            (block.stream(STREAM, 0).random(block.size) * len(self.mass_scales)).astype(int)
        ]
        part(load.mass)[:] = self.vehicle.mass * scales[:, None, None]
        if self.payload:
            part(load.mass)[:, np.arange(ticks) * period >= self.payload.time] += self.payload.mass

        deviations = [sensors.position_noise, sensors.velocity_noise, sensors.angle_noise, sensors.rate_noise]
        noise = fill_gaussian(np.empty((block.size, ticks, 12)), block.stream(STREAM, 1))
        noise[:, 0] = 0.0  # A controller starts from its first measurement, and an episode starts from rest.
        np.multiply(noise, np.repeat(deviations, 3), out=part(items.surroundings.noise))
        self._steer(part(items.cue[1:]), part(items.surroundings.disturbance), period, block)
        gyro_noise = gyro_noise.reshape(block.size, ticks, -1, 3)
        return Flights(stimuli, fill_gaussian(gyro_noise, block.stream(STREAM, 2), sensors.rate_noise))

    def _steer(self, steering: Array, disturbance: Array, period: float, block: Block) -> None:
        """Fill in the rest of the cue, and the disturbance."""


class PositionScenario(FlightScenario):
    kind: Literal["position"] = "position"
    start: Pose = (0.0, 0.0, 0.0)
    path: tuple[Leg, ...] = Field(min_length=1, max_length=MAX_LEGS)
    chatter_budget: float = Field(10.0, gt=0, description="what training may spend, m/s³")
    divergence: float = Field(2.0, gt=0, description="an episode whose error passes this, and any step, diverged, m")

    @model_validator(mode="after")
    def _check_path(self) -> Self:
        if self.duration > MAX_DURATION:
            raise ValueError(f"the path takes {self.duration:.0f} s, and the limit is {MAX_DURATION:.0f} s")
        if self.start[2] < 0:
            raise ValueError("the start is below the ground; z points up")
        for number, segment in enumerate(trajectory.plan(self.start, self.path)):
            time = np.linspace(0, segment.duration, 20 + int(segment.duration / 0.047))
            setpoints = unpack(Setpoint(), trajectory.sample([segment], time))
            if (lowest := setpoints.position[:, 2].min()) < -1e-3:
                raise ValueError(f"path.{number} goes {-lowest:.2f} m below the ground; z points up")
            if (peak := np.linalg.norm(setpoints.acceleration, axis=1).max()) > MAX_ACCELERATION:
                raise ValueError(f"path.{number} takes {peak:.1f} m/s², over {MAX_ACCELERATION}; give it more time")
        return self

    @property
    def duration(self) -> float:
        return sum(segment.duration for segment in trajectory.plan(self.start, self.path))

    @property
    def start_pose(self) -> Array:
        return np.array([*self.start, 0.0][:4])

    @property
    def max_error(self) -> float:
        """Past which an episode has diverged, m."""
        steps = [float(np.linalg.norm(leg.step.by[:3])) for leg in self.path if leg.step]
        return self.divergence + max(steps, default=0.0)

    def ticks(self, period: float) -> int:
        return round(self.duration / period)

    def setpoints(self, period: float) -> Array:
        return trajectory.sample(trajectory.plan(self.start, self.path), np.arange(self.ticks(period)) * period)


class AttitudeFlight(FlightScenario):
    """An attitude scenario on the whole vehicle, which starts in a hover and holds its altitude.

    The scenario's noise replaces the vehicle's on angles and rates, and its mean extra delay is added to the vehicle's.
    The rest of its `plant` section describes fitted plants, and has no part here.
    """

    kind: Literal["attitude-flight"] = "attitude-flight"
    attitude: AttitudeScenario
    altitude: float = Field(5.0, ge=1, le=1000, description="m")

    @property
    def start_pose(self) -> Array:
        return np.array([0.0, 0.0, self.altitude, 0.0])

    @property
    def flown_vehicle(self) -> Vehicle:
        loop, noise = self.vehicle.rate_loop, self.attitude.noise
        delay = max(0.0, loop.command_delay + sum(self.attitude.plant.extra_delay) / 2)
        return self.vehicle.replace(
            sensors=self.vehicle.sensors.replace(angle_noise=noise.angle, rate_noise=noise.rate),
            rate_loop=loop.replace(command_delay=delay),
        )

    @property
    def max_error(self) -> float:
        """Past which an episode has diverged, rad."""
        return self.attitude.divergence

    @property
    def duration(self) -> float:
        return self.attitude.duration

    def ticks(self, period: float) -> int:
        return self.attitude.ticks(period)

    def setpoints(self, period: float) -> Array:
        return np.tile(pack(Setpoint(self.start_pose[:3])), (self.ticks(period), 1))

    def _steer(self, steering: Array, disturbance: Array, period: float, block: Block) -> None:
        steering[..., 0] = 1.0
        for index, axis in enumerate(AXES):
            drawn = unpack(Stimulus(), self.attitude.draw(_ANY_PLANT, period, axis, block).stimuli)
            steering[..., 1 + index], steering[..., 4 + index] = drawn.target, drawn.excitation
            disturbance[..., index] = drawn.disturbance

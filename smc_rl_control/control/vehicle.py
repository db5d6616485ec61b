"""A vehicle file: the only source of an airframe's numbers, for the simulators and the firmware alike."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from smc_rl_control import files
from smc_rl_control.control.motion import GRAVITY
from smc_rl_control.control.tree import Array
from smc_rl_control.files import Section

DEFAULT_VEHICLE = "x500"
SPINS = np.array([1.0, -1.0, 1.0, -1.0])
"""+1 is anticlockwise seen from above. Rotors are numbered anticlockwise too, from the front or the front left."""

_Inertia = Annotated[float, Field(ge=1e-7, le=1e3)]
_Gain = Annotated[float, Field(ge=0.1, le=1000)]


class Rotor(Section):
    thrust_coefficient: float = Field(ge=1e-10, le=1, description="b, N per (rad/s)²")
    torque_coefficient: float = Field(ge=1e-13, le=1, description="d, N·m per (rad/s)²")
    max_speed: float = Field(ge=1, le=1e5, description="rad/s")
    idle_speed: float = Field(0.0, ge=0, description="the least speed in flight, rad/s")
    time_constant: float = Field(gt=0, le=1, description="s")
    inertia: float = Field(0.0, ge=0, le=1, description="Jr, kg·m²")
    drag_coefficient: float = Field(0.0, ge=0, le=1, description="N per rad/s and m/s of airspeed in the rotor's plane")
    height: float = Field(0.0, ge=-1, le=1, description="above the centre of mass, m")


class RateLoop(Section):
    frequency: float = Field(500.0, ge=100, le=8000, description="Hz; also of the physics")
    gain: tuple[_Gain, _Gain, _Gain] = Field(description="angular acceleration per rate error, 1/s")
    integral: float = Field(0.0, ge=0, le=100, description="the corner of the integral action, rad/s")
    command_delay: float = Field(0.0, ge=0, le=0.5, description="of the rate setpoint and the thrust, s")


class Sensors(Section):
    """What the controllers are told. Noise is Gaussian, given as standard deviations."""

    position_noise: float = Field(0.0, ge=0, le=10, description="m")
    velocity_noise: float = Field(0.0, ge=0, le=10, description="m/s")
    angle_noise: float = Field(0.0, ge=0, le=1, description="rad")
    rate_noise: float = Field(0.0, ge=0, le=10, description="rad/s")
    delay: float = Field(0.0, ge=0, le=0.5, description="s; the rate loop reads its gyro without it")


class Vehicle(Section):
    format: Literal[1] = 1
    mass: float = Field(ge=0.005, le=1000, description="kg")
    inertia: tuple[_Inertia, _Inertia, _Inertia] = Field(description="about x, y and z with the rotors held, kg·m²")
    arm: float = Field(ge=0.01, le=5, description="from the centre to a rotor, m")
    layout: Literal["x", "plus"] = "x"
    drag: float = Field(0.0, ge=0, le=1000, description="of the body, N per m/s of airspeed")
    rotor: Rotor
    rate_loop: RateLoop
    sensors: Sensors = Sensors()
    stand_in: bool = Field(False, description="in simulation, take the rate loop from the flown design's model")

    @model_validator(mode="after")
    def _check_flyable(self) -> Self:
        if not self.rotor.idle_speed < self.hover_speed < self.rotor.max_speed:
            raise ValueError(
                f"hovering at this mass takes {self.hover_speed:.0f} rad/s, "
                "which must lie between rotor.idle_speed and rotor.max_speed"
            )
        if 2 * max(self.inertia) > sum(self.inertia) * (1 + 1e-9):
            raise ValueError("no body has this inertia: one moment exceeds the sum of the other two")
        if self.rotor.time_constant * self.rate_loop.frequency < 1:
            raise ValueError("rotor.time_constant is shorter than one step; raise rate_loop.frequency")
        return self

    @property
    def hover_speed(self) -> float:
        """Of the rotors, rad/s."""
        return math.sqrt(self.mass * GRAVITY / (4 * self.rotor.thrust_coefficient))

    def rotor_positions(self) -> Array:
        """[rotor, xyz] in the body frame, m."""
        bearings = np.radians(np.arange(4) * 90 + (45 if self.layout == "x" else 0))
        return np.column_stack([self.arm * np.cos(bearings), self.arm * np.sin(bearings), [self.rotor.height] * 4])

    def torque_map(self) -> Array:
        """[axis, rotor]: the torque on the body, in N·m, of one newton of each rotor's thrust."""
        x, y, _ = self.rotor_positions().T
        return np.array([y, -x, -SPINS * self.rotor.torque_coefficient / self.rotor.thrust_coefficient])


def load_vehicle(source: str | Path = DEFAULT_VEHICLE) -> Vehicle:
    """Read a vehicle file, or a shipped vehicle by name."""
    return files.load(Vehicle, source, "vehicle")

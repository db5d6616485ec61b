"""Paths, as legs flown one after another. Each leg starts and ends at rest. A pose is [x, y, z, yaw], in m and rad."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from smc_rl_control.control.position import Setpoint
from smc_rl_control.control.tree import Array, pack
from smc_rl_control.files import Section

RAMP_TIME = 3.0
"""How long a leg takes to reach its speed, at most, s."""
SETTLING_TIME = 1.0
"""On the ground at the end of a landing, s."""
MAX_WAYPOINTS = 10_000

Coordinate = Annotated[float, Field(ge=-1e4, le=1e4)]
Pose = Annotated[tuple[Coordinate, ...], Field(min_length=3, max_length=4)]
_Duration = Annotated[float, Field(ge=0.1, le=3600, description="s")]
_Length = Annotated[float, Field(gt=0, le=1e4, description="m")]


class Segment(NamedTuple):
    duration: float
    poses: Callable[[Array], Array]
    """[time, 4], for times between 0 and the duration."""
    grounded_from: float = math.inf


class Shape(Section):
    """A leg given as an offset from where it starts, along a progress from 0 to 1."""

    duration: _Duration

    @abstractmethod
    def offset(self, progress: Array, start: Array) -> Sequence[Any]:
        """Of x, y, z and yaw."""

    def plan(self, start: Array) -> Segment:
        def poses(time: Array) -> Array:
            _, *offset = np.broadcast_arrays(time, *self.offset(_progress(time, self.duration), start))
            return start + np.column_stack(offset)

        return Segment(self.duration, poses)


class Takeoff(Shape):
    height: _Length

    def offset(self, progress: Array, start: Array) -> Sequence[Any]:
        return 0, 0, (self.height - start[2]) * progress, 0


class Land(Shape):
    def offset(self, progress: Array, start: Array) -> Sequence[Any]:
        return 0, 0, -start[2] * progress, 0

    def plan(self, start: Array) -> Segment:
        # The last centimetre takes long, and a vehicle that skims the ground in wind would be dragged along it.
        poses, time = super().plan(start).poses, np.linspace(0, self.duration, 1000)
        return Segment(self.duration + SETTLING_TIME, poses, time[np.argmax(poses(time)[:, 2] < 0.01)])


class Hover(Shape):
    """On the ground, it waits with the rotors stopped."""

    def offset(self, progress: Array, start: Array) -> Sequence[Any]:
        return 0, 0, 0, 0

    def plan(self, start: Array) -> Segment:
        return super().plan(start)._replace(grounded_from=-math.inf if start[2] < 1e-6 else math.inf)


class Step(Shape):
    """The setpoint jumps, and stays."""

    by: Pose

    def offset(self, progress: Array, start: Array) -> Sequence[Any]:
        return (*self.by, 0)[:4]


class Helix(Shape):
    radius: _Length
    turns: float = Field(1.0, ge=-1000, le=1000, description="anticlockwise seen from above")
    climb: Coordinate = 0.0

    def offset(self, progress: Array, start: Array) -> Sequence[Any]:
        angle = math.tau * self.turns * progress
        return self.radius * (np.cos(angle) - 1), self.radius * np.sin(angle), self.climb * progress, 0


class FigureEight(Shape):
    length: _Length
    width: _Length
    laps: int = Field(1, ge=1, le=1000)

    def offset(self, progress: Array, start: Array) -> Sequence[Any]:
        angle = math.tau * self.laps * progress
        return self.length / 2 * np.sin(angle), self.width / 2 * np.sin(2 * angle), 0, 0


class Waypoints(Section):
    """The curve of least jerk through the points, slowed until it keeps to both limits."""

    points: tuple[Pose, ...] = Field(min_length=1, max_length=MAX_WAYPOINTS, description="in the world; yaw optional")
    speed: float = Field(1.5, ge=0.01, le=30, description="m/s, and rad/s of yaw")
    acceleration: float = Field(2.0, ge=0.01, le=8, description="m/s²")

    def plan(self, start: Array) -> Segment:
        from scipy.interpolate import make_interp_spline  # Slow to import, and most paths have no waypoints.

        poses = [start]
        for point in self.points:
            yaw = poses[-1][3]
            pose = np.array([*point[:3], yaw + math.remainder((*point, yaw)[3] - yaw, math.tau)])
            if np.linalg.norm(pose - poses[-1]) > 1e-6:
                poses.append(pose)
        if len(poses) == 1:
            return Hover(duration=0.1).plan(start)
        # Times that grow as the root of the distance keep the curve from swinging wide between uneven points.
        knots = np.append(0, np.cumsum(np.linalg.norm(np.diff(poses, axis=0), axis=1) ** 0.5))
        at_rest = [(1, np.zeros(4)), (2, np.zeros(4))]
        curve = make_interp_spline(knots, poses, k=5, bc_type=(at_rest, at_rest))
        samples = np.linspace(knots[:-1], knots[1:], 32).ravel()
        speed, acceleration = (np.linalg.norm(curve(samples, order), axis=1).max() for order in (1, 2))
        stretch = max(speed / self.speed, math.sqrt(acceleration / self.acceleration))
        return Segment(knots[-1] * stretch, lambda time: curve(time / stretch))


class Leg(Section):
    """Exactly one of these."""

    takeoff: Takeoff | None = None
    hover: Hover | None = None
    step: Step | None = None
    helix: Helix | None = None
    figure_eight: FigureEight | None = None
    waypoints: Waypoints | None = None
    land: Land | None = None

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError(f"a leg is one of {', '.join(type(self).model_fields)}; start each with '- '")
        return self

    def plan(self, start: Array) -> Segment:
        return next(value for _, value in self if value is not None).plan(start)


def plan(start: Sequence[float], legs: Sequence[Leg]) -> list[Segment]:
    pose, segments = np.array([*start, 0.0][:4]), []
    for leg in legs:
        segments.append(leg.plan(pose))
        pose = segments[-1].poses(np.array([segments[-1].duration]))[0]
    return segments


def sample(segments: Sequence[Segment], time: Array) -> Array:
    """[time, item] of a packed `Setpoint`, for rising times. Past the end, the last pose stays."""
    setpoints = np.zeros((time.size, pack(Setpoint()).size))
    starts = np.cumsum([0.0, *(segment.duration for segment in segments[:-1])])
    cuts = np.searchsorted(time, starts[1:] - 1e-9)
    for segment, start, rows, times in zip(
        segments, starts, np.split(setpoints, cuts), np.split(time, cuts), strict=True
    ):
        # Central differences, within the leg: a step then has no velocity to feed forward.
        h, local = 2e-3, times - start
        far_back, back, now, ahead, far_ahead = (
            segment.poses(np.clip(local + shift * h, 0, segment.duration)) for shift in range(-2, 3)
        )
        rows[:, 0:3], rows[:, 12] = now[:, :3], now[:, 3]
        rows[:, 3:6] = (ahead - back)[:, :3] / (2 * h)
        rows[:, 6:9] = (ahead - 2 * now + back)[:, :3] / h**2
        rows[:, 9:12] = (far_ahead - 2 * (ahead - back) - far_back)[:, :3] / (2 * h**3)
        rows[:, 13] = local >= segment.grounded_from
    return setpoints


def _progress(time: Array, duration: float) -> Array:
    """From 0 to 1 at a steady rate, which is reached and left along quintic ramps."""
    ramp = min(RAMP_TIME, duration / 2)

    def travelled(since: Array) -> Array:
        x = np.clip(since / ramp, 0, 1)
        return ramp * (x * x) ** 2 * (2.5 + x * (x - 3)) + np.maximum(since - ramp, 0)

    return (travelled(time) - travelled(time - duration + ramp)) / (duration - ramp)

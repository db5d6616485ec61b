"""A Gazebo world around a vehicle file. `python -m smc_rl_control.ros.gazebo.world VEHICLE` prints one."""

import math
import sys
from pathlib import Path

import numpy as np
from jinja2 import Environment, StrictUndefined

from smc_rl_control.control.motion import GRAVITY
from smc_rl_control.control.tree import Array
from smc_rl_control.control.vehicle import SPINS, load_vehicle
from smc_rl_control.errors import InputError
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.mission import Mission
from smc_rl_control.sim.trajectory import Hover, Leg

TEMPLATE = Path(__file__).with_name("world.sdf.j2")
MAX_DASHES = 200
TREES = 40
MAX_TURN = 2.0
"""Of a rotor's link in one step, rad. Gazebo wants less than π."""


def world(mission: Mission, *, shown: bool = False, real_time_factor: float = 0.0, template: Path = TEMPLATE) -> str:
    """SDF for a mission's vehicle, at its first mass. `shown` adds the scenery, the wanted path and the GUI."""
    vehicle, step = mission.vehicle, mission.period / mission.substeps
    positions, start = vehicle.rotor_positions(), mission.scenario.start_pose
    # A link that turns slower than its rotor needs more inertia, to carry the same angular momentum.
    rotor_inertia = max(vehicle.rotor.inertia * slowdown(mission), 1e-5 * min(vehicle.inertia)) * np.array(
        [0.5, 0.5, 1]
    )
    rotor_mass = 1e-3 * min(vehicle.mass, min(vehicle.inertia) / vehicle.arm**2)
    squares = (positions**2).sum(axis=0)
    body_inertia = vehicle.inertia - 4 * rotor_inertia - rotor_mass * (squares.sum() - squares)
    if body_inertia.min() <= 0:
        raise InputError("the rotors' inertia leaves none for the body in Gazebo; raise rate_loop.frequency")
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters["numbers"] = lambda values: " ".join(f"{round(x, 15) + 0.0:.9g}" for x in np.ravel(values))
    return environment.from_string(template.read_text(encoding="utf-8")).render(
        vehicle=vehicle,
        rotors=np.column_stack([positions, np.arctan2(positions[:, 1], positions[:, 0]), SPINS]),
        body_mass=mission.masses[0] - 4 * rotor_mass,
        body_inertia=body_inertia,
        rotor_mass=rotor_mass,
        rotor_inertia=rotor_inertia,
        slowdown=slowdown(mission),
        start=start,
        step=step,
        period=mission.period,
        gravity=GRAVITY,
        real_time_factor=real_time_factor,
        shown=shown,
        dashes=_dashes(mission.path),
        trees=_trees(mission.path),
        camera=_camera(mission.path, vehicle.arm),
    )


def slowdown(mission: Mission) -> int:
    """How many times slower than a rotor its link turns."""
    return math.ceil(mission.vehicle.rotor.max_speed * mission.period / mission.substeps / MAX_TURN)


def _dashes(path: Array) -> list[tuple[list[float], float]]:
    """Poses and lengths of cylinders along a path."""
    points = path[:: math.ceil(len(path) / MAX_DASHES)]
    return [
        ([*middle, 0.0, math.atan2(math.hypot(x, y), z), math.atan2(y, x)], math.hypot(x, y, z))
        for middle, (x, y, z) in zip((points[1:] + points[:-1]) / 2, np.diff(points, axis=0), strict=True)
        if math.hypot(x, y, z) > 1e-3
    ]


def _trees(path: Array) -> Array:
    """Each one's x, y and height, in an uneven ring well clear of the path."""
    index = np.arange(TREES)
    bearing = 2 * np.pi * (index + 0.4 * np.sin(5 * index)) / TREES
    distance = np.linalg.norm(path[:, :2], axis=1).max() + 50 + 8 * np.sin(2.3 * index)
    return np.column_stack([distance * np.cos(bearing), distance * np.sin(bearing), 6 + 2 * np.sin(4 * index)]).round(1)


def _camera(path: Array, arm: float) -> list[float]:
    """A pose from which the whole path is seen."""
    low, high = path.min(axis=0), path.max(axis=0)
    pitch, yaw = 0.25, 2.5
    view = np.array([math.cos(pitch) * math.cos(yaw), math.cos(pitch) * math.sin(yaw), -math.sin(pitch)])
    return [*((low + high) / 2 - view * (0.65 * np.linalg.norm(high - low) + 5 * arm)), 0.0, pitch, yaw]


def standalone(vehicle: str) -> str:
    """A world for `gz sim` alone, with the vehicle standing in it."""
    scenario = PositionScenario(vehicle=load_vehicle(vehicle), path=(Leg(hover=Hover(duration=1)),))
    return world(Mission(scenario, 0.02), shown=True, real_time_factor=1.0)


if __name__ == "__main__":
    try:
        sys.stdout.write(standalone(sys.argv[1] if sys.argv[1:] else "x500"))
    except InputError as error:
        sys.exit(str(error))

"""The process that holds Gazebo, and steps it under the vehicle's rate loop when `GazeboPlant` asks.

Gazebo takes over signal handlers and prints to stdout, so it gets a process to itself. It ends when its socket closes.
"""

import json
import os
import signal
import subprocess
import sys
import traceback
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import rate_loop
from smc_rl_control.control.motion import GRAVITY
from smc_rl_control.control.rate_loop import RateInput
from smc_rl_control.control.tree import Array, pack
from smc_rl_control.control.vehicle import Vehicle
from smc_rl_control.errors import InputError
from smc_rl_control.ros.gazebo import bindings

SENSOR_TIMEOUT = 10.0
"""Wall time, s. A message that was published is only ever a thread switch away."""
SPIN_UP = 15
"""Rotor time constants for which the vehicle is held still before the start."""


class Simulation:
    def __init__(self, world: str, vehicle: Vehicle, step: float, mass: float, slowdown: int) -> None:
        self._gz = gz = bindings.load()
        self._vehicle, self._step, self._mass, self._slowdown = vehicle, step, mass, slowdown
        self._loop = Tick(rate_loop.step, rate_loop.rest(), RateInput(), rate_loop.rate_gains(vehicle, step))
        self._loop_state = pack(rate_loop.rest())
        self._body: Any = None
        self._rotor_speeds: list[float] | None = None
        self._holding, self._payload, self._now = False, 0.0, 0.0
        self._rates: Array = np.zeros(3)
        self._specific_force: Array = np.zeros(3)
        self._quaternion: Array = np.zeros(4)
        self._carried: Array = np.zeros(3)

        self._node = gz.transport.Node()
        self._imu: SimpleQueue[Any] = SimpleQueue()
        self._odometry: SimpleQueue[Any] = SimpleQueue()
        self._node.subscribe(gz.IMU, "/imu", self._imu.put)
        self._node.subscribe(gz.Odometry, "/odometry", self._odometry.put)
        # Within a process, these two deliver before they return. That is what makes a run repeatable.
        self._motors = self._node.advertise("/quadrotor/rotor_speeds", gz.Actuators)
        self._wind = self._node.advertise("/world/field/wind", gz.Wind)

        self._fixture = gz.sim.TestFixture(world)
        self._fixture.on_pre_update(self._before_step)
        self._fixture.on_post_update(self._after_step)
        self._fixture.finalize()
        self._server = self._fixture.server()

    def spin_up(self, speed: float, substeps: int) -> Array:
        """Bring the rotors to a speed while the vehicle is held, and check that every system runs."""
        self._holding = speed > 0
        self._server.run(True, 2, False)
        if self._body is None or not self._rotor_speeds:
            raise InputError("its physics did not start; with SQLite older than 3.50, that plugin fails to load")
        for name, publisher in ("motor", self._motors), ("wind", self._wind):
            if not publisher.has_connections():
                raise InputError(f"its {name} plugin did not load")
        self._motors.publish(self._gz.Actuators(velocity=[speed] * 4))
        periods = 3 + int(SPIN_UP * self._vehicle.rotor.time_constant / (self._step * substeps))
        self._server.run(True, periods * substeps - 2, False)
        self._holding = False
        self._read_imu()
        return self._state()

    def fly(self, request: Array) -> Array:
        """One period. The request is a packed `Command`, a packed `Load` and the gyro's noise at each step."""
        command, wind, gyro_noise = request[:4], request[4:7], request[8:].reshape(-1, 3)
        self._payload = request[7] - self._mass
        self._wind.publish(self._gz.Wind(enable_wind=True, linear_velocity=dict(zip("xyz", wind, strict=True))))
        for noise in gyro_noise:
            self._loop_state, speeds = self._loop(self._loop_state, np.concatenate([command, self._rates + noise]))
            self._motors.publish(self._gz.Actuators(velocity=speeds.tolist()))
            self._server.run(True, 1, False)
            self._read_imu()
        return self._state()

    def _before_step(self, _: Any, entities: Any) -> None:
        sim, vector = self._gz.sim, self._gz.math.Vector3d
        if self._body is None:
            model = sim.Model(sim.World(sim.world_entity(entities)).model_by_name(entities, "quadrotor"))
            self._body = sim.Link(model.link_by_name(entities, "body"))
            self._body.enable_velocity_checks(entities, True)
            self._joint = sim.Joint(model.joint_by_name(entities, "rotor_0_joint"))
            self._joint.enable_velocity_check(entities, True)
        if self._holding:
            rotor, turning = self._vehicle.rotor, self._rotor_speeds[0] if self._rotor_speeds else 0.0
            thrust = 4 * rotor.thrust_coefficient * (turning * self._slowdown) ** 2
            self._body.add_world_force(entities, vector(0, 0, self._mass * GRAVITY - thrust))
        elif self._payload:
            # A link's mass is fixed, so a payload acts by taking its share of all other forces.
            others = self._mass * self._specific_force - self._carried
            self._carried = -others * self._payload / (self._mass + self._payload)
            carried = vector(*self._carried)
            self._body.add_world_force(entities, self._body.world_pose(entities).rot().rotate_vector(carried))

    def _after_step(self, info: Any, entities: Any) -> None:
        self._now = info.sim_time.total_seconds()
        if self._body is not None:
            # The odometry's twist is a mean over ten steps, so the velocity comes from the link.
            self._velocity = self._body.world_linear_velocity(entities)
            self._rotor_speeds = self._joint.velocity(entities)

    def _read_imu(self) -> None:
        imu = self._latest(self._imu, "IMU")
        self._rates, self._specific_force = _xyz(imu.angular_velocity), _xyz(imu.linear_acceleration)

    def _state(self) -> Array:
        """A packed `Motion`, then the specific force."""
        pose, velocity = self._latest(self._odometry, "odometry").pose, self._velocity
        quaternion = np.append(pose.orientation.w, _xyz(pose.orientation))
        # The delay interpolates between quaternions, so their sign must not flip.
        self._quaternion = -quaternion if quaternion @ self._quaternion < 0 else quaternion
        moving = velocity.x(), velocity.y(), velocity.z()
        return np.concatenate([_xyz(pose.position), moving, self._quaternion, self._rates, self._specific_force])

    def _latest(self, messages: SimpleQueue[Any], name: str) -> Any:
        """The message of this very step."""
        while True:
            try:
                message = messages.get(timeout=SENSOR_TIMEOUT)
            except Empty:
                raise InputError(f"its {name} plugin sends nothing") from None
            if message.header.stamp.sec + 1e-9 * message.header.stamp.nsec > self._now - self._step / 2:
                return message


def _xyz(message: Any) -> Array:
    return np.array([message.x, message.y, message.z])


def serve(connection: Connection) -> None:
    setup = json.loads(connection.recv_bytes())
    simulation = Simulation(vehicle=Vehicle(**setup["vehicle"]), **setup["simulation"])
    state = simulation.spin_up(setup["rotor_speed"], setup["substeps"])
    if setup["gui"]:
        subprocess.Popen(["gz", "sim", "-g", "--force-version", str(bindings.installed_release())])
    while True:
        connection.send_bytes(state.tobytes())
        state = simulation.fly(np.frombuffer(connection.recv_bytes()))


if __name__ == "__main__":
    link = Connection(int(sys.argv[1]))
    try:
        serve(link)
    except (EOFError, ConnectionError):
        pass
    except InputError as error:
        print(error, file=sys.stderr, flush=True)
    except Exception:
        traceback.print_exc()
    # This process leads its own group, which holds the GUI. Neither has anything to save, and the GUI ignores SIGINT.
    os.killpg(os.getpid(), signal.SIGKILL)

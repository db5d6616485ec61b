"""The 6-DoF simulator beside Crazyflow and RotorPy: closed loop, at 500 Hz, on every core.

Ours flies `anfis` in `helix-gusts`, and its time includes drawing wind and noise and gathering the figures. Crazyflow
holds a position under its own controllers, with RK4 and no wind, noise or figures. Nobody's compilation is timed.
"""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # Crazyflow insists on it, before SciPy is imported.

from collections.abc import Callable
from contextlib import chdir
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control.motion import Motion
from smc_rl_control.control.tree import pack
from smc_rl_control.control.vehicle import SPINS, Vehicle, load_vehicle
from smc_rl_control.design import load_design
from smc_rl_control.sim import rigid_body
from smc_rl_control.sim.flight_rollout import FlightRollout
from smc_rl_control.sim.rigid_body import Body, Load
from smc_rl_control.sim.scenario import load_scenario

STEP = 0.002


def best_rate(run: Callable[[], int]) -> float:
    """Steps a second in the best of five runs, after one that warms up. `run` returns its steps."""
    rates = []
    for _ in range(6):
        started = perf_counter()
        rates.append(run() / (perf_counter() - started))
    return max(rates[1:])


def ours(episodes: int) -> float:
    rollout = FlightRollout(load_design("anfis"), load_scenario("helix-gusts"))
    return best_rate(lambda: rollout.figures(episodes).steps)


def crazyflow(worlds: int) -> float:
    import jax
    from crazyflow import Control, Sim
    from crazyflow.sim.integration import Integrator

    sim = Sim(n_worlds=worlds, control=Control.state, integrator=Integrator.rk4, freq=500)
    wanted = np.zeros(sim.data.controls.state.cmd.shape)
    wanted[..., 2] = 1.0
    wanted[..., 12] = 1.0  # The quaternion's scalar part.
    sim.state_control(wanted)
    steps = min(15_000, max(100, 1_000_000 // worlds))

    def run() -> int:
        sim.step(steps)
        jax.block_until_ready(sim.data)
        return steps * worlds

    return best_rate(run)


def rotorpy_vehicle(vehicle: Vehicle, **options: object) -> tuple[object, dict[str, np.ndarray]]:
    """RotorPy's model of a vehicle file, and its state in a hover."""
    from rotorpy.vehicles.multirotor import Multirotor

    rotor = vehicle.rotor
    parameters = {
        "mass": vehicle.mass,
        **dict(zip(("Ixx", "Iyy", "Izz", "Ixy", "Ixz", "Iyz"), (*vehicle.inertia, 0, 0, 0), strict=True)),
        "num_rotors": 4,
        "rotor_pos": dict(enumerate(vehicle.rotor_positions())),
        "rotor_directions": -SPINS,
        "rotor_speed_min": 0,
        "rotor_speed_max": rotor.max_speed,
        "k_eta": rotor.thrust_coefficient,
        "k_m": rotor.torque_coefficient,
        "k_d": rotor.drag_coefficient,
        "tau_m": rotor.time_constant,
    }
    state = {name: np.zeros(3) for name in ("x", "v", "w", "wind")}
    state |= {"q": np.array([0.0, 0, 0, 1]), "rotor_speeds": np.full(4, vehicle.hover_speed)}
    return Multirotor(parameters, **options), state


def rotorpy() -> float:
    """Its body rate controller and its own integrator."""
    model, state = rotorpy_vehicle(load_vehicle(), control_abstraction="cmd_ctbr")

    def run() -> int:
        for _ in range(200):
            state.update(model.step(state, {"cmd_thrust": 15.0, "cmd_w": np.full(3, 0.1)}, STEP))
        return 200

    return best_rate(run)


def difference(vehicle: Vehicle) -> str:
    """After 3 s of the same rotor commands, in open loop and in wind."""
    model, state = rotorpy_vehicle(vehicle, integrator_kwargs={"rtol": 1e-10, "atol": 1e-12})
    state["wind"] = np.array([3.0, -2.0, 0.5])
    body = Body(Motion(), state["rotor_speeds"])
    load, frame = Load(state["wind"], vehicle.mass), rigid_body.airframe(vehicle)
    step, packed = Tick(lambda *given: (rigid_body.fly(*given),), body, np.zeros(4), load, frame, STEP), pack(body)
    for time in np.arange(1500) * STEP:
        commands = vehicle.hover_speed * (1.02 + 0.03 * np.cos(np.array([5.0, 7.0, 9.0, 11.0]) * time))
        (packed,), state = step(packed, commands), model.step(state, {"cmd_motor_speeds": commands}, STEP)
    apart, turned = np.linalg.norm(packed[:3] - state["x"]), 2 * np.linalg.norm(packed[6:10] - np.roll(state["q"], 1))
    return f"{apart:.1e} m and {turned:.1e} rad apart, after {np.linalg.norm(state['x']):.1f} m"


def main() -> None:
    vehicle = load_vehicle()
    common = vehicle.replace(drag=0, rotor=vehicle.rotor.replace(inertia=0))
    print("RotorPy, with the terms that both have:", difference(common))
    print("RotorPy, which has no rotor inertia, against ours with it:", difference(vehicle.replace(drag=0)))

    theirs = {worlds: crazyflow(worlds) for worlds in (1, 64, 256, 1024, 4096, 16384)}
    for worlds, rate in theirs.items():
        print(f"Crazyflow, {worlds:>5} at once: {rate / 1e6:7.3f} M steps/s")
    print(f"RotorPy, one vehicle:    {rotorpy():7.0f} steps/s")
    one, many = ours(1), ours(1024)
    print(f"Ours, one vehicle:       {one / 1e6:7.3f} M steps/s, {one / theirs[1]:.1f} × Crazyflow's")
    print(f"Ours, 1024 episodes:     {many / 1e6:7.3f} M steps/s, {many / max(theirs.values()):.1f} × Crazyflow's best")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):  # MuJoCo leaves a log where it runs.
        main()

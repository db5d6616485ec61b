"""The rigid body, the mixer and the rate loop, against closed forms."""

import control
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from smc_rl_control import load_model
from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import rate_loop
from smc_rl_control.control.mixer import mix, mixer_gains
from smc_rl_control.control.motion import GRAVITY, Motion
from smc_rl_control.control.tree import pack, unpack
from smc_rl_control.control.vehicle import SPINS, load_vehicle
from smc_rl_control.sim import plant, rigid_body
from smc_rl_control.sim.avionics import Command
from smc_rl_control.sim.rigid_body import Body, Load

STEP = 0.002
X500 = load_vehicle("x500")
VACUUM = X500.replace(drag=0, rotor=X500.rotor.replace(drag_coefficient=0))
HIGH = np.array([0.0, 0.0, 1000.0])
MIX = Tick(mix, 0.0, np.zeros(3), mixer_gains(X500))


def history(vehicle, body, commands, seconds, wind=(0.0, 0.0, 0.0)):
    """The time, and the state after each step."""
    load, frame = Load(np.array(wind), vehicle.mass), rigid_body.airframe(vehicle)
    step = Tick(lambda *given: (rigid_body.step(*given),), body, np.asarray(commands, float), load, frame, STEP)
    states = [pack(body)]
    for _ in range(round(seconds / STEP)):
        states.append(step(states[-1])[0].copy())
    return np.arange(len(states)) * STEP, unpack(Body(), np.array(states))


def test_free_fall_is_a_parabola():
    time, body = history(VACUUM, Body(Motion(HIGH, np.array([1.0, -2.0, 3.0]))), np.zeros(4), 3)
    expected = HIGH + np.outer(time, [1, -2, 3]) - np.outer(time**2, [0, 0, GRAVITY / 2])
    np.testing.assert_allclose(body.motion.position, expected, atol=1e-9)


@pytest.mark.parametrize("name", ["x500", "x460"])
def test_hover_stays_put(name):
    vehicle = load_vehicle(name)
    speeds = np.full(4, np.sqrt(vehicle.mass * GRAVITY / 4 / vehicle.rotor.thrust_coefficient))
    _, body = history(vehicle, Body(Motion(HIGH), speeds), speeds, 3)
    np.testing.assert_allclose(pack(body.motion.position[-1]), HIGH, atol=1e-9)


def test_wind_carries_a_falling_body_exponentially():
    time, body = history(X500, Body(Motion(HIGH)), np.zeros(4), 3, wind=(4.0, 0.0, 0.0))
    terminal = np.array([4, 0, -X500.mass * GRAVITY / X500.drag])
    expected = np.outer(1 - np.exp(-X500.drag / X500.mass * time), terminal)
    np.testing.assert_allclose(body.motion.velocity, expected, atol=1e-9)


def test_a_tumbling_body_keeps_its_momentum_and_energy():
    vehicle = VACUUM.replace(inertia=(0.02, 0.03, 0.04))
    _, body = history(vehicle, Body(Motion(HIGH, body_rates=np.array([0.3, 8.0, 0.2]))), np.zeros(4), 5)
    rates = body.motion.body_rates
    momentum = Rotation.from_quat(np.roll(body.motion.quaternion, -1, axis=1)).apply(vehicle.inertia * rates)
    assert rates[:, 1].min() < -7, "a spin about the middle axis flips"
    np.testing.assert_allclose(momentum - momentum[0], 0, atol=1e-8)
    np.testing.assert_allclose(np.ptp((vehicle.inertia * rates**2).sum(axis=1)), 0, atol=1e-8)


def test_spinning_rotors_make_the_body_nutate():
    """One pair turns, so the rotors' momentum h is not cancelled, and (p + iq) turns at h / J."""
    vehicle = VACUUM.replace(rotor=VACUUM.rotor.replace(torque_coefficient=1e-13))
    speeds = np.array([600.0, 0, 600, 0])
    time, body = history(vehicle, Body(Motion(HIGH, body_rates=np.array([0.5, 0, 0])), speeds), speeds, 2)
    expected = 0.5 * np.exp(1j * vehicle.rotor.inertia * 1200 / vehicle.inertia[0] * time)
    np.testing.assert_allclose(body.motion.body_rates[:, :2] @ [1, 1j], expected, atol=1e-5)


def test_rotors_lag_stop_at_their_limit_and_twist_the_body_back():
    vehicle = VACUUM.replace(rotor=VACUUM.rotor.replace(torque_coefficient=1e-13))
    time, body = history(vehicle, Body(Motion(HIGH)), [5000, 0, 5000, 0], 0.2)
    expected = vehicle.rotor.max_speed * (1 - np.exp(-time / vehicle.rotor.time_constant))
    np.testing.assert_allclose(body.rotor_speeds[:, 0], expected, atol=1e-3)
    twist = -2 * vehicle.rotor.inertia * expected / vehicle.inertia[2]
    np.testing.assert_allclose(body.motion.body_rates[:, 2], twist, atol=1e-5)


def test_the_front_left_rotor_rolls_right_and_lifts_the_nose():
    _, body = history(X500, Body(Motion(HIGH)), [300, 0, 0, 0], 0.1)
    assert np.sign(body.motion.body_rates[-1]).tolist() == [1, -1, -1]


def test_the_ground_stops_a_fall_and_holds_against_wind():
    tilted = np.roll(Rotation.from_euler("xyz", [0.3, 0, 1.0]).as_quat(), 1)
    _, body = history(X500, Body(Motion(np.array([0, 0, 0.5]), quaternion=tilted)), np.zeros(4), 2, wind=(9.0, 0, 0))
    assert body.motion.position[:, 2].min() == 0
    assert (body.motion.position[-1] == body.motion.position[300]).all()
    angles = Rotation.from_quat(np.roll(body.motion.quaternion[-1], -1)).as_euler("xyz")
    np.testing.assert_allclose(angles, [0, 0, 1], atol=1e-4)


def wrench(speeds):
    """Thrust per mass and torque, from the geometry alone."""
    thrusts = X500.rotor.thrust_coefficient * speeds**2
    torque = np.cross(X500.rotor_positions(), np.outer(thrusts, [0, 0, 1])).sum(axis=0)
    return thrusts.sum() / X500.mass, torque - [0, 0, X500.rotor.torque_coefficient * SPINS @ speeds**2]


def test_the_mixer_is_exact_within_its_limits():
    speeds, shares = MIX(11.0, [0.3, -0.2, 0.05])
    np.testing.assert_allclose(np.append(*wrench(speeds)), [11, 0.3, -0.2, 0.05])
    assert (shares == 1).all()


@given(st.floats(0.01, 100), st.tuples(*[st.floats(-10, 10)] * 3))
def test_a_saturated_mixer_keeps_roll_and_pitch_first(thrust, torque):
    speeds, shares = MIX(thrust, torque)
    assert X500.rotor.idle_speed - 1e-6 <= speeds.min() <= speeds.max() <= X500.rotor.max_speed + 1e-6
    np.testing.assert_allclose(wrench(speeds)[1], shares * torque, atol=1e-6)
    assert shares[0] == 1 or np.ptp(speeds) == pytest.approx(X500.rotor.max_speed - X500.rotor.idle_speed)


def test_no_thrust_stops_the_rotors_and_clears_the_integral():
    step = Tick(rate_loop.step, rate_loop.rest(), rate_loop.RateInput(), rate_loop.rate_gains(X500))
    state, speeds = step(1.0, [1, 1, 1, 0, 0, 0, 0])
    assert not state.any()
    assert not speeds.any()


@pytest.mark.parametrize("axis", range(3))
def test_the_rate_loop_is_the_papers_model(axis):
    hardware = plant.Hardware(rigid_body.airframe(X500), rate_loop.rate_gains(X500), STEP)
    hovering = Body(Motion(HIGH), np.full(4, X500.hover_speed))
    state = plant.Onboard(hovering, command=Command(0.1 * np.eye(3)[axis], GRAVITY), load=Load(mass=X500.mass))
    step, states = Tick(lambda *given: (plant.move(*given),), state, np.zeros(3), hardware), [pack(state)]
    for _ in range(200):
        states.append(step(states[-1])[0].copy())
    a, b = load_model("paper").axes.roll.state_space()
    expected = control.step_response(control.ss(a, b, [0, 0.1, 0], 0), np.arange(201) * STEP).outputs
    np.testing.assert_allclose(unpack(state, np.array(states)).body.motion.body_rates[:, axis], expected, atol=0.004)

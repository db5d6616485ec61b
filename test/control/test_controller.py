"""The controller as a user's loop calls it, closed around python-control's plant."""

import math

import casadi as ca
import control
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from smc_rl_control import load_design, load_model, make_design
from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import attitude, axis, frames
from smc_rl_control.control.laws import Signals, find_law
from smc_rl_control.control.tree import pack, unpack
from smc_rl_control.errors import InputError

LAWS = ["sign", "adaptive", "boundary", "ddpg", "observer", "super-twisting", "pid", "neural"]
CONTINUOUS = LAWS[1:]


def fly(design, target, *, start=0.0, bias=0.0, seconds=6.0, blocked=0):
    """Angles and commands. The plant ignores the first `blocked` commands, as if it were held."""
    a, b = design.axes.yaw.model.state_space()
    plant = control.ss(a, b, np.eye(3), 0).sample(design.period)
    controller, state, commands, angles = design.controller("yaw"), np.array([0, 0, start]), [0.0, 0.0], []
    for tick in range(round(seconds / design.period)):
        commands.append(controller.step(target, math.remainder(state[2], math.tau), state[1]))
        state = plant.A @ state + plant.B[:, 0] * (commands[-3] * (tick >= blocked) + bias)
        angles.append(state[2])
    return np.array(angles), np.array(commands[2:])


def switch(law, memory=0.0, **signals):
    tick = Tick(lambda s, m, p: p.switch(s, m), Signals(period=0.02, **signals), np.zeros(law.memory_size), law)
    tick.arguments[1][:] = memory
    output, remembered = tick()
    return output[0], remembered


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("trained", [False, True])
def test_yaw_goes_the_short_way_across_the_wrap(law, trained):
    design = load_design(law) if trained else make_design(load_model("paper"), law)
    angles, _ = fly(design, -3.0, start=3.0)
    assert angles.min() > 2.95
    assert angles[-50:].mean() == pytest.approx(math.tau - 3.0, abs=0.02)


@pytest.mark.parametrize("law", LAWS)
def test_a_half_turn_keeps_to_the_limit_and_barely_overshoots(law):
    angles, commands = fly(load_design(law), 3.0)
    assert np.abs(commands).max() <= 3.5
    assert 2.97 < angles.max() < 3.1


@pytest.mark.parametrize("law", ["observer", "pid", "super-twisting", "neural"])
def test_integral_action_removes_a_bias(law):
    angles, _ = fly(load_design(law), 0.1, bias=0.1, seconds=20)
    assert angles[-1] == pytest.approx(0.1, abs=3e-4)


@pytest.mark.parametrize("law", ["observer", "pid", "super-twisting", "neural"])
def test_time_at_the_limit_winds_nothing_up(law):
    design = load_design(law)
    (short, _), (long, commands) = (fly(design, 1.0, blocked=ticks, seconds=ticks / 50 + 8) for ticks in (250, 1500))
    assert np.abs(commands[1400:1500]).min() == 3.5
    assert long.max() == pytest.approx(short.max(), abs=0.05)
    assert long[-1] == pytest.approx(1.0, abs=0.01)


@pytest.mark.parametrize("law", CONTINUOUS)
def test_reset_forgets_and_does_not_kick(law):
    used, fresh = load_design(law).controller("roll"), load_design(law).controller("roll")
    for _ in range(100):
        used.step(0.5, 0.0, 0.0)
    used.reset(angle=-2.0, rate=0.0)
    assert used.step(-2.0, -2.0, 0.0) == pytest.approx(0.0, abs=1e-6)
    used.reset(angle=0.2, rate=0.5)
    command = used.step(0.2 + 0.5 * 320 / 700, 0.2, 0.5)  # The target that sustains this rate.
    assert command == fresh.step(0.2 + 0.5 * 320 / 700, 0.2, 0.5)
    assert command == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e300])
def test_a_bad_measurement_is_refused_and_leaves_no_trace(bad):
    hit, clean = (load_design("neural").controller("roll") for _ in range(2))
    assert hit.step(0.1, 0.0, 0.0) == clean.step(0.1, 0.0, 0.0)
    with pytest.raises(InputError, match="rate must be a finite number"):
        hit.step(0.1, 0.0, bad)
    assert hit.step(0.1, 0.01, 0.1) == clean.step(0.1, 0.01, 0.1)


@pytest.mark.parametrize("law", LAWS)
def test_any_finite_input_gives_a_command_within_the_limit(law):
    controller, random = load_design(law).controller("pitch"), np.random.default_rng(1)
    inputs = random.normal(size=(3000, 3)) * 10.0 ** random.uniform(-6, 4, (3000, 3))
    assert all(abs(controller.step(*row)) <= 3.5 for row in inputs)


def test_a_laws_nan_never_reaches_the_vehicle():
    gains = load_design("boundary").gains("roll")
    tick = Tick(axis.actuate, axis.rest(gains).output, 0.0, gains)
    assert tick(0.0, math.nan)[1][0] == 0.0


def test_a_handover_continues_the_last_command_and_then_fades():
    gains = load_design("boundary").gains("roll")
    tick = Tick(lambda o, w, h, g: axis.actuate(o, w, g, h), axis.OutputState(np.full(3, 0.7)), 0.0, 0.0, gains)
    state, commands = tick.arguments[0].copy(), []
    for index in range(11):
        state, command = tick(state, -0.3, index == 0)
        commands.append(command[0])
    assert_allclose([commands[0], commands[10]], [0.7, -0.3 + math.exp(-1)])


@given(st.floats(-1, 1))
def test_the_papers_laws_follow_their_equations(sigma):
    boundary, adaptive = find_law("boundary")(), find_law("adaptive")(leak=1e-9)
    assert switch(boundary, sigma=sigma)[0] == pytest.approx(-0.3 * sigma / (abs(sigma) + boundary.width))
    sigmoid = (1 - math.exp(-20 * sigma)) / (1 + math.exp(-20 * sigma))
    output, grown = switch(adaptive, 0.05, sigma=sigma)
    assert_allclose([output, grown[0]], [-0.35 * sigmoid, 0.05 + 0.02 * sigma * sigmoid / 1.8], atol=1e-9)
    assert switch(adaptive, adaptive.ceiling, sigma=sigma)[1][0] <= adaptive.ceiling


@given(st.floats(0.001, 1))
def test_super_twisting_solves_the_implicit_euler_step(sigma):
    law = find_law("super-twisting")(horizon=0.02)
    following = brentq(lambda x: x + 0.02 * (law.root_gain * x**0.5 + 0.02 * law.integral_gain) - sigma, 0, 1)
    assert sigma + 0.02 * switch(law, sigma=sigma)[0] == pytest.approx(following, abs=1e-9)


def test_the_neural_network_keeps_to_the_bound_that_the_certificate_uses():
    law, random = load_design("neural").axes.roll.parameters, np.random.default_rng(0)
    linear, rows = law.without_network()
    whole, part = (Tick(lambda s, m, p: p.switch(s, m), Signals(), np.zeros(9), each) for each in (law, linear))
    shares = []
    for _ in range(2000):
        vector, memory = (
            random.normal(size=pack(Signals()).size) * 10 ** random.uniform(-3, 2),
            random.normal(size=9) * 3,
        )
        vector[-1] = 0.02
        signals = unpack(Signals(), vector)
        bound = np.abs(rows @ [signals.reference_acceleration, signals.reference_rate, signals.lead]).sum()
        shares.append(abs(whole(vector, memory)[0][0] - part(vector, memory)[0][0]) / bound)
    assert 0.9 < max(shares) <= 1 + 1e-9


@given(st.floats(-3, 3), st.floats(-1.4, 1.4), st.floats(-3, 3))
def test_frames_agree_with_scipy(roll, pitch, yaw):
    def rotation(angles):
        return Rotation.from_euler("ZYX", angles[::-1])

    angles, turning = np.array([roll, pitch, yaw]), np.array([0.3, -0.5, 0.7])
    quaternion = np.roll(rotation(angles).as_quat(), 1)
    body = (rotation(angles).inv() * rotation(angles + 1e-7 * turning)).as_rotvec() / 1e-7
    assert_allclose(frames.euler_angles(ca.DM(3 * quaternion)).full().ravel(), angles, atol=1e-9)
    assert abs(frames.quaternion_of(angles).full().ravel() @ quaternion) == pytest.approx(1)
    assert_allclose(frames.body_rates(quaternion, turning).full().ravel(), body, atol=1e-5)
    assert_allclose(frames.euler_rates(quaternion, body).full().ravel(), turning, atol=1e-4)


def test_the_body_setpoint_keeps_its_direction_at_the_limit():
    quaternion, wanted = frames.quaternion_of([0.0, -0.8, 0.0]), ca.DM([3.5, 0, 3.5])
    free = frames.body_rates(quaternion, wanted).full().ravel()
    limited = attitude.body_setpoint(quaternion, wanted, ca.DM([3.5] * 3)).full().ravel()
    assert_allclose(limited, free * 3.5 / free[0])

"""Gains, poles and filter against python-control, SciPy and the paper's numbers."""

import control
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from smc_rl_control import load_model, make_design
from smc_rl_control.control.estimator import Filter
from smc_rl_control.control.model import RateModel, taps_for
from smc_rl_control.control.predictor import predict, predictor_gains
from smc_rl_control.control.reference import ReferenceModel
from smc_rl_control.control.surface import Surface, matching_gains

PAPER = load_model("paper").axes.roll
PRINTED = PAPER.replace(gain=5.1682 / 891.0671)
REFERENCE = ReferenceModel()

models = st.builds(
    RateModel,
    natural_frequency=st.floats(5, 150),
    damping=st.floats(0.15, 3) | st.just(1.0),
    gain=st.floats(0.5, 2),
    delay=st.integers(0, 70).map(lambda milliseconds: milliseconds / 1000),
)


def oracle(model, period):
    a, b = model.state_space()
    return control.ss(a, b, np.eye(3), 0).sample(period)


def roots(values):
    return np.sort_complex(values)


def test_the_paper_model_has_the_papers_coefficients():
    a, b = PRINTED.state_space()
    assert_allclose([-a[0, 0], -a[0, 1], b[0]], [49.594, 891.0671, 5.1682], rtol=1e-7)


def test_reference_poles_and_matching_gains_are_the_papers():
    poles = np.linalg.eigvals(REFERENCE.state_matrix())
    assert_allclose(roots(poles), roots([-42.44, -3.575 + 1.926j, -3.575 - 1.926j]), atol=5e-3)
    k1, k2 = matching_gains(PRINTED, REFERENCE)
    assert_allclose([k1, *k2], [135.44, 0, 110.50, -135.44], atol=5e-3)


@pytest.mark.parametrize(
    ("model", "weights", "pole"),
    [
        (PRINTED, (1, 1, 1), -0.55 + 4.3j),
        (PRINTED, (1, 100, 1e4), -17.35 + 17.08j),
        (PAPER, (1e-3, 1, 100), -19.82 + 7.35j),
    ],
)
def test_sliding_poles(model, weights, pole):
    row = Surface(acceleration=weights[0], rate=weights[1], angle=weights[2]).riccati_row(model)
    a, b = model.state_space()
    assert_allclose(row, control.lqr(a, b[:, None], np.diag(weights), 1)[0][0], rtol=1e-7)
    assert_allclose(roots(np.roots(row)), roots([pole, pole.conjugate()]), atol=0.03)


@given(models)
def test_sampling_is_exact_for_any_delay(model):
    """The oracle runs at 1 ms, where every delay is a whole number of steps."""
    taps, lag = taps_for(model.delay, 0.02), round(model.delay * 1000)
    commands = np.random.default_rng(0).normal(size=12)
    fine = control.forced_response(oracle(model, 0.001), U=np.r_[np.zeros(lag), np.repeat(commands, 20), 0]).states
    plant, state, history = model.sampled(0.02, taps), np.zeros(3), np.zeros(taps)
    for command in commands:
        history = np.r_[command, history[:-1]]
        state = plant.transition @ state + plant.input @ history
    assert_allclose(state, fine[:, 240], rtol=1e-7, atol=1e-9)

    ahead = predict(state, 0.0, history, predictor_gains(model, REFERENCE, 0.02, taps))
    assert_allclose(ahead, fine[:, 240 + lag], rtol=1e-7, atol=1e-9)


@given(models)
def test_the_filter_agrees_with_python_control(model):
    sampled, settings = oracle(model, 0.02), Filter()
    sensor = np.diag([settings.rate_noise, settings.angle_noise]) ** 2
    predictor_form, _, _ = control.dlqe(sampled.A, sampled.B, np.eye(3)[1:], settings.input_noise**2, sensor)
    ours = settings.gains(model.sampled(0.02, 5), 0.02).correction
    assert_allclose(sampled.A @ ours[:3], predictor_form, rtol=1e-5, atol=1e-8)
    assert not ours[3].any()


def test_equivalent_control_tends_to_the_papers_equation_14():
    surface = Surface(acceleration=1e-3, rate=1, angle=100)
    gains, row = surface.gains(PAPER, REFERENCE, 1e-6), surface.riccati_row(PAPER)
    state, reference, target = np.array([2.0, -0.3, 0.1]), np.array([-1.0, 0.2, 0.15]), 0.3
    k1, k2 = matching_gains(PAPER, REFERENCE)
    paper = -row @ REFERENCE.state_matrix() @ (state - reference) / (row @ PAPER.state_space()[1]) + k2 @ state
    ours = gains.feedforward @ (reference - [0, 0, target]) + gains.feedback @ state[:2]
    assert ours == pytest.approx(paper + k1 * target, rel=1e-3)


def test_sigma_integrates_the_switching_output_exactly():
    model = PAPER.replace(delay=0.0)
    design = make_design(load_model("paper").replace(axes=dict.fromkeys(["roll", "pitch"], model)), "sign")
    controller, plant, state = design.controller("roll"), oracle(model, design.period), np.zeros(3)
    seen = []
    for _ in range(40):
        state = plant.A @ state + plant.B[:, 0] * controller.step(0.3, state[2], state[1])
        seen.append((controller.last.sigma, controller.last.switching))
    sigma, switching = np.array(seen).T
    assert np.abs(switching).max() == 0.3
    assert_allclose(np.diff(sigma), design.period * switching[:-1], atol=1e-12)

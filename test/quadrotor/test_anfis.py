"""The five layers, and hybrid learning."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smc_rl_control import load_design
from smc_rl_control.control.anfis import Anfis, Gaussians, Trapezoids
from smc_rl_control.learn import hybrid

NETWORKS = load_design("anfis").position.anfis
INPUTS = np.random.default_rng(0).random((600, 2)) * [2.0, 0.5]


def blank(kind):
    along, across = hybrid.initial_sets(kind, 2.0), hybrid.initial_sets(kind, 0.5)
    return Anfis(along=along, across=across, consequents=[[0, 0, 0]] * 9, max_gain=5)


def degrees(sets, value):
    if isinstance(sets, Gaussians):
        return np.exp(-((value - np.array(sets.centres)) ** 2) / (2 * np.array(sets.widths) ** 2))
    corners = zip(sets.starts, sets.ends, sets.rises, sets.falls, strict=True)
    return [np.clip(min((value - a + rise) / rise, (b + fall - value) / fall), 0, 1) for a, b, rise, fall in corners]


@pytest.mark.parametrize(("name", "kind"), [("x", Gaussians), ("y", Gaussians), ("z", Trapezoids)])
def test_the_shipped_networks_are_the_papers_five_layers(name, kind):
    network = getattr(NETWORKS, name)
    assert isinstance(network.along, kind)
    assert isinstance(network.across, kind)
    for first, second in np.random.default_rng(1).random((5, 2)) * 0.3:
        along, across = first * network.along.span, second * network.across.span
        strengths = np.array([a * b for b in degrees(network.across, second) for a in degrees(network.along, first)])
        rules = [p * first + q * second + r for p, q, r in network.consequents]
        expected = np.clip(strengths / strengths.sum() @ rules, 0, network.max_gain)
        assert network.surface([along], [across])[0, 0] == pytest.approx(expected, abs=1e-5)
        np.testing.assert_allclose(network.along.memberships([along])[0], degrees(network.along, first), atol=1e-12)


@given(st.floats(0, 1e12), st.floats(0, 1e12), st.sampled_from([-1e6, 1e6]))
def test_the_gain_is_clamped_whatever_the_inputs_and_rules(along, across, weight):
    for network in NETWORKS.x, NETWORKS.z, NETWORKS.x.replace(consequents=[[weight] * 3] * 9):
        assert 0 <= network.surface([along], [across])[0, 0] <= network.max_gain


@pytest.mark.parametrize("kind", [Gaussians, Trapezoids])
def test_least_squares_alone_fits_a_plane(kind):
    network, _ = hybrid.fit(blank(kind), INPUTS, INPUTS @ [0.5, 2.0] + 0.3, epochs=0)
    np.testing.assert_allclose(network.surface([0.4, 1.5], [0.1]), [[0.7], [1.25]], atol=2e-3)


@pytest.mark.parametrize("kind", [Gaussians, Trapezoids])
def test_moving_the_premises_beats_least_squares_alone(kind):
    def teacher(along, across):
        return 2 + np.tanh(20 * (across - 0.3)) * np.exp(-along)

    network, errors = hybrid.fit(blank(kind), INPUTS, teacher(*INPUTS.T))
    assert (np.diff(errors) <= 0).all()
    assert errors[-1] < 0.6 * errors[0]
    along, across = np.linspace(0.2, 1.8, 7), np.linspace(0.05, 0.45, 7)
    np.testing.assert_allclose(network.surface(along, across), teacher(along[:, None], across), atol=0.1)

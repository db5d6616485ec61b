"""The certificate against simulation of the whole nonlinear loop, and against python-control."""

import shutil

import casadi as ca
import control
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from smc_rl_control import files, load_design, load_model, make_design
from smc_rl_control.analysis.certificate import certify, certify_axis
from smc_rl_control.analysis.linear_loop import Systems, is_linear
from smc_rl_control.analysis.lyapunov import lyapunov_matrices, peak_gains
from smc_rl_control.control.laws import Law
from smc_rl_control.control.model import sample
from smc_rl_control.errors import RefusalError
from smc_rl_control.learn.training import train
from smc_rl_control.sim.attitude_scenario import AttitudeScenario, Episodes, pack_plants
from smc_rl_control.sim.draws import Block
from smc_rl_control.sim.rollout import AxisRollout
from smc_rl_control.sim.scenario import load_scenario

NEURAL = load_design("neural")
FINDINGS = NEURAL.certificate.findings["axes"]["roll"]
BOX = np.array(list(FINDINGS["range"].values()))


@pytest.mark.parametrize("name", ["neural", "observer", "pid"])
def test_shipped_certificates_are_valid_and_can_be_found_again(name):
    design = load_design(name)
    assert design.certified
    found = certify(design).certificate.findings
    assert found["delay_margin"] == pytest.approx(design.certificate.findings["delay_margin"], rel=0.01)


@pytest.mark.parametrize("name", ["sign", "adaptive", "boundary", "ddpg", "super-twisting", "anfis"])
def test_what_it_cannot_cover_is_refused(name):
    with pytest.raises(RefusalError, match="cover"):
        certify(load_design(name))


def test_ten_thousand_random_and_adversarial_runs_keep_to_the_bound():
    random, rollout, ticks = (
        np.random.default_rng(0),
        AxisRollout(NEURAL, AttitudeScenario(plant={"delay_ticks": [1]})),
        300,
    )
    bound, shares = FINDINGS["error_bound"], []
    per_input = np.array(
        [bound["per_target"], 0, bound["per_disturbance"], bound["per_rate_noise"], bound["per_angle_noise"]]
    )
    for round_ in range(10):
        fractions = random.random((1000, 4))
        fractions[:500] = fractions[:500].round()  # The corners are the worst plants.
        plants = pack_plants(sample(*(BOX[:, 0] + fractions * np.ptp(BOX, axis=1)).T, 0.02, 4))
        peaks = np.array([0.02 * (round_ % 3 == 2), 0, 0.2, 0.01, 0.002])
        stimuli = np.repeat(random.choice([-1.0, 1.0], (1000, ticks // 10, 5)), 10, axis=1)
        if round_ % 2:
            # The worst bounded input follows the sign of the plant's own impulse response, backward in time.
            for channel in 0, 2, 3, 4:
                impulse = np.zeros_like(stimuli)
                impulse[:, 0, channel] = 1e-6
                stimuli[..., channel] = np.sign(rollout.record(Episodes(plants, impulse)).error)[:, ::-1]
        flown = rollout.record(Episodes(plants, stimuli * peaks))
        assert np.abs(flown.controller.command).max() < 3.5
        shares.append(np.abs(flown.error).max() / (per_input @ peaks))
    assert 0.8 < max(shares) <= 1.0


def oscillates(design, **plant):
    """Whether the response to a small step has failed to die away after two minutes."""
    rollout = AxisRollout(design, AttitudeScenario(duration=120, plant=plant, target={"angle": 0.05}))
    errors = np.abs(rollout.record(rollout.draw(Block(0, 0, 1))).error[0])
    return errors[-500:].max() > max(1e-6, errors[500:1000].max() / 2)


def test_margins_are_safe_and_not_far_below_those_found_by_simulation():
    corners = [{"frequency_scale": f, "gain_scale": g} for f in (0.85, 1.15) for g in (0.85, 1.15)]
    delays = np.arange(0.02, 0.1, 0.002)
    worst = next(d for d in delays if any(oscillates(NEURAL, extra_delay=d, **corner) for corner in corners))
    nominal = next(d for d in delays if oscillates(NEURAL, extra_delay=d))
    assert 0.6 * nominal <= FINDINGS["delay_margin"] < worst <= nominal

    def unstable(gain):
        return any(
            oscillates(NEURAL, gain_scale=gain, frequency_scale=f, delay_ticks=[t])
            for f in (0.85, 1.15)
            for t in (-1, 1)
        )

    low, high = FINDINGS["gain_margin"]
    assert not unstable(low)
    assert not unstable(high)
    assert unstable(1.15 * high)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("neural", lambda law: law.replace(linear=[-w for w in law.linear])),
        ("neural", lambda law: law.replace(linear=[4 * w for w in law.linear])),
        ("neural", lambda law: law.replace(linear=[0.0] * 12)),
        ("observer", lambda law: law.replace(slope=150)),
        ("pid", lambda law: law.replace(integral=20 * law.integral)),
        ("pid", lambda law: law.replace(derivative=3 * law.derivative)),
    ],
)
def test_designs_made_unstable_on_purpose_are_refused(name, change):
    design = load_design(name)
    broken = design.with_axes(pitch=design.axes.pitch.replace(parameters=change(design.axes.pitch.parameters)))
    with pytest.raises(RefusalError, match="the pitch loop"):
        certify(broken)


def test_a_models_own_intervals_widen_the_range():
    axis = NEURAL.axes.roll
    intervals = {"natural_frequency": (28, 31), "damping": (0.8, 0.9), "gain": (0.9, 2.5), "delay": (0.03, 0.05)}
    with pytest.raises(RefusalError, match="unstable"):
        certify_axis(NEURAL.with_axes(roll=axis.replace(model=axis.model.replace(intervals=intervals))), "roll")


@pytest.mark.parametrize(
    ("formula", "linear"),
    [
        (lambda s: -3 * s.sigma + s.lead / 2, True),
        (lambda s: -s.sigma - ca.sign(s.sigma), False),
        (lambda s: -s.sigma * s.lead, False),
        (lambda s: 0.1 - s.sigma, False),
    ],
)
def test_linearity_is_read_from_the_graph(formula, linear):
    class Probe(Law):
        def switch(self, signals, memory):
            return formula(signals), memory

    assert is_linear(Probe(), 0.02) is linear


@given(st.integers(0, 10_000))
def test_lyapunov_matrices_and_peak_gains_agree_with_python_control(seed):
    random = np.random.default_rng(seed)
    a, b, c, d = (random.normal(size=shape) for shape in [(5, 5), (5, 1), (1, 5), (1, 1)])
    a *= 0.9 / np.abs(np.linalg.eigvals(a)).max()
    assert lyapunov_matrices(a[None], 0.89) is None
    lyapunov = lyapunov_matrices(a[None], 0.95)
    assert_allclose(lyapunov[0], control.dlyap(a.T / 0.95, np.eye(5)), rtol=1e-6, atol=1e-8)
    true = np.abs(control.impulse_response(control.ss(a, b, c, d, 1), T=np.arange(600)).outputs).sum()
    assert true * (1 - 1e-9) <= peak_gains(Systems(a[None], b[None], c[None], d[None]), lyapunov, 0.95) <= 1.002 * true


def test_the_certificate_lives_in_the_file_and_an_edit_voids_it(cli, tmp_path):
    path = tmp_path / "design.yaml"
    shutil.copy(files.locate("pid", "design"), path)
    path.write_text("# My note\n" + path.read_text().replace("limit: 3.5", "limit: 3.0"))
    with pytest.raises(RefusalError, match="was edited"):
        load_design(path).require_certificate("fly")
    assert cli("certify", path, "--json").json["certified"]
    assert load_design(path).certified
    assert path.read_text().startswith("# My note\n")
    assert cli("certify", "sign", "--json", status=1).json["certified"] is False


@pytest.mark.parametrize(("law", "period"), [("neural", 0.02), ("neural", 0.008), ("observer", 0.04), ("pid", 0.02)])
def test_an_assumed_yaw_is_left_untrained_and_certifies(law, period):
    paper = load_model("paper")
    design = make_design(paper.replace(axes={**dict(paper.axes), "yaw": None}), law, period=period)
    assert certify_axis(design, "yaw").range["natural_frequency"] == [10, 150]
    if period == 0.02:
        assert train(design, load_scenario("field"), updates=20).design.axes.yaw == design.axes.yaw

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from smc_rl_control.control.motion import Motion
from smc_rl_control.ros import messages
from smc_rl_control.ros.stamps import MAX_UNMATCHED, Cadence, Matcher

MS = 1_000_000


def ticks(milliseconds):
    warnings = []
    cadence = Cadence(0.02, lambda kind, _: warnings.append(kind))
    return [cadence.advance(round(each * MS)) for each in milliseconds], set(warnings)


def test_a_fast_sensor_is_thinned_to_the_period():
    taken, warnings = ticks(range(0, 404, 4))
    assert [4 * index for index, each in enumerate(taken) if each is not None] == list(range(0, 404, 20))
    assert not warnings


@given(st.lists(st.floats(-4, 4), min_size=2, max_size=50))
def test_jitter_neither_drops_nor_doubles_a_tick(jitter):
    taken, _ = ticks([20 * index + each for index, each in enumerate(jitter)])
    assert taken == [0] + [1] * (len(jitter) - 1)


def test_gaps_count_and_long_ones_restart():
    assert ticks([0, 20, 80, 2000, 2020])[0] == [0, 1, 3, 0, 1]


def test_a_sensor_at_the_wrong_rate_is_named():
    assert ticks(range(0, 3000, 33))[1] == {"pace"}


def test_stray_stamps_are_skipped_but_a_reset_clock_is_followed():
    assert ticks([5000, 5020, 5020, 0, 5040]) == ([0, 1, None, None, 1], {"stamp"})
    assert ticks([5000, 5020, 4960, 4980, 5000, 5040])[0] == [0, 1, None, None, None, 1]
    assert ticks([5000, 5020, 0, 20, 40, 60])[0] == [0, 1, None, None, 0, 1]


@given(st.lists(st.integers(0, 2), max_size=60))
def test_any_interleaving_matches_each_stamp_once_and_in_order(turns):
    matched, sent = [], [0, 0, 0]
    matcher = Matcher(3, lambda *items: matched.append(items))
    for index in turns:
        matcher.put(index, sent[index], (index, sent[index]))
        sent[index] += 1
    assert matched == [((0, stamp), (1, stamp), (2, stamp)) for stamp in range(min(sent))]


def test_unmatched_messages_are_forgotten():
    matched = []
    matcher = Matcher(2, lambda first, _: matched.append(first))
    for stamp in range(10 * MAX_UNMATCHED):
        matcher.put(0, stamp, stamp)
    matcher.put(1, 0, None)
    matcher.put(1, stamp, None)
    assert matched == [stamp]


def test_odometry_gives_velocity_in_the_body_frame():
    facing_north = np.roll(Rotation.from_euler("z", 90, degrees=True).as_quat(), 1)
    moving = Motion(np.array([1.0, 2.0, 3.0]), np.array([1.0, 2.0, 0.5]), facing_north, np.zeros(3))
    odometry = messages.odometry(messages.header(0, "map"), "base_link", moving)
    np.testing.assert_allclose(messages.vector(odometry.twist.twist.linear), [2, -1, 0.5], atol=1e-12)
    np.testing.assert_allclose(messages.motion(odometry).velocity, moving.velocity, atol=1e-12)

"""The board's own safety logic, without ROS."""

import math
from contextlib import closing

import numpy as np
import pytest
from firmware.own_laws import failing_past_4_rad_per_s, own_design
from firmware.rig import ENGAGE, ENGAGED, FOLLOW, FRD, LEVELLING, RELEASE, STANDBY, Board, Rig, build, compile_exported
from hypothesis import given
from hypothesis import strategies as st

from firmware import rig as codes
from smc_rl_control import load_design

DESIGN = load_design("neural")
STICKS = (0.0, 0.0, 0.125, 9.5)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(DESIGN, tmp_path_factory.mktemp("board"), "desktop")


@pytest.fixture
def rig(program):
    with closing(Board(program)) as board:
        rig = Rig(board, DESIGN)
        rig.sticks = STICKS
        rig.step()
        yield rig
    rig.assert_within_limits()


@pytest.fixture
def engaged(rig):
    assert rig.fly(1, ENGAGE).status == ENGAGED
    return rig


def state(report):
    return report.status, report.cause


def test_the_pilot_flies_until_a_command_says_engage(rig):
    assert rig.fly(10, FOLLOW, (1, 1, 1)).status == STANDBY
    assert set(map(tuple, rig.setpoints)) == {STICKS}
    rig.fly(1, ENGAGE, (0.5, -0.25, 1), thrust=11)
    assert rig.setpoints[-10:] == [[0.5, -0.25, 1, 11]] * 10


@pytest.mark.parametrize(
    "change",
    [{"protocol": 2}, {"design": 1}, {"session": 8}, {"tick": 12}, {"tick": 8}, {"thrust": math.nan}],
    ids=str,
)
def test_a_wrong_command_does_not_engage(rig, change):
    assert rig.fly(10, RELEASE).tick == 11
    assert rig.fly(1, ENGAGE, **change).status == STANDBY


def test_engaging_needs_the_pilots_switch_and_an_upright_vehicle(rig):
    rig.sample.consent = 0
    assert rig.fly(1, ENGAGE).status == STANDBY
    rig.sample.consent = 1
    assert rig.fly(1, FOLLOW).status == STANDBY
    rig.turn_to((1.2, 0, 0))
    assert rig.fly(1, ENGAGE).status == STANDBY


def test_commands_are_limited_and_the_pilot_may_keep_the_throttle(engaged):
    assert engaged.fly(1, FOLLOW, (50, -50, 1), thrust=500).setpoint[:] == pytest.approx([3.5, -3.5, 1, 19.6])
    assert engaged.fly(1, FOLLOW, thrust=-5).setpoint[3] == 0
    assert engaged.fly(1, FOLLOW, thrust=15, pilot_thrust=True).setpoint[3] == STICKS[3]


def test_a_pilot_who_keeps_the_throttle_must_keep_it_open(engaged):
    engaged.sticks = (0, 0, 0, 1.0)
    assert engaged.fly(2).status == ENGAGED
    assert state(engaged.fly(1, pilot_thrust=True)) == (LEVELLING, codes.PILOT)
    assert engaged.fly(55, ENGAGE, pilot_thrust=True).status == STANDBY


def test_repeating_a_command_does_not_keep_the_board_engaged(engaged):
    last, states = engaged.report(), []
    for _ in range(3):
        engaged.answer(last)
        engaged.finish_period()
        states.append(state(engaged.report()))
    assert states == [(ENGAGED, codes.NONE), (ENGAGED, codes.NONE), (LEVELLING, codes.STALE)]


def test_an_overtaken_command_is_ignored(engaged):
    older = engaged.report()
    engaged.finish_period()
    engaged.answer(engaged.report(), FOLLOW, (0.5, 0, 0))
    engaged.answer(older, FOLLOW, (-0.5, 0, 0))
    engaged.answer(older, RELEASE)
    engaged.finish_period()
    assert engaged.setpoints[-1][0] == 0.5
    assert engaged.report().round_trip == engaged.step_us


def test_angles_are_never_taken_for_rates(engaged):
    assert state(engaged.fly(2, FOLLOW, (1, 1, 1), onboard=True)) == (LEVELLING, codes.STALE)
    assert np.abs(engaged.setpoints)[:, :2].max() < 0.1


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e20])
@pytest.mark.parametrize("field", ["setpoint", "excitation", "thrust"])
def test_a_command_that_is_not_finite_falls_back_at_once(engaged, field, bad):
    engaged.answer(engaged.report(), **{field: bad if field == "thrust" else (0, bad, 0)})
    engaged.step()
    assert engaged.setpoints[-1][2:] == pytest.approx([0, 9.81])
    engaged.finish_period()
    assert state(engaged.report()) == (LEVELLING, codes.NOT_FINITE)


def test_nothing_but_a_new_request_engages_again(rig):
    first = rig.report()
    rig.fly(1, ENGAGE)
    assert state(rig.fly(1, RELEASE)) == (LEVELLING, codes.RELEASED)
    assert rig.fly(10, ENGAGE).status == LEVELLING
    assert rig.fly(50, FOLLOW).status == STANDBY
    assert rig.fly(5, ENGAGE, session=first.session).status == STANDBY
    assert tuple(rig.setpoints[-1]) == STICKS
    assert rig.fly(1, ENGAGE).status == ENGAGED


def test_the_switch_gives_the_pilot_control_at_once(engaged):
    engaged.sample.consent = 0
    engaged.step()
    assert tuple(engaged.setpoints[-1]) == STICKS
    engaged.sample.consent = 1
    assert state(engaged.fly(2)) == (STANDBY, codes.PILOT)


@pytest.mark.parametrize("angles", [(1.1, 0, 0), (0, -1.1, 2), (-0.8, 0.9, -1), (math.pi, 0, 0), (2.5, 0.3, 1)])
def test_excess_tilt_is_levelled(engaged, angles):
    engaged.turn_to(angles)
    assert state(engaged.fly(1)) == (LEVELLING, codes.TILT)
    engaged.fly(49)
    assert np.abs(engaged.angles[:2]).max() < (0.05 if max(np.abs(angles[:2])) < 1.5 else 0.4)


def test_a_steep_but_allowed_tilt_flies_on(engaged):
    engaged.turn_to((0.7, 0.7, 0))
    assert engaged.fly(5).status == ENGAGED


def swing(rig, frequency, amplitude, ticks, *, announced=False):
    """Command a sine in pitch, and return the tick at which the board falls back."""
    for tick in range(ticks):
        rates = (0, amplitude * math.cos(math.tau * frequency * tick * DESIGN.period), 0)
        if rig.fly(1, FOLLOW, rates, rates if announced else (0, 0, 0)).status != ENGAGED:
            return tick
    return None


@pytest.mark.parametrize("frequency", [1.5, 3, 6])
def test_sustained_oscillation_falls_back(engaged, frequency):
    assert 50 <= swing(engaged, frequency, 1.5, 300) <= 110
    assert engaged.report().cause == codes.OSCILLATION


def test_an_oscillation_at_the_control_rate_is_not_aliased_away(engaged):
    def shake(sample):
        sample.motion[4] = math.sin(math.tau * sample.micros * 1e-6 / DESIGN.period)

    engaged.corrupt = shake
    assert state(engaged.fly(55)) == (LEVELLING, codes.OSCILLATION)


def test_small_slow_brief_and_deliberate_swings_fly_on(engaged):
    assert swing(engaged, 4, 0.4, 150) is None
    assert swing(engaged, 0.5, 1.0, 400) is None
    assert engaged.fly(40).status == ENGAGED
    assert swing(engaged, 5, 1.5, 30) is None
    assert engaged.fly(40).status == ENGAGED
    assert swing(engaged, 3, 1.5, 200, announced=True) is None


@pytest.mark.parametrize(("item", "value"), [(0, math.nan), (1, 5.0), (5, math.inf), (slice(4), [0] * 4)], ids=str)
def test_a_failed_sensor_gives_the_pilot_control(engaged, item, value):
    engaged.corrupt = lambda sample: sample.motion.__setitem__(item, value)
    assert state(engaged.fly(1)) == (STANDBY, codes.SENSOR)
    assert tuple(engaged.setpoints[-1]) == STICKS


@pytest.mark.parametrize("jump", [100_000, -5_000, 2**31, -(10**9)])
def test_a_clock_jump_gives_the_pilot_control_and_reports_go_on(engaged, jump):
    engaged.sample.micros += jump
    before = engaged.fly(1)
    assert state(before) == (STANDBY, codes.CLOCK)
    assert engaged.fly(5).tick == before.tick + 5


def test_a_stopped_clock_does_not_hold_the_last_command(engaged):
    engaged.step_us = 0
    engaged.fly(2, FOLLOW, (1, 0, 0))
    assert tuple(engaged.setpoints[-1]) == STICKS


def test_the_clock_may_wrap(rig):
    rig.sample.micros = 2**32 - 100_000
    rig.step()
    rig.fly(1, ENGAGE)
    assert rig.fly(10).status == ENGAGED
    assert rig.sample.micros < 200_000


def test_a_landed_vehicle_stays_down_until_the_pilot_closes_the_throttle(engaged):
    engaged.fly(1, thrust=0)
    start = len(engaged.setpoints)
    assert engaged.fly(60, RELEASE).status == STANDBY
    assert not np.array(engaged.setpoints)[start:, 3].any()
    engaged.sticks = (0, 0, 0, 0.5)
    engaged.step()
    engaged.sticks = STICKS
    engaged.step()
    assert tuple(engaged.setpoints[-1]) == STICKS


def test_onboard_engagement_has_no_kick_and_no_memory(rig):
    rig.sticks = (0, 0, 0, 9.81)
    rig.fly(1, ENGAGE, (0.5, 0, 0), onboard=True)
    rig.fly(20, FOLLOW, (0.5, 0, 0), onboard=True)
    rig.fly(80, RELEASE)
    rig.turn_to((0.2, -0.1, 3.0))
    start = len(rig.setpoints)
    rig.fly(1, ENGAGE, rig.angles, onboard=True)
    assert rig.fly(10, FOLLOW, (0.2, -0.1, 3.0), onboard=True).status == ENGAGED
    assert np.abs(np.array(rig.setpoints)[start:, :3]).max() < 0.15


def test_known_poses_in_the_boards_frames(rig):
    """Heading north, 0.2 rad right wing down and 0.1 rad nose up is REP 103's roll 0.2, pitch −0.1 and yaw π/2."""
    c, s, cp, sp = math.cos(0.1), math.sin(0.1), math.cos(0.05), math.sin(0.05)
    rig.corrupt = lambda sample: sample.motion.__setitem__(slice(7), [cp * c, cp * s, sp * c, -sp * s, 0, 0, 0])
    report = rig.fly(1, ENGAGE, (0.2, 0.1, math.pi / 2 + 0.2), onboard=True)
    estimated_angles = np.array(report.axes)[:, 10]
    assert estimated_angles == pytest.approx([0.2, -0.1, math.pi / 2], abs=1e-5)
    # Nose down and turning left are negative on the board.
    assert list(np.sign(rig.fly(3, FOLLOW, (0.2, 0.1, math.pi / 2 + 0.2), onboard=True).setpoint[1:3])) == [-1, -1]


def test_a_board_that_fails_its_self_test_never_engages(tmp_path):
    build(DESIGN, tmp_path, "desktop")
    source = tmp_path / "smc_controller.c"
    source.write_text(source.read_text().replace("/* plant_gain */ ", "/* plant_gain */ 0.5f + "))
    with closing(Board(compile_exported(tmp_path, "desktop", "-ffast-math"))) as board:
        rig = Rig(board, DESIGN)
        rig.step()
        assert state(rig.fly(3, ENGAGE)) == (STANDBY, codes.SELF_TEST)


def test_an_onboard_law_that_fails_falls_back(monkeypatch, tmp_path):
    design = own_design(monkeypatch, failing_past_4_rad_per_s)
    with closing(Board(build(design, tmp_path, "desktop"))) as board:
        rig = Rig(board, design)
        rig.step()
        rig.body_rates[0] = 5
        assert state(rig.fly(1, ENGAGE, onboard=True)) == (LEVELLING, codes.CONTROLLER)
    rig.assert_within_limits()


numbers = st.floats(width=32) | st.floats(-2, 2, width=32)
commands = st.tuples(st.integers(0, 3), st.tuples(numbers, numbers, numbers), numbers, st.integers(-1, 4))


@given(onboard=st.booleans(), script=st.lists(commands, min_size=5, max_size=30))
def test_no_commands_take_the_setpoint_out_of_limits(program, onboard, script):
    with closing(Board(program)) as board:
        rig = Rig(board, DESIGN)
        rig.step()
        rig.fly(1, ENGAGE, onboard=onboard)
        for action, setpoint, thrust, age in script:
            rig.fly(1, action, FRD * setpoint, thrust=thrust, onboard=onboard, tick=rig.report().tick - age)
    rig.assert_within_limits()

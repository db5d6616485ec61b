"""The firmware's ROS side on this machine, with the real nodes."""

import copy
import math
import random
from collections import Counter, deque

import numpy as np
import pytest
from firmware.rig import ENGAGED, STANDBY, build
from firmware.wire import BRIDGE, intact, wired

from firmware import rig as codes
from smc_rl_control import load_design

DESIGN = "neural"
MODES = pytest.mark.parametrize("onboard", [False, True], ids=["offboard", "onboard"])
DIAGNOSTICS = {
    codes.STALE: "stale",
    codes.NOT_FINITE: "not finite",
    codes.SENSOR: "sensor",
    codes.CLOCK: "clock",
    codes.NONE: "reset",
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build(load_design(DESIGN), tmp_path_factory.mktemp("board"), "ros")


@MODES
def test_it_flies_a_scenario_and_records_it(program, onboard, tmp_path, cli, record_property):
    bag, headings = tmp_path / "bag", []
    with wired(program, DESIGN, tmp_path, "field", onboard=onboard, record=str(bag)) as wire:
        wire.fly(10, STANDBY)
        wire.engage()
        for _ in range(280):
            wire.fly(1)
            headings.append(wire.rig.angles[2])
        while wire.state.status == ENGAGED:
            wire.tick(sure=False)
        result = wire.processes.result()
    record_property("axes", result["axes"])
    assert result["ticks"] > 250
    assert all(axis["rms_error"] < 0.01 and axis["chatter"] > 0.1 for axis in result["axes"].values())
    assert 0.02 < np.abs(np.array(headings) - 2.0).max() < 0.4
    cli("analyze", bag, "-o", tmp_path / "report.html")
    assert DESIGN in (tmp_path / "report.html").read_text()


# Each fault returns the cause with which the board must have fallen back, or None if it must fly on.


def lossy(direction, change, ticks, cause, answered=True):
    def fault(wire):
        setattr(wire, direction, change())
        for _ in range(ticks):
            wire.tick(answered=answered)
        setattr(wire, direction, intact)
        wire.tick()
        return cause

    return fault


def cut():
    return lambda message: []


def doubled():
    return lambda message: [message, message]


def delayed(ticks):
    def make():
        queue = deque()
        return lambda message: queue.append(message) or ([queue.popleft()] if len(queue) > ticks else [])

    return make


def swapped():
    held = []
    return lambda message: [message, held.pop()] if held else held.append(message) or []


def poisoned(field):
    def poison(message):
        message = copy.deepcopy(message)
        getattr(message, field)[1] = math.nan
        return [message]

    return lambda: poison


def failed_gyro(wire):
    wire.rig.corrupt = lambda sample: sample.motion.__setitem__(4, math.nan)
    wire.tick()
    wire.rig.corrupt = None
    return codes.SENSOR


def clock_jump(microseconds):
    def fault(wire):
        wire.rig.sample.micros += microseconds
        wire.tick()
        return codes.CLOCK

    return fault


def board_reset(wire):
    wire.reset_board()
    wire.connect()
    return codes.NONE


def killed(name):
    def fault(wire):
        survivable = name == "policy_inference"  # The controller's node flies on, with the boundary law.
        wire.processes.kill(name)
        statuses = [(wire.tick(answered=survivable), wire.state.status)[1] for _ in range(3)]
        assert statuses == [ENGAGED, ENGAGED, ENGAGED if survivable else codes.LEVELLING]
        if survivable:
            wire.watcher.until(lambda: "boundary law stood in" in wire.watcher.diagnostics("smc_controller"))
        wire.processes.start(name)
        return None if survivable else codes.STALE

    return fault


FAULTS = {
    **{
        f"{name} {direction}": lossy(direction, *arguments)
        for direction in ("upward", "downward")
        for name, arguments in {
            "one lost": (cut, 1, None),
            "cut": (cut, 4, codes.STALE),
            "delayed": (delayed(1), 6, None),
            "long delayed": (delayed(4), 8, codes.STALE),
            "duplicated": (doubled, 6, None),
            "reordered": (swapped, 6, None),
        }.items()
    },
    "NaN state": lossy("upward", poisoned("quaternion"), 4, codes.STALE, answered=False),
    "NaN command": lossy("downward", poisoned("setpoint"), 1, codes.NOT_FINITE),
    "NaN gyro": failed_gyro,
    "clock ahead": clock_jump(5_000_000),
    "clock back": clock_jump(-300_000),
    "board reset": board_reset,
}


def assert_stays_with_the_pilot(wire):
    """Whatever comes, old commands included."""
    wire.rig.sample.consent = 0  # Cuts the levelling short.
    wire.rig.step()
    wire.rig.sample.consent = 1
    wire.connect()
    for command in list(wire.delivered)[-12:]:
        wire.deliver(command)
        wire.rig.step()
    wire.fly(4, STANDBY)


def assert_diagnosed(wire, expected):
    def fallbacks():
        return {key.removeprefix("fallback: "): count for key, count in wire.counts().items() if "fallback" in key}

    wire.watcher.until(lambda: all(fallbacks().get(kind, 0) >= count for kind, count in expected.items()))


@MODES
def test_fifty_faults_in_each_mode_never_give_a_command_out_of_limits(program, onboard, tmp_path):
    with wired(program, DESIGN, tmp_path, onboard=onboard) as wire:
        # A new bridge counts from zero, so it dies first.
        others = [name for name in wire.processes.nodes if name != BRIDGE]
        faults = [*((name, killed(name)) for name in others), *list(FAULTS.items()) * 3][:49]
        random.Random(0).shuffle(faults)
        expected = Counter()
        wire.engage()
        for name, fault in [(BRIDGE, killed(BRIDGE)), *faults]:
            wire.fly(3)
            cause = fault(wire)
            if cause is None:
                wire.fly(3, after=name)
                continue
            assert (wire.state.status == ENGAGED, wire.state.cause) == (False, cause), name
            expected[DIAGNOSTICS[cause]] += name != BRIDGE
            assert_stays_with_the_pilot(wire)
            wire.engage()
        wire.fly(50)
        assert_diagnosed(wire, expected)
    assert len(faults) == 49
    assert np.abs(wire.rig.angles[:2]).max() < 0.2
    assert wire.rig.position[2] == pytest.approx(20, abs=3)


def test_twenty_reconnects_in_a_row_never_engage_by_themselves(program, tmp_path):
    with wired(program, DESIGN, tmp_path, onboard=True) as wire:
        wire.engage()
        for count in range(2, 22):
            wire.agent_present = False
            while wire.link().connected:
                wire.rig.finish_period()
            wire.agent_present = True
            wire.link()
            wire.connect()
            assert wire.link().connections == count
            assert wire.state.cause == codes.STALE
            assert_stays_with_the_pilot(wire)
            wire.engage()
            wire.fly(5)

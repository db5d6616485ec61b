"""The ARM image on QEMU's STM32F405."""

import subprocess
from contextlib import closing
from ctypes import c_float

import numpy as np
import pytest
from firmware.rig import ATTITUDE_TO_BOARD, ENGAGE, ENGAGED, FOLLOW, FRD, LEVELLING, STALE, STANDBY, Board, Rig, build

from smc_rl_control import files, load_design
from smc_rl_control.control.attitude import AttitudeInput
from smc_rl_control.control.tree import pack
from smc_rl_control.export.recording import attitude_block


@pytest.mark.parametrize("name", files.shipped_names("design"))
def test_every_shipped_design_passes_its_self_test_and_flies_as_python_would(name, tmp_path, record_property):
    design, target = load_design(name), (0.2, -0.15, 0.3)
    with closing(Board(build(design, tmp_path, "qemu"))) as board:
        worst = board.ask(b"T", c_float).value
        rig = Rig(board, design, angles=(0.05, 0.0, -0.1))
        rig.step()
        reports = [rig.fly(1, FOLLOW if tick else ENGAGE, target, onboard=True) for tick in range(60)]
    assert worst <= 1e-4
    assert all(report.status == ENGAGED for report in reports)
    assert rig.angles == pytest.approx(target, abs=0.05)

    measured = [np.array(report.motion) for report in reports]
    inputs = [pack(AttitudeInput(target, ATTITUDE_TO_BOARD.T @ row[:4], FRD * row[4:7])) for row in measured]
    expected = attitude_block(design).replay(np.array([inputs[0], *inputs]))
    difference = np.abs(FRD * np.array([report.setpoint[:3] for report in reports]) - expected).max()
    record_property("errors", (worst, float(difference)))
    if design.law != "sign":  # σ is zero at the first tick, where rounding picks the sign.
        assert difference <= 1e-4

    symbols = subprocess.check_output(["arm-none-eabi-nm", tmp_path / "board.elf"], text=True)
    assert not [word for word in ("__aeabi_d", "__aeabi_f2d", "malloc", "sbrk") if word in symbols]


def test_offboard_commands_fly_it_and_silence_levels_it(tmp_path):
    design, target = load_design("neural"), np.array([0.3, -0.2, 0.0])
    controllers = [design.controller(axis) for axis in ("roll", "pitch", "yaw")]
    with closing(Board(build(design, tmp_path, "qemu"))) as board:
        rig = Rig(board, design)
        rig.step()
        for tick in range(75):
            motion = zip(controllers, target, rig.angles, rig.body_rates, strict=True)
            rates = [controller.step(*inputs) for controller, *inputs in motion]
            rig.fly(1, FOLLOW if tick else ENGAGE, FRD * rates)
        assert rig.angles == pytest.approx(target, abs=0.03)

        statuses = []
        for _ in range(52):
            rig.finish_period()
            statuses.append(rig.report().status)
        assert statuses == [ENGAGED] + [LEVELLING] * 50 + [STANDBY]
        assert rig.report().cause == STALE
    assert rig.angles[:2] == pytest.approx([0, 0], abs=0.02)
    rig.assert_within_limits()

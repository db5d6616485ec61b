"""Logs cut off at any byte. benchmarks/logs.py cuts each public log at 100 places."""

import numpy as np
import pytest
from logs.checks import WRITTEN, cut_short, read
from logs.writers import (
    ardupilot_messages,
    mavros_messages,
    px4_topics,
    write_bag,
    write_csv,
    write_dataflash,
    write_ulog,
)

from smc_rl_control.logs.table import CUT_OFF


@pytest.fixture(scope="module", params=["ulg", "bin", "log", "csv", "mcap", "sqlite3", "ros1"])
def log(request, tmp_path_factory, motion):
    path = tmp_path_factory.mktemp("whole") / f"a.{request.param}"
    if request.param == "ulg":
        return write_ulog(path, px4_topics(*motion))
    if request.param in ("bin", "log"):
        return write_dataflash(path, ardupilot_messages(*motion), text=request.param == "log")
    if request.param == "csv":
        names = ["time (s)", *(f"{axis} {kind} (rad/s)" for kind in ("cmd", "rate") for axis in "pqr")]
        return write_csv(path, dict(zip(names, np.column_stack(motion).T, strict=True)))
    bag = write_bag(path, mavros_messages(*motion), request.param)
    return bag if bag.is_file() else next(file for file in bag.iterdir() if file.suffix != ".yaml")


def test_half_a_log_gives_half_the_flight_and_says_so(log, tmp_path, motion):
    cut = tmp_path / log.name
    cut.write_bytes(log.read_bytes()[: log.stat().st_size // 2 + 27])
    flight = read(cut)
    samples = flight.rate.time.size
    assert samples == pytest.approx(600, abs=50)
    np.testing.assert_allclose(flight.rate.values, motion[2][:samples], atol=1e-5)
    assert CUT_OFF in flight.notes
    assert CUT_OFF not in read(log).notes


def test_no_cut_gives_a_crash_or_a_trusted_wrong_model(log, tmp_path):
    size, rng = log.stat().st_size, np.random.default_rng(0)
    places = [0, 1, 9, 17, *np.geomspace(30, size / 4, 14).astype(int), *rng.integers(0, size, 4), size - 1]
    errors = [error for error in cut_short(log, tmp_path, places, WRITTEN) if error is not None]
    assert errors
    assert max(errors) < 0.2

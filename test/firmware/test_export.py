"""`smc-rl export`, with the C compiled for this machine."""

import ctypes
import math
import subprocess

import casadi as ca
import numpy as np
import pytest
from firmware.own_laws import failing_past_4_rad_per_s, own_design
from hypothesis import given
from hypothesis import strategies as st

from smc_rl_control import load_design
from smc_rl_control.codegen.tick import Tick
from smc_rl_control.control import rate_loop
from smc_rl_control.control.rate_loop import RateInput
from smc_rl_control.control.tree import pack
from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.design import Certificate
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.export import graph
from smc_rl_control.export.graph import Port, c_function, literal
from smc_rl_control.export.sources import export_design

OK, BAD_INPUT, NOT_FINITE = range(3)
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wdouble-promotion", "-Werror"]
LEVEL = [1, 0, 0, 0]


def floats(*values, size=None):
    return (ctypes.c_float * (size or len(values)))(*values)


def compile_folder(folder, *flags):
    # Linking apart keeps -ffast-math from changing this process's rounding of tiny numbers.
    subprocess.run(["cc", *STRICT, "-O1", *flags, "-fPIC", "-c", *folder.glob("*.c")], cwd=folder, check=True)
    subprocess.run(["cc", "-shared", *folder.glob("*.o"), "-lm", "-o", folder / "smc.so"], check=True)
    return ctypes.CDLL(str(folder / "smc.so"))


def exported(design, folder, *flags, **options):
    export_design(design, folder, allow_uncertified=True, **options)
    library = compile_folder(folder, *flags)
    library.smc_self_test.restype = ctypes.c_bool
    return library


@pytest.fixture(scope="module", params=[[], ["-O2", "-ffast-math"]], ids=["strict", "fast-math"])
def neural(request, tmp_path_factory):
    return exported(load_design("neural"), tmp_path_factory.mktemp("c"), *request.param)


def test_the_command_needs_a_certificate(cli, tmp_path):
    design = load_design("pid").replace(certificate=None)
    design.save(tmp_path / "plain.yaml")
    design.replace(certificate=Certificate(digest=design.digest, findings={})).save(tmp_path / "certified.yaml")
    assert "no stability certificate" in cli("export", tmp_path / "plain.yaml", "-o", tmp_path / "c", status=1).stderr
    assert not (tmp_path / "c").exists()

    result = cli("export", tmp_path / "certified.yaml", "-o", tmp_path / "c", "--vehicle", "x500", "--json").json
    assert sorted(result["files"]) == sorted(map(str, (tmp_path / "c").iterdir()))
    header = (tmp_path / "c" / "smc_controller.h").read_text()
    assert all(fact in header for fact in (design.digest, "0.02 s", "REP 103", "rad/s", "smc_rate_step"))
    subprocess.run(["c++", "-fsyntax-only", "-x", "c++", tmp_path / "c" / "smc_controller.h"], check=True)


def test_a_users_files_are_never_overwritten(tmp_path):
    design = load_design("pid")
    first = [path.read_text() for path in export_design(design, tmp_path, allow_uncertified=True)]
    assert [path.read_text() for path in export_design(design, tmp_path, allow_uncertified=True)] == first
    (tmp_path / "smc_self_test.c").write_text("mine")
    with pytest.raises(InputError, match=r"smc_self_test\.c was not written by"):
        export_design(load_design("sign"), tmp_path, allow_uncertified=True)
    with pytest.raises(InputError, match="is a file"):
        export_design(design, tmp_path / "smc_self_test.c", allow_uncertified=True)
    assert (tmp_path / "smc_controller.h").read_text() == first[0]


@pytest.mark.parametrize(("axis", "start"), [("roll", 0.0), ("yaw", math.pi)])
def test_a_long_flight_matches_python(neural, axis, start, record_property):
    """Both fly a plant of their own for ten minutes. Yaw keeps crossing ±π, where a float is coarsest."""
    design, random = load_design("neural"), np.random.default_rng(1)
    plant, python = design.axes[axis].model.sampled(design.period, design.taps), design.controller(axis)
    state, output = floats(size=200), floats(size=14)
    neural.smc_axis_init(state, 2 * (axis == "yaw"))
    motions, commands, gaps = np.array([[0, 0], [0, 0], [start, start]]), np.zeros((design.taps, 2)), []
    for tick in range(30_000):
        if tick % 100 == 0:
            target = math.remainder(start + random.uniform(-0.3, 0.3), math.tau)
        rates, angles = motions[1:] + random.normal(0, [[0.01], [0.002]])
        angles = (angles + math.pi) % math.tau - math.pi
        assert neural.smc_axis_step(state, floats(target, angles[0], rates[0], 0), output) == OK
        commands = np.vstack([[output[0], python.step(target, angles[1], rates[1])], commands[:-1]])
        motions = plant.transition @ motions + plant.input @ (commands + 0.05)
        gaps.append(abs(commands[0, 0] - commands[0, 1]))
    record_property("gaps", np.percentile(gaps, [99, 100]).tolist())
    assert np.percentile(gaps, 99) <= 1e-4
    assert max(gaps) <= (1e-4 if axis == "roll" else 1e-3)
    assert abs(math.remainder(motions[2, 0] - target, math.tau)) < 0.02


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e7])
def test_bad_input_gives_zero_and_changes_nothing(neural, bad):
    controller, output, good = floats(size=400), floats(size=45), [0.3, 0, 0, *LEVEL, 0.1, 0, 0, 0, 0, 0]
    neural.smc_init(controller)
    assert neural.smc_step(controller, floats(*good), output) == OK
    assert any(output)
    before = bytes(controller)
    for inputs in [*([*good[:item], bad, *good[item + 1 :]] for item in range(13)), [0] * 13]:
        assert neural.smc_step(controller, floats(*inputs), output) == BAD_INPUT
        assert not any(output)
    assert neural.smc_reset(controller, floats(*LEVEL), floats(0, bad, 0)) == BAD_INPUT
    assert bytes(controller) == before
    assert neural.smc_self_test(None)


@given(st.lists(st.lists(st.floats(-9e5, 9e5) | st.floats(-2, 2), min_size=13, max_size=13), min_size=1, max_size=5))
def test_any_input_gives_a_setpoint_within_limits(neural, script):
    controller, output = floats(size=400), floats(size=45)
    neural.smc_init(controller)
    for inputs in script:
        neural.smc_step(controller, floats(*inputs), output)
        assert np.abs(output[:3]).max() <= 3.5


def test_a_users_own_law_exports_and_its_name_stays_text(monkeypatch, tmp_path):
    def switch(law, signals, memory):
        smooth = 0.9 * memory + 0.1 * ca.erf(signals.sigma)
        return -law.slope * ca.if_else(signals.lead > 0, ca.asinh(signals.sigma), signals.sigma) - smooth, smooth

    library = exported(own_design(monkeypatch, switch, '*/ "\n#error ??/'), tmp_path)
    assert library.smc_self_test(None)


def test_a_law_that_fails_in_flight_says_so_and_starts_afresh(monkeypatch, tmp_path):
    design = own_design(monkeypatch, failing_past_4_rad_per_s)
    library, axis, output = exported(design, tmp_path), floats(size=200), floats(size=14)
    library.smc_axis_init(axis, 0)
    assert library.smc_axis_step(axis, floats(0, 0, 5, 0), output) == NOT_FINITE
    assert not any(output)
    assert library.smc_axis_step(axis, floats(0, 0, 0, 0), output) == OK


def test_a_law_that_cannot_run_in_c_is_refused_and_nothing_is_written(monkeypatch, tmp_path):
    unknown = own_design(monkeypatch, lambda law, signals, memory: (-ca.erfinv(signals.sigma), memory))
    with pytest.raises(InputError, match="erfinv"):
        export_design(unknown, tmp_path, allow_uncertified=True)
    touchy = own_design(monkeypatch, lambda law, signals, memory: (ca.sin(1e6 * signals.sigma), memory))
    with pytest.raises(RefusalError, match="single precision"):
        export_design(touchy, tmp_path, allow_uncertified=True)
    assert not list(tmp_path.iterdir())


def test_every_operation_agrees_with_casadi(tmp_path):
    def block(pair):
        x, y = pair[0], pair[1]
        unary = [getattr(ca, name)(x) for name in [*graph._UNARY.split(), "sign", "logic_not"]]
        binary = [getattr(ca, name)(x, y) for name in [*graph._BINARY.split()[1:], "fmin", "fmax"]]
        logic = [x < y, x <= y, x == y, x != y, ca.logic_and(x, y), ca.logic_or(x, y), ca.if_else(x > 0, y, 3)]
        return (ca.vertcat(*unary, *binary, *logic, x + y, x - y, x * y, x / y, -x, x**2, 2 * x, 1 / x, x**y, x**1.5),)

    python = Tick(block, np.zeros(2))
    text = c_function("block", block, {"pair": Port(np.zeros(2))}, {"results": Port(python.results[0])})
    (tmp_path / "block.c").write_text("#include <math.h>\n" + text.removeprefix("static "))
    library, results = compile_folder(tmp_path), floats(size=python.results[0].size)
    for pair in [(0.5, 2), (-0.75, 0.5), (1.5, -4), (0, 0), (2, 2), (math.nan, 1), (1, math.nan)]:
        library.block(floats(*pair), results)
        np.testing.assert_allclose(results[:], python(pair)[0], rtol=1e-6, err_msg=str(pair))


@given(st.floats(width=32, allow_nan=False, allow_infinity=False))
def test_constants_keep_every_bit(value):
    text = literal(value)
    assert np.float32(text.removesuffix("f")) == value
    assert set(text) & set(".e")


def test_the_rate_loop_and_mixer_match_python(tmp_path):
    vehicle, random = load_vehicle("x500"), np.random.default_rng(2)
    library = exported(load_design("pid"), tmp_path, vehicle=vehicle)
    python = Tick(rate_loop.step, rate_loop.rest(), RateInput(), rate_loop.rate_gains(vehicle))
    loop, speeds, state = floats(size=50), floats(size=4), pack(rate_loop.rest())
    library.smc_rate_init(loop)
    for _ in range(500):
        inputs = pack(RateInput(random.normal(0, 1, 3), random.uniform(-1, 30), random.normal(0, 1, 3)))
        state, expected = python(state, inputs)
        assert library.smc_rate_step(loop, floats(*inputs), speeds) == OK
        assert speeds[:] == pytest.approx(expected, abs=0.02)

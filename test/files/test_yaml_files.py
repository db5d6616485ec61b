import re

import pytest

from smc_rl_control import files, load_design, load_model, make_design
from smc_rl_control.design import ASSUMED_YAW
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.sim.scenario import load_scenario

MODEL = """axes:
  roll: {natural_frequency: 66, damping: 0.34, gain: 0.96, delay: 1e-2}
  pitch:
    natural_frequency: 58
    damping: 0.42
    gain: 1.03
"""


def read(tmp_path, content, loader=load_model):
    path = tmp_path / "file.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return loader(path)


@pytest.mark.parametrize(
    "saved",
    [
        MODEL.encode("utf-8-sig"),
        MODEL.encode("utf-16"),
        MODEL.replace("\n", "\r\n"),
        MODEL.upper(),
        "# My quad\n\n" + MODEL.replace("\n", "\n\n"),
        MODEL.replace("58", "058"),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, MODEL)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (MODEL.replace("damping: 0.42", "dampng: 0.42"), "axes.pitch: unknown key 'dampng'; did you mean 'damping'?"),
        (MODEL.replace("0.42", "0,42"), "decimals take a point"),
        (MODEL.replace("0.34", "0,34"), "decimals take a point"),
        (MODEL.replace("0.42", ".nan"), "axes.pitch.damping: Input should be a finite number"),
        (MODEL.replace("0.42", "-0.42"), "axes.pitch.damping"),
        (MODEL.replace("0.42", "yes"), "damping must be a number"),
        (MODEL + "    Gain: 2\n", "'gain' is given twice"),
        ("My quad\n" + MODEL, "start a title with #"),
        ("format: 2\n" + MODEL, "format"),
        ("", "holds no"),
        ("a: " + "[" * 50 + "]" * 50, "levels of nesting"),
        ("a: &a [1]\nb: [" + "*a, " * 100 + "]", "aliases"),
        ("axes: !!python/object/apply:os.getcwd []", "not valid YAML"),
        (b"\x80\x81ULog", "not UTF-8"),
        (b" " * 3_000_000, "larger than"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_fault_is_named(tmp_path, saved, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, saved)


@pytest.mark.parametrize("name", files.shipped_names("design"))
def test_a_design_survives_saving(tmp_path, name):
    load_design(name).save(tmp_path / "copy.yaml")
    assert load_design(tmp_path / "copy.yaml") == load_design(name)


def test_a_laws_parameters_are_checked_against_that_law(tmp_path):
    text = files.locate("boundary", "design").read_text()
    with pytest.raises(InputError, match=r"roll\.parameters: unknown key 'widht'; did you mean 'width'"):
        read(tmp_path, text.replace("width", "widht"), load_design)
    with pytest.raises(InputError, match="did you mean 'boundary'"):
        read(tmp_path, text.replace("law: boundary", "law: boundry"), load_design)
    with pytest.raises(InputError, match="expected 12 numbers"):
        load_design("neural").axes.roll.parameters.replace(linear=[1.0])


def test_a_decimal_comma_in_a_range_is_no_range(tmp_path):
    with pytest.raises(InputError, match="decimals take a point"):
        read(tmp_path, "disturbance: {bias: [0,1]}", load_scenario)


def test_untrusted_axes_are_refused_or_replaced(tmp_path):
    assert make_design(read(tmp_path, MODEL), "pid").axes.yaw.model == ASSUMED_YAW
    with pytest.raises(RefusalError, match="pitch model is not trusted"):
        make_design(read(tmp_path, MODEL + "    trusted: false\n"), "pid")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def fail_half_way():
        with files.replacing(tmp_path / "a.yaml") as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    files.write_text(tmp_path / "a.yaml", "old")
    with pytest.raises(KeyboardInterrupt):
        fail_half_way()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["design", "papr"], "did you mean 'paper'"),
        (["design", "paper", "--period", "0"], "period"),
        (["design", "paper", "--limit", "nan"], "limit"),
        (["simulate", "pid", "-n", "0"], "episodes"),
        (["simulate", "pid", "--axis", "rol"], "did you mean 'roll'"),
        (["simulate", "pid", "--law", "neural"], "needs trained weights"),
        (["train", "pid", "-o", "."], "cannot be written"),
    ],
)
def test_bad_arguments_exit_2_and_write_nothing(cli, tmp_path, arguments, message):
    assert message in cli(*arguments, "--json", status=2, cwd=tmp_path).json["error"]
    assert not list(tmp_path.iterdir())

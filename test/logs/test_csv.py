import numpy as np
import pytest
from logs.checks import assert_holds, read
from logs.writers import write_csv

from smc_rl_control.analysis.identification import identify
from smc_rl_control.errors import InputError
from smc_rl_control.logs.options import LogOptions


def table(
    path,
    motion,
    time="Time (s)",
    setpoint="{} rate cmd (rad/s)",
    rate="{} rate (rad/s)",
    axes=("Roll", "Pitch", "Yaw"),
    scale=1,
    clock=1,
):
    columns = {time: motion[0] * clock}
    for pattern, values in ((setpoint, motion[1]), (rate, motion[2])):
        columns |= {pattern.format(axis): scale * column for axis, column in zip(axes, values.T, strict=True)}
    return write_csv(path, columns)


def edited(path, change):
    path.write_bytes(change(path.read_text()).encode())
    return path


def with_line(text, number, change):
    lines = text.split("\n")
    lines[number - 1] = change(lines[number - 1])
    return "\n".join(lines)


SAVED_AS = {
    "clean": str,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: (
        '"' + text.strip().replace(",", '"|"').replace(".", ",").replace("|", ",").replace("\n", '"\n"') + '"'
    ),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title rows": lambda text: "Flight 7, 12 March,,,,,\n,,,,,,\nMass,1.5,2.5\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,,,,,\n", 20),
    "upper case": str.upper,
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "commented header": lambda text: "# " + text,
    "typographic minus": lambda text: text.replace("-", "−"),
    "newest first": lambda text: "\n".join([text.split("\n")[0], *text.split("\n")[:0:-1]]),
    "units in their own row": lambda text: with_line(
        text, 1, lambda line: line.replace(" (rad/s)", "").replace(" (s)", "") + "\ns" + ",rad/s" * 6
    ),
}


@pytest.mark.parametrize("change", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_as_people_save_it_gives_the_same_flight(tmp_path, moment, change):
    assert_holds(read(edited(table(tmp_path / "a.csv", moment), change)), moment, 1e-9)


FAULTS = {
    r"line 50: '12 kg' in column 'time'": lambda text: with_line(
        text, 50, lambda line: "12 kg" + line[line.index(",") :]
    ),
    "line 9: more cells": lambda text: with_line(text, 9, lambda line: line + ",1"),
    "line 20: more cells": lambda text: with_line(text, 20, lambda line: line + ",1,2,3"),
    "2 columns named 'roll rate'": lambda text: text.replace("Yaw rate (", "Roll rate ("),
    "runs back": lambda text: text + text.split("\n", 1)[1],
    "no row of column names": lambda text: text.split("\n", 1)[1],
    "save it as CSV in UTF-8": lambda text: "\0".join(text),
    "give --time": lambda text: text.replace("Time (s)", "when"),
    "raw blackbox log": lambda text: "H Product:Blackbox flight data recorder\n",
}


@pytest.mark.parametrize(("message", "change"), FAULTS.items(), ids=FAULTS)
def test_a_fault_is_named(tmp_path, moment, message, change):
    with pytest.raises(InputError, match=message):
        read(edited(table(tmp_path / "a.csv", moment), change))


@pytest.mark.parametrize(
    "names",
    [
        {"time": "t_ms", "clock": 1e3, "setpoint": "{}_rate_sp_dps", "rate": "{}_rate_dps", "scale": 180 / np.pi},
        {
            "time": "time [µs]",
            "clock": 1e6,
            "setpoint": "rate_setpoint_{} [°/s]",
            "rate": "gyro_{} [°/s]",
            "axes": "xyz",
            "scale": 180 / np.pi,
        },
        {"time": "t", "setpoint": "{}_ref (rad/s)", "rate": "{} (rad/s)", "axes": "pqr"},
        {"time": "timeMs", "clock": 1e3, "setpoint": "{}RateCmd_rad_s", "rate": "{}Rate_rad_s"},
    ],
)
def test_headers_that_say_what_they_are(tmp_path, moment, names):
    assert_holds(read(table(tmp_path / "a.csv", moment, **names)), moment)


def test_a_unit_is_asked_for_and_never_guessed(tmp_path, moment):
    log = table(tmp_path / "a.csv", moment, setpoint="{}_rate_sp", rate="gyro_{}", scale=180 / np.pi)
    with pytest.raises(InputError, match=r"unit of gyro_roll, gyro_pitch, gyro_yaw is not stated.*--unit rate="):
        identify([read(log)])
    assert_holds(read(log, units=["deg/s"]), moment)


def test_columns_with_no_meaning_are_listed_and_can_be_named_with_signs(tmp_path, moment):
    time, setpoints, rates = moment
    columns = dict(zip("abcdefg", [time * 1e3, *np.degrees(setpoints).T, *(rates * [1, -1, 1]).T], strict=True))
    log = write_csv(tmp_path / "a.txt", columns, " ")
    with pytest.raises(InputError, match="among the columns a, b, c, d, e, f, g"):
        identify([read(log, time="a", units=["ms"])])
    named = {"time": "A", "setpoint": "b,c,d", "rate": "e, -f, g", "units": ["ms", "rad/s", "setpoint=deg/s"]}
    assert_holds(read(log, **named), moment)
    assert_holds(read(log, **named, frame="frd"), (time, setpoints * [1, -1, -1], rates * [1, -1, -1]))
    with pytest.raises(InputError, match="no column 'ee'; did you mean 'e'"):
        read(log, **named | {"rate": "ee,f,g"})


@pytest.mark.parametrize(("title", "scale"), [("", 1), ('"Product","Blackbox"\n"blackbox_high_resolution",1\n', 10)])
def test_blackbox_exports(tmp_path, moment, title, scale):
    names = {"time": "time", "clock": 1e6, "setpoint": "setpoint[{}]", "rate": "gyroADC[{}]", "axes": "012"}
    log = table(tmp_path / "a.csv", moment, **names, scale=scale * 180 / np.pi)
    assert_holds(read(edited(log, lambda text: title + text)), moment)


def test_crazyflie_pitch_is_turned(tmp_path, moment):
    log = table(tmp_path / "a.csv", moment, setpoint="controller.{}", rate="stateEstimate.{}")
    np.testing.assert_allclose(read(log).attitude.values, np.radians(moment[2]) * [1, -1, 1], atol=1e-9)


def test_dates_and_columns_that_are_filled_in_turn(tmp_path):
    log = tmp_path / "a.csv"
    rows = [
        f"2025-03-01T12:00:00.{tick:02}Z,{tick if tick % 2 else ''},{'' if tick % 2 else tick},1" for tick in range(8)
    ]
    log.write_text("\n".join(["time,roll rate (rad/s),roll rate cmd (rad/s),mode", *rows, ""]))
    flight = read(log)
    assert flight.rate.values[:, 0].tolist() == [1, 3, 5, 7]
    np.testing.assert_allclose(flight.rate_setpoint.time - 1740830400, [0, 0.02, 0.04, 0.06], atol=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"units": ["rpm"]}, "unknown unit"),
        ({"units": ["rate=deg"]}, "unknown unit"),
        ({"units": ["setpiont=deg/s"]}, "did you mean 'setpoint'"),
        ({"units": ["deg/s", "rad/s"]}, "contradicts"),
        ({"frame": "ned"}, "unknown frame"),
        ({"start": 5, "end": float("nan")}, "must come before"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(InputError, match=message):
        LogOptions(**options)

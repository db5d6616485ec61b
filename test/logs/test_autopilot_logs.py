"""ULog and DataFlash."""

import numpy as np
import pytest
from logs.checks import assert_holds, read
from logs.writers import ardupilot_messages, px4_topics, write_dataflash, write_ulog
from pymavlink import DFReader
from pyulog.ulog2csv import convert_ulog2csv
from scipy.spatial.transform import Rotation

from smc_rl_control.analysis.stretches import airborne
from smc_rl_control.errors import InputError
from smc_rl_control.logs.table import CUT_OFF

TIMES = np.arange(1.0, 4.0)
POSES = {
    "level, facing north": ([0, 0, 0], [0, 0, 90]),
    "level, facing east": ([0, 0, 90], [0, 0, 0]),
    "nose up, facing south": ([0, 20, 180], [0, -20, -90]),
    "right side down, facing north-west": ([30, 0, 315], [30, 0, 135]),
}
"""Roll, pitch and heading as a pilot gives them, and roll, pitch and yaw in ROS, in degrees."""


def test_ulog_gives_rates_in_the_frames_of_ros(tmp_path, moment):
    flight = read(write_ulog(tmp_path / "a.ulg", px4_topics(*moment)))
    assert_holds(flight, moment)
    assert flight.notes == []


@pytest.mark.parametrize(("aerospace", "ros"), POSES.values(), ids=POSES)
def test_known_poses(tmp_path, aerospace, ros):
    quaternion = np.roll(Rotation.from_euler("ZYX", aerospace[::-1], degrees=True).as_quat(), 1)
    topics = {
        "vehicle_attitude": (TIMES, {"q": [quaternion] * 3}),
        "vehicle_local_position": (TIMES, {"x": [10] * 3, "y": [2] * 3, "z": [-5] * 3}),
    }
    px4 = read(write_ulog(tmp_path / "a.ulg", topics))
    rows = [(1e6 * time, *aerospace) for time in TIMES]
    ardupilot = read(write_dataflash(tmp_path / "a.bin", {"ATT": ("QccC", "TimeUS,Roll,Pitch,Yaw", rows)}))
    for flight in (px4, ardupilot):
        np.testing.assert_allclose(np.degrees(flight.attitude.values[0]), ros, atol=1e-4)
    assert px4.position.values[0].tolist() == [2, 10, 5]  # 10 m north, 2 m east and 5 m up


def test_old_topics_and_dropouts(tmp_path, moment):
    time, setpoints, rates = moment
    topics = {
        "vehicle_attitude": (
            time,
            dict(zip(("rollspeed", "pitchspeed", "yawspeed"), (rates * [1, -1, -1]).T, strict=True)),
        ),
        "vehicle_rates_setpoint": (time, dict(zip(("roll", "pitch", "yaw"), (setpoints * [1, -1, -1]).T, strict=True))),
    }
    flight = read(write_ulog(tmp_path / "a.ulg", topics, dropout=True))
    assert_holds(flight, moment)
    assert "0.25 s" in flight.notes[0]


def test_the_first_instance_is_used_and_another_can_be_named(tmp_path, moment):
    time, _, rates = moment
    second = {("vehicle_angular_velocity", 1): (time, {"xyz": 2 * rates * [1, -1, -1]})}
    log = write_ulog(tmp_path / "a.ulg", second | px4_topics(*moment))
    assert_holds(read(log), moment)
    named = read(log, rate="vehicle_angular_velocity_1.xyz", units=["rad/s"])
    np.testing.assert_allclose(named.rate.values, 2 * rates, atol=1e-5)


def test_the_raw_gyro_is_unpacked_as_the_fastest(tmp_path, moment):
    stamps, counts = np.arange(1, 201) * 0.004, np.arange(800.0).reshape(200, 4)
    padded, ones = np.pad(counts, ((0, 0), (0, 4))), np.ones(200)
    fifo = {"timestamp_sample": stamps * 1e6, "dt": 1000 * ones, "scale": 0.5 * ones, "samples": 4 * ones}
    topics = px4_topics(*moment) | {"sensor_gyro_fifo": (stamps, fifo | dict.fromkeys("xyz", padded))}
    gyro = read(write_ulog(tmp_path / "a.ulg", topics)).gyro
    np.testing.assert_allclose(gyro.time, np.arange(1, 801) / 1000)
    np.testing.assert_allclose(gyro.values[:, 0], np.arange(800) / 2)


@pytest.mark.parametrize("given", ["pair", "folder", "renamed"])
def test_files_of_ulog2csv_are_one_flight(tmp_path, moment, given):
    extra = {"battery_status": (TIMES, {"voltage_v": TIMES})}
    log = write_ulog(tmp_path / "log_7.ulg", px4_topics(*moment) | extra)
    folder = tmp_path / "csv"
    folder.mkdir()
    convert_ulog2csv(str(log), None, str(folder), ",", None, None)
    pair = sorted(folder.glob("*vehicle*"))
    if given == "renamed":
        pair = [pair[0].rename(folder / "gyro.csv"), pair[1].rename(folder / "wanted.csv")]
    assert_holds(read(*([folder] if given == "folder" else pair)), moment)


@pytest.mark.parametrize(
    ("scale", "units", "text"), [(1, None, False), (100, None, False), (1, {"RATE": "skk"}, False), (1, None, True)]
)
def test_dataflash_in_old_and_new_units(tmp_path, moment, scale, units, text):
    flight = read(write_dataflash(tmp_path / "a.bin", ardupilot_messages(*moment, scale), units, text))
    assert_holds(flight, moment)
    assert CUT_OFF not in flight.notes


def test_dataflash_with_no_sign_of_its_unit_asks(tmp_path, moment):
    log = write_dataflash(tmp_path / "a.bin", {"RATE": ardupilot_messages(*moment, 100)["RATE"]})
    with pytest.raises(InputError, match="--unit cdeg/s"):
        read(log)
    assert_holds(read(log, units=["cdeg/s"]), moment)


def test_dataflash_events_mark_the_flight(tmp_path, motion):
    events = {"EV": ("QB", "TimeUS,Id", [(1e6, 10), (2e6, 28), (9e6, 18), (10e6, 11)])}
    stretches, _ = airborne(read(write_dataflash(tmp_path / "a.bin", ardupilot_messages(*motion) | events)))
    np.testing.assert_allclose(stretches, [(2.5, 8.5)], atol=0.02)


def test_dataflash_system_identification_and_batch_sampler(tmp_path, moment):
    time = np.arange(800) / 400
    messages = ardupilot_messages(*moment) | {
        "SIDS": ("QB", "TimeUS,Ax", [(0, 10)]),
        "SIDD": ("Qfff", "TimeUS,Gx,Gy,Gz", np.c_[time * 1e6, np.full((800, 3), 180)]),
    }
    flight = read(write_dataflash(tmp_path / "a.bin", messages))
    np.testing.assert_allclose(flight.gyro.values[0], [np.pi, -np.pi, -np.pi])
    assert any("SID_AXIS 7" in note for note in flight.notes)

    counts = np.arange(64).reshape(2, 32)
    messages |= {
        "ISBH": (
            "QHBBHQf",
            "TimeUS,N,type,instance,mul,SampleUS,smp_rate",
            [(5e5, 0, 0, 0, 9, 4e5, 2000), (1.1e6, 1, 1, 0, 100, 1e6, 2000)],
        ),
        "ISBD": ("QHHaaa", "TimeUS,N,seqno,x,y,z", [(1.2e6 + part, 1, part, *[counts[part]] * 3) for part in (0, 1)]),
    }
    gyro = read(write_dataflash(tmp_path / "a.bin", messages)).gyro
    np.testing.assert_allclose(gyro.time, 1 + np.arange(64) / 2000)
    np.testing.assert_allclose(gyro.values[:, 0], np.arange(64) / 100)


def test_dataflash_columns_agree_with_pymavlink(public_logs):
    log = public_logs / "ardupilot_hover.bin"
    reader = DFReader.DFReader_binary(str(log))
    rolls = [(record.TimeUS / 1e6, record.Roll) for record in iter(lambda: reader.recv_match(type="ATT"), None)]
    attitude = read(log).attitude
    np.testing.assert_allclose(np.c_[attitude.time, np.degrees(attitude.values[:, 0])], rolls, atol=1e-9)

import shutil
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logs.checks import assert_holds, read
from logs.writers import build, header, mavros_messages, typestore, write_bag

from smc_rl_control.analysis.identification import identify
from smc_rl_control.errors import InputError
from smc_rl_control.logs.messages import Decoder
from smc_rl_control.logs.table import CUT_OFF

STORES = {ros1: typestore(ros1) for ros1 in (False, True)}


def forget_definitions(bag):
    """As in bags from Humble and before."""
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database, database:
        database.execute("DROP TABLE message_definitions")
        database.execute("UPDATE schema SET schema_version = 3")


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("mcap", None),
        ("mcap", "STORAGE"),
        ("sqlite3", None),
        ("sqlite3", "FILE"),
        ("sqlite3", "MESSAGE"),
        ("ros1", None),
        ("ros1", "BZ2"),
        ("ros1", "LZ4"),
    ],
)
def test_each_storage_gives_the_same_flight_on_the_messages_own_clock(tmp_path, moment, storage, compression):
    bag = write_bag(tmp_path / "a.bag", mavros_messages(*moment), storage, compression)
    flight = read(bag)
    assert_holds(flight, moment)
    assert (flight.notes, flight.attitude, flight.attitude_setpoint) == ([], None, None)
    if bag.is_dir():
        assert_holds(read(bag / "metadata.yaml"), moment)
        (bag / "metadata.yaml").unlink()
        assert_holds(read(bag), moment)
        assert_holds(read(*bag.iterdir()), moment)


def test_a_ros1_bag_that_was_converted_to_mcap(tmp_path, moment):
    def record(code, *parts):
        return struct.pack("<BQ", code, sum(map(len, parts))) + b"".join(parts)

    def text(value):
        return struct.pack("<I", len(value)) + value.encode()

    store, records, channels = STORES[True], [record(1, text("ros1"), text(""))], {}
    for time, topic, kind, fields in mavros_messages(*moment):
        if topic not in channels:
            number = channels[topic] = struct.pack("<H", len(channels) + 1)
            records += [
                record(
                    3, number, text(kind.replace("/msg", "")), text("ros1msg"), text(store.generate_msgdef(kind)[0])
                ),
                record(4, number, number, text(topic), text("ros1"), bytes(4)),
            ]
        data = store.serialize_ros1(build(store, kind, **fields), kind)
        records.append(record(5, channels[topic], struct.pack("<IQQ", 0, round(time * 1e9), 0), data))
    bag = tmp_path / "a.mcap"
    bag.write_bytes(b"".join([b"\x89MCAP0\r\n", *records, record(2, bytes(20)), b"\x89MCAP0\r\n"]))
    assert_holds(read(bag), moment)
    assert read(bag).notes == []


def test_a_bag_split_into_files_is_one_flight(tmp_path, moment):
    messages = mavros_messages(*moment)
    (tmp_path / "split").mkdir()
    for name, part in (("9", messages[:200]), ("10", messages[200:])):
        next(write_bag(tmp_path / name, part).glob("*.mcap")).rename(tmp_path / "split" / f"split_{name}.mcap")
    assert_holds(read(tmp_path / "split"), moment)


@pytest.mark.parametrize("defined", [True, False])
def test_px4_msgs_with_and_without_definitions(tmp_path, moment, defined):
    messages = [
        (5.0, "/fmu/out/vehicle_attitude", "px4_msgs/msg/VehicleAttitude", {"timestamp": 10**6, "q": [1, 0, 0, 0]})
    ]
    for time, setpoint, rate in zip(*moment, strict=True):
        stamp = {"timestamp": round((time + 1) * 1e6)}
        wanted = dict(zip(("roll", "pitch", "yaw"), setpoint * [1, -1, -1], strict=True))
        messages += [
            (time + 5, "/fmu/in/vehicle_rates_setpoint", "px4_msgs/msg/VehicleRatesSetpoint", stamp | wanted),
            (
                time + 5,
                "/fmu/out/vehicle_angular_velocity",
                "px4_msgs/msg/VehicleAngularVelocity",
                stamp | {"xyz": rate * [1, -1, -1]},
            ),
        ]
    bag = write_bag(tmp_path / "bag", messages, "sqlite3")
    if not defined:
        forget_definitions(bag)
    flight = read(bag)
    assert_holds(flight, moment)
    assert flight.rate_setpoint.held
    np.testing.assert_allclose(flight.attitude.values, [[0, 0, np.pi / 2]])  # level, facing north


def test_setpoints_with_no_stamps_take_the_time_of_recording(tmp_path, moment):
    messages = mavros_messages(*moment)
    for message in messages[::2]:
        message[3]["header"] = header(0)
    bag = write_bag(tmp_path / "bag", messages, "sqlite3")
    forget_definitions(bag)
    flight = read(bag)
    np.testing.assert_allclose(flight.rate_setpoint.time, flight.rate.time, rtol=0, atol=0.02)
    assert "time of recording" in flight.notes[0]


def test_two_vehicles_are_listed_and_one_can_be_chosen(tmp_path, moment):
    time, setpoints, rates = moment
    bag = write_bag(
        tmp_path / "bag", mavros_messages(*moment, "/uav1") + mavros_messages(time, -setpoints, -rates, "/uav10")
    )
    with pytest.raises(InputError, match=r"/uav1/mavros/imu/data, /uav10/mavros/imu/data.*--namespace"):
        identify([read(bag)])
    assert_holds(read(bag, namespace="uav1"), moment)
    assert_holds(read(bag, rate="/uav1/mavros/imu/data", setpoint="uav1/mavros/setpoint_raw/target_attitude"), moment)


def test_any_topic_can_be_named(tmp_path, moment):
    messages = [
        (
            time + 1,
            topic,
            "geometry_msgs/msg/Vector3Stamped",
            {"header": header(time + 1), "vector": np.degrees(values)},
        )
        for time, setpoint, rate in zip(*moment, strict=True)
        for topic, values in (("/wanted", setpoint), ("/gyro", rate))
    ]
    bag = write_bag(tmp_path / "bag", messages)
    assert_holds(read(bag, rate="/gyro.vector", setpoint="/wanted.vector", units=["deg/s"]), moment)
    with pytest.raises(InputError, match=r"/gyro\.vector\.x"):
        read(bag, rate="/gyro")
    with pytest.raises(InputError, match="--unit rate="):
        read(bag, rate="/gyro.vector")


def test_messages_left_in_the_write_ahead_log_are_read(tmp_path, moment):
    source = next(write_bag(tmp_path / "bag", mavros_messages(*moment), "sqlite3").glob("*.db3"))
    with closing(sqlite3.connect(source, isolation_level=None)) as database:
        database.execute("CREATE TEMP TABLE late AS SELECT * FROM messages WHERE id > 100")
        database.execute("DELETE FROM messages WHERE id > 100")
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages SELECT * FROM late")
        crashed = shutil.copytree(source.parent, tmp_path / "crashed")
    before = {file: file.read_bytes() for file in crashed.iterdir()}
    flight = read(crashed)
    assert_holds(flight, moment)
    assert CUT_OFF in flight.notes
    assert before == {file: file.read_bytes() for file in crashed.iterdir()}


@given(
    st.lists(st.tuples(st.text(max_size=9), st.text(max_size=9), st.floats(allow_nan=False)), min_size=1),
    st.sampled_from(["ros1", "little", "big"]),
)
def test_columns_hold_what_rosbags_serialised_whatever_the_strings(rows, form):
    store, kind = STORES[form == "ros1"], "nav_msgs/msg/Odometry"
    built = [
        build(store, kind, header=header(1, frame), child_frame_id=child, twist={"twist": {"angular": [0, value, 0]}})
        for frame, child, value in rows
    ]
    messages = [
        bytes(
            store.serialize_ros1(item, kind)
            if form == "ros1"
            else store.serialize_cdr(item, kind, little_endian=form == "little")
        )
        for item in built
    ]
    found = np.full(len(rows), np.nan)
    for places, columns in Decoder(kind, "", form == "ros1").decode(messages):
        found[places] = columns["twist.twist.angular.y"]
    assert found.tolist() == [value for *_, value in rows]

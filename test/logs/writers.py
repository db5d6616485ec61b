"""Small logs in each format, written from the formats' own specifications."""

import struct
from pathlib import Path

import numpy as np
from logs.synthetic import Plant, fly
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

PLANTS = Plant(40.0, 0.6, 1.0, 0.0105), Plant(55.0, 0.45, 0.95, 0.0205), Plant(25.0, 0.9, 1.05, 0.0055)
MESSAGES = Path(__file__).parents[2] / "msg"
FOREIGN_TYPES = {
    "mavros_msgs/msg/AttitudeTarget": "std_msgs/Header header\nuint8 type_mask\ngeometry_msgs/Quaternion orientation\n"
    "geometry_msgs/Vector3 body_rate\nfloat32 thrust",
    "px4_msgs/msg/VehicleRatesSetpoint": "uint64 timestamp\nfloat32 roll\nfloat32 pitch\nfloat32 yaw\n"
    "float32[3] thrust_body\nbool reset_integral",
    "px4_msgs/msg/VehicleAngularVelocity": "uint64 timestamp\nuint64 timestamp_sample\nfloat32[3] xyz\n"
    "float32[3] xyz_derivative",
    "px4_msgs/msg/VehicleAttitude": "uint64 timestamp\nuint64 timestamp_sample\nfloat32[4] q\nuint8 quat_reset_counter",
}


def three_axes(seconds=12.0, every=10, seed=0):
    """Time, setpoints and rates of `PLANTS`, in rad/s, at 1 kHz / `every`."""
    rng = np.random.default_rng(seed)
    time, setpoints, rates = zip(*(fly(plant, rng, seconds, "sticks") for plant in PLANTS), strict=True)
    return time[0][::every], np.array(setpoints).T[::every], np.array(rates).T[::every]


def write_csv(path, columns, separator=","):
    np.savetxt(
        path, np.column_stack(list(columns.values())), "%.12g", separator, header=separator.join(columns), comments=""
    )
    return path


def write_ulog(path, topics, dropout=False):
    """`topics` maps a name, or a name and an instance, to its time in s and its fields; a 2-D field is an array."""

    def message(kind, body):
        return struct.pack("<HB", len(body), ord(kind)) + body

    definitions, subscriptions, rows = {}, [], []
    for number, (key, (time, fields)) in enumerate(topics.items()):
        name, instance = key if isinstance(key, tuple) else (key, 0)
        arrays = {field: np.asarray(values, "<f4") for field, values in fields.items()}
        listed = "".join(f"float{list(values.shape[1:]) or ''} {field};" for field, values in arrays.items())
        definitions[name] = message("F", f"{name}:uint64_t timestamp;{listed}".encode())
        subscriptions.append(message("A", struct.pack("<BH", instance, number) + name.encode()))
        for moment, row in zip(time, np.column_stack(list(arrays.values())), strict=True):
            rows.append((moment, message("D", struct.pack("<HQ", number, round(moment * 1e6)) + row.tobytes())))
    head = b"ULog\x01\x12\x35\x01" + bytes(8) + message("B", bytes(40))
    tail = [message("O", struct.pack("<H", 250))] * dropout
    path.write_bytes(b"".join([head, *definitions.values(), *subscriptions, *(row for _, row in sorted(rows)), *tail]))
    return path


def px4_topics(time, setpoints, rates, thrust=0.4):
    """From the frames of ROS to those of PX4."""
    roll, pitch, yaw = (setpoints * [1, -1, -1]).T
    body = np.outer(thrust * np.ones(time.size), [0, 0, -1])
    return {
        "vehicle_angular_velocity": (time, {"xyz": rates * [1, -1, -1]}),
        "vehicle_rates_setpoint": (time, {"roll": roll, "pitch": pitch, "yaw": yaw, "thrust_body": body}),
    }


def write_dataflash(path, messages, units=None, text=False):
    """`messages` maps a name to its format letters, its columns and its rows; `units` maps a name to its unit ids."""
    codes = {"Q": "Q", "I": "I", "B": "B", "H": "H", "f": "f", "c": "h", "C": "H", "N": "16s", "a": "32h"}
    numbers = {name: number for number, name in enumerate(messages, 1)}
    if units:
        rows = [(0, numbers[name], ids.encode(), b"-" * len(ids)) for name, ids in units.items()]
        messages = messages | {"FMTU": ("QBNN", "TimeUS,FmtType,UnitIds,MultIds", rows)}
    formats = [(128, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns")]
    records = []
    for number, (name, (letters, columns, rows)) in enumerate(messages.items(), 1):
        packer = struct.Struct("<" + "".join(codes[letter] for letter in letters))
        formats.append((number, packer.size + 3, name, letters, columns))
        for row in rows:
            cells = []
            for letter, cell in zip(letters, row, strict=True):
                whole = round(cell * 100) if letter in "cC" else int(cell) if letter in "QIBH" else cell
                cells += list(cell) if letter == "a" else [whole]
            shown = [
                cell if letter in "cC" else whole for letter, cell, whole in zip(letters, row, cells, strict=False)
            ]
            line = ", ".join([name, *map(str, shown)]).encode() + b"\r\n"
            records.append((row[0], line if text else bytes([0xA3, 0x95, number]) + packer.pack(*cells)))
    head = [
        ", ".join(["FMT", *map(str, item)]).encode() + b"\r\n"
        if text
        else b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", *item[:2], *(part.encode() for part in item[2:]))
        for item in formats
    ]
    path.write_bytes(b"".join([*head, *(record for _, record in sorted(records))]))
    return path


def ardupilot_messages(time, setpoints, rates, scale=1.0):
    """RATE in deg/s × `scale`, and the IMU in rad/s."""
    wanted, turning = (np.degrees(values * [1, -1, -1]) * scale for values in (setpoints, rates))
    pairs = np.stack([wanted, turning, np.zeros_like(wanted)], axis=2).reshape(-1, 9)
    return {
        "RATE": (
            "Q" + "f" * 10,
            "TimeUS,RDes,R,ROut,PDes,P,POut,YDes,Y,YOut,AOut",
            np.c_[time * 1e6, pairs, 0 * time + 0.4],
        ),
        "IMU": ("Qfff", "TimeUS,GyrX,GyrY,GyrZ", np.c_[time * 1e6, rates * [1, -1, -1]]),
    }


def typestore(ros1=False):
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    own = {f"smc_rl_control/msg/{file.stem}": file.read_text("utf-8") for file in MESSAGES.glob("*.msg")}
    for name, definition in (FOREIGN_TYPES | own).items():
        store.register(get_types_from_msg(definition, name))
    return store


def build(store, kind, **given):
    """A message that is zero but for what is given; a nested one is a dict, or a list in the order of its fields."""
    fields = {}
    for name, (node, detail) in store.fielddefs[kind][1]:
        value = given.get(name)
        if node == Nodetype.NAME:
            names = [field for field, _ in store.fielddefs[detail][1]]
            inner = value if isinstance(value, dict) else dict(zip(names, () if value is None else value, strict=False))
            fields[name] = build(store, detail, **inner)
        elif node == Nodetype.BASE:
            fields[name] = ("" if detail[0] == "string" else 0) if value is None else value
        else:
            fields[name] = np.array(np.zeros(detail[1]) if value is None else value, dtype=detail[0][1][0])
    return store.types[kind](**fields)


def header(moment, frame="base_link"):
    return {"stamp": divmod(round(moment * 1e9), 10**9), "frame_id": frame}


def write_bag(path, messages, storage="mcap", compression=None):
    """`messages` are rows of the time of recording, topic, type and fields."""
    store = typestore(storage == "ros1")
    if storage == "ros1":
        writer, serialise = rosbag1.Writer(path), store.serialize_ros1
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
        serialise = store.serialize_cdr
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for moment, topic, kind, fields in sorted(messages, key=lambda message: message[0]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], round(moment * 1e9), serialise(build(store, kind, **fields), kind))
    return path


def mavros_messages(time, setpoints, rates, namespace=""):
    messages = []
    for moment, setpoint, rate in zip(time + 1.7e9, setpoints, rates, strict=True):
        target = {"header": header(moment), "body_rate": setpoint, "thrust": 0.5, "type_mask": 128}
        imu = {"header": header(moment), "angular_velocity": rate}
        messages += [
            (
                moment + 0.004,
                f"{namespace}/mavros/setpoint_raw/target_attitude",
                "mavros_msgs/msg/AttitudeTarget",
                target,
            ),
            (moment + 0.02, f"{namespace}/mavros/imu/data", "sensor_msgs/msg/Imu", imu),
        ]
    return messages


def own_messages(time, angle, reference, command, rates, target=None, position=None, design=None):
    """What `fly --record` writes. `angle` is roll; `position` is the true one and its reference."""
    ours, messages = "smc_rl_control/msg/", []
    if design:
        messages.append((0.0, "/design", "std_msgs/msg/String", {"data": design}))
    for tick, moment in enumerate(time):
        turned = {"w": np.cos(angle[tick] / 2), "x": np.sin(angle[tick] / 2)}
        pose = {"pose": {"orientation": turned, "position": position[0][tick] if position else None}}
        now = command[tick]
        topics = [
            ("/imu", "sensor_msgs/msg/Imu", {"angular_velocity": rates[tick], "orientation": turned}),
            ("/truth", "nav_msgs/msg/Odometry", {"pose": pose}),
            ("/odometry", "nav_msgs/msg/Odometry", {"pose": {"pose": {"orientation": {"w": 1.0}}}}),
            ("/target", ours + "Target", {"angle": [(reference if target is None else target)[tick], 0, 0]}),
            ("/estimate", ours + "Estimate", {"rate": rates[tick]}),
            ("/reference", ours + "Reference", {"angle": [reference[tick], 0, 0]}),
            (
                "/control_state",
                ours + "ControlState",
                {"law": "sign", "command": now, "switching": now, "sigma": rates[tick]},
            ),
            ("/rate_command", ours + "RateCommand", {"body_rates": now, "thrust": 9.81}),
        ]
        if position:
            state = {"reference_position": position[1][tick], "acceleration": now}
            topics.append(("/position_state", ours + "PositionState", state))
        messages += [(moment, topic, kind, {"header": header(moment), **fields}) for topic, kind, fields in topics]
    return messages

"""Logs: how far identification can be trusted, what damage does, and the speed and memory of whole commands.

python benchmarks/flight_logs.py [speed] [trust] [damage] [--public FOLDER]
"""

import argparse
import os
import struct
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pymavlink import DFReader
from rosbags import rosbag2
from rosbags.highlevel import AnyReader

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from logs import checks, synthetic, writers

from smc_rl_control.analysis.identification import identify

LAUNCHER = """
import os, subprocess, sys
child = subprocess.Popen([sys.executable, "-m", "smc_rl_control", *sys.argv[1:]], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""
"""A child's peak memory starts from its parent's, so a small process stands between."""


def command(label: str, *arguments: object) -> None:
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *map(str, arguments)], capture_output=True, text=True, check=True
    )
    status, processor, memory = map(float, done.stdout.split())
    assert status == 0, done.stderr
    print(f"{label:44} {time.perf_counter() - started:6.2f} s  ({processor:.2f} s of CPU)  {memory:4.0f} MB")


def long_bag(path: Path, minutes: int) -> Path:
    """All topics of a position flight at 50 Hz: one minute, written again and again with later stamps."""
    moments, setpoints, rates = writers.three_axes(60, every=20)
    angle, place = np.cumsum(rates[:, 0]) * 0.02, np.cumsum(rates, axis=0) * 0.02
    messages = writers.own_messages(moments, angle, 0.98 * angle, setpoints, rates, position=(place, 0.9 * place))
    store = writers.typestore()
    minute = [
        (at, topic, bytes(store.serialize_cdr(writers.build(store, kind, **fields), kind)))
        for at, topic, kind, fields in messages
    ]
    with rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin.MCAP) as writer:
        kinds = {topic: kind for _, topic, kind, _ in messages}
        connections = {topic: writer.add_connection(topic, kind, typestore=store) for topic, kind in kinds.items()}
        for offset in range(0, 60 * minutes, 60):
            for at, topic, data in minute:
                stamp = round((at + offset) * 1e9)
                writer.write(
                    connections[topic], stamp, data[:4] + struct.pack("<iI", *divmod(stamp, 10**9)) + data[12:]
                )
    return path


def speed(folder: Path, public: Path | None) -> None:
    model, report = ("-o", folder / "model.yaml"), folder / "report.html"
    motion = writers.three_axes(60, every=4)
    moments, setpoints, rates = writers.three_axes(60, every=1)
    columns = {"time (us)": moments * 1e6}
    for name, values in (("setpoint", setpoints), ("gyroADC", rates)):
        columns |= {f"{name}[{axis}]": np.degrees(values[:, axis]).round() for axis in range(3)}
    logs = {
        "ULog at 250 Hz": writers.write_ulog(folder / "minute.ulg", writers.px4_topics(*motion)),
        "DataFlash at 250 Hz": writers.write_dataflash(folder / "minute.bin", writers.ardupilot_messages(*motion)),
        "CSV at 1 kHz": writers.write_csv(folder / "minute.csv", columns),
        "MAVROS bag at 250 Hz": writers.write_bag(folder / "minute", writers.mavros_messages(*motion)),
    }
    for label, log in logs.items():
        command(f"identify, 1 min of {label}", "identify", log, *model)
    if public:
        command("identify, px4_v112_mission.ulg", "identify", public / "px4_v112_mission.ulg", *model)
    bags = {minutes: long_bag(folder / f"bag{minutes}", minutes) for minutes in (1, 15, 60)}
    for minutes, bag in bags.items():
        size = sum(file.stat().st_size for file in bag.iterdir()) / 1e6
        command(f"analyze, a bag of {minutes} min and {size:.0f} MB", "analyze", bag, "-o", report)
        print(f"{'':4}report {report.stat().st_size / 1e6:.1f} MB")

    def each_message() -> None:
        with AnyReader([bags[15]]) as reader:
            for connection, _, data in reader.messages():
                reader.deserialize(data, connection.msgtype)

    def each_record() -> None:
        reader = DFReader.DFReader_binary(str(logs["DataFlash at 250 Hz"]))
        while record := reader.recv_msg():
            record.to_dict()

    for peer, iterate, log in (
        ("rosbags", each_message, bags[15]),
        ("pymavlink", each_record, logs["DataFlash at 250 Hz"]),
    ):
        checks.read(log)
        started = time.process_time()
        checks.read(log)
        between = time.process_time()
        iterate()
        ours, theirs = between - started, time.process_time() - between
        print(f"reading {log.name}: {ours:.3f} s; {peer}, message by message, {theirs:.3f} s")


def trust(flights: int = 200) -> None:
    rows = []
    for seed in range(flights):
        plant, excitation, flight = synthetic.random_flight(seed)
        model = identify([flight]).axes["roll"].model
        rows.append((excitation, model.trusted, *synthetic.score(plant, model)))
    print("excitation  flights  trusted  intervals that hold ωn, ζ, K, τ: all flights; trusted ones  worst trusted")
    for kind in (*synthetic.EXCITATIONS, "all"):
        chosen = [row for row in rows if kind in ("all", row[0])]
        trusted = [row for row in chosen if row[1]]
        held = [
            " ".join(f"{share:4.0%}" for share in np.mean([row[2] for row in some], axis=0))
            for some in (chosen, trusted)
            if some
        ]
        worst = f"{max(row[3] for row in trusted):.1%}" if trusted else ""
        print(f"{kind:11} {len(chosen):7} {len(trusted):8}  {';  '.join(held):42}  {worst}")


def damage(folder: Path, public: Path, cuts: int = 100) -> None:
    rng = np.random.default_rng(0)
    for source in sorted(
        path for path in public.rglob("*") if path.suffix in (".ulg", ".bin", ".csv", ".mcap", ".db3")
    ):
        started = time.process_time()
        places = rng.integers(0, source.stat().st_size, cuts)
        errors = [
            error
            for error in checks.cut_short(source, folder, places, checks.PUBLISHED.get(source.name))
            if error is not None
        ]
        worst = f", off by at most {max(errors):.1%}" if errors else ""
        seconds = time.process_time() - started
        print(f"{source.name:26} {cuts} cuts in {seconds:3.0f} s: {len(errors)} with a trusted roll or pitch{worst}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "trust", "damage"])
    parser.add_argument("--public", type=Path, help="the folder of public logs, which the part 'damage' needs")
    arguments = parser.parse_args()
    print(f"{os.cpu_count()} cores")
    with TemporaryDirectory() as folder:
        if "speed" in arguments.parts:
            speed(Path(folder), arguments.public)
        if "trust" in arguments.parts:
            trust()
        if "damage" in arguments.parts and arguments.public:
            damage(Path(folder), arguments.public)


if __name__ == "__main__":
    main()

"""The ROS 2 graph: latency from measurement to command, lockstep speed, and memory over a long flight.

pixi run python benchmarks/ros.py [--minutes 10]
"""

import argparse
import os
import tempfile
from pathlib import Path
from time import monotonic, perf_counter, process_time
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from rclpy.executors import SingleThreadedExecutor

from smc_rl_control import load_model, make_design, msg
from smc_rl_control.control.motion import Motion
from smc_rl_control.ros import messages, topics
from smc_rl_control.ros.graph import Flight, controller_graph
from smc_rl_control.ros.node import GraphNode
from smc_rl_control.ros.process import fly, running

NAMESPACE = f"/benchmark_{os.getpid()}"
ROUNDS, TICKS, PERIOD = 3, 200, 0.02


class Stopwatch(GraphNode):
    """A vehicle in the same process, which times the answer to each measurement."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.latencies: list[float] = []
        self._sent, self._tick = 0.0, 0
        self.wire()

    def wire(self) -> None:
        self.advertise("imu", "target")
        self.subscribe("rate_command", self.on_command)

    def send(self, topic: str, message: Any) -> None:
        self.publish(topic, message)

    def start(self) -> None:
        self._tick += 1
        head = messages.header(round(self._tick * PERIOD * 1e9), "base_link")
        target, imu = msg.Target(header=head), messages.imu(head, Motion(body_rates=np.full(3, 0.01)), None)
        self.host.call_after(PERIOD, self.start)
        self._sent = perf_counter()
        self.send("target", target)
        self.send("imu", imu)

    def on_command(self, _: Any) -> None:
        self.latencies.append(perf_counter() - self._sent)


class OutsideStopwatch(Stopwatch):
    """The same behind the middleware, as any other node is."""

    def wire(self) -> None:
        self._out = {topic: self.create_publisher(topics.TYPES[topic], topic, 10) for topic in ("imu", "target")}
        self.create_subscription(msg.RateCommand, "rate_command", self.on_command, 10)

    def send(self, topic: str, message: Any) -> None:
        self._out[topic].publish(message)


CHAINS: dict[str, tuple[type, dict[str, Any]]] = {
    "as fly runs it": (Stopwatch, {}),
    "vehicle behind the middleware": (OutsideStopwatch, {}),
    "every hop through the middleware": (Stopwatch, {"direct": False}),
    "the same on rclpy's default executor": (Stopwatch, {"direct": False, "executor": SingleThreadedExecutor}),
}


def latency() -> None:
    print(f"Measurement to command through four nodes, 'neural' on three axes at {1 / PERIOD:g} Hz, ms")
    shared = {"peers": "", "match_targets": True, "policy_timeout": 1.0}
    nodes = {name: own | shared for name, own in controller_graph("neural", allow_uncertified=True).items()}
    latencies: dict[str, list[float]] = {name: [] for name in CHAINS}
    cpu = dict.fromkeys(CHAINS, 0.0)
    for _ in range(ROUNDS):
        for name, (kind, options) in CHAINS.items():
            with running(nodes | {"watch": {}}, NAMESPACE, classes={"watch": kind}, **options) as host:
                taken, began = host.nodes["watch"].latencies, process_time()
                while len(taken) < TICKS:
                    host.spin_once()
                cpu[name] += (process_time() - began) / (ROUNDS * TICKS)
                latencies[name] += taken[10:]
    for name, taken in latencies.items():
        median, tail = 1000 * np.percentile(taken, [50, 99])
        print(f"  {name:38} median {median:.3f}  p99 {tail:.3f}  CPU per tick {1000 * cpu[name]:.3f}")


def speed(folder: Path) -> None:
    print("Lockstep flights in one process, × real time")
    for design, scenario in (("neural", "field"), ("anfis", "helix-gusts")):
        flights = (fly(Flight(design, scenario, record=bag), NAMESPACE) for bag in ("", str(folder / design)))
        plain, recorded = (each["ticks"] * PERIOD / each["seconds"] for each in flights)
        print(f"  {design} on {scenario}: {plain:.0f}, and {recorded:.0f} with --record")


def memory(folder: Path, minutes: float) -> None:
    print(f"Three axes at 250 Hz, in real time for {minutes:g} minutes, recorded")
    design, scenario = folder / "fast.yaml", folder / "long.yaml"
    make_design(load_model("paper"), "neural", period=0.004).save(design)
    scenario.write_text(f"duration: {60 * minutes}\nnoise: {{rate: 0.01}}\ntarget: {{angle: [-0.3, 0.3], interval: 2}}")
    flight = Flight(str(design), str(scenario), real_time=True, record=str(folder / "long"))
    with running(flight.nodes(), NAMESPACE) as host:
        resident, due, began = [], monotonic(), process_time()
        while not host.stopping:
            host.spin_once()
            if monotonic() >= due:
                due += 6 * minutes
                resident.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6)
        result = host.nodes["builtin_vehicle"].result
    print("  resident MB at each tenth:", *(f"{size:.1f}" for size in resident))
    print(
        f"  {result['ticks']:,} ticks in {result['seconds']:.1f} s, {result['fallback_ticks']} on the fallback law, "
        f"{100 * (process_time() - began) / result['seconds']:.0f} % of a core"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="length of the long flight")
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory() as scratch:
        latency()
        speed(Path(scratch))
        memory(Path(scratch), minutes)

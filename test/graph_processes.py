"""The graph as separate processes, as the launch files start it, and a node with which to watch and prod it."""

import json
import os
import signal
import subprocess
import sys
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager, suppress

import rclpy
import yaml
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter

from smc_rl_control.ros import topics
from smc_rl_control.ros.graph import host_only

PATIENCE = 120


def new_namespace():
    """Keeps a test's nodes apart from all others on this host."""
    return f"/test_{uuid.uuid4().hex[:8]}"


class Processes:
    """Starts `nodes`, such as `Flight(...).nodes()`, with their logs in `folder`. Leaving ends those that still run."""

    def __init__(self, nodes, folder, namespace=None):
        self.nodes, self.folder, self.namespace = nodes, folder, namespace or new_namespace()
        self.running = {}

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        for name in self.nodes:
            self.start(name)
        return self

    def __exit__(self, *_):
        self.interrupt()

    def start(self, name):
        file = self.folder / f"{name}.yaml"
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": self.nodes[name]}}, default_style=None))
        ros = ["--ros-args", "--params-file", file, "-r", f"__ns:={self.namespace}", "--disable-external-lib-logs"]
        with (self.folder / f"{name}.log").open("a") as log:
            self.running[name] = subprocess.Popen(
                [sys.executable, "-m", "smc_rl_control.ros.process", name, *ros],
                stdout=log,
                stderr=subprocess.STDOUT,
                env=os.environ | host_only() | {"OPENBLAS_NUM_THREADS": "1"},
            )

    def kill(self, name):
        self.running[name].kill()
        self.running[name].wait()

    def interrupt(self):
        """As Ctrl-C does. Returns each node's exit status."""
        for process in self.running.values():
            process.send_signal(signal.SIGINT)
        for name, process in self.running.items():
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            self.kill(name)
        return {name: process.returncode for name, process in self.running.items()}

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def result(self):
        """Waits for the flight's end, and returns the vehicle's figures."""
        (vehicle,) = (name for name in self.nodes if name.endswith("_vehicle"))
        self.running[vehicle].wait(5 * PATIENCE)
        lines = [line for line in self.log(vehicle).splitlines() if line.startswith("{")]
        assert lines, "\n".join(map(self.log, self.nodes))
        return json.loads(lines[-1])


class Probe:
    """An ordinary rclpy node. `seen[topic]` lists the messages of each watched topic."""

    def __init__(self, context, namespace, watched):
        self.node = rclpy.create_node("probe", context=context, namespace=namespace)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.seen, self._publishers = defaultdict(list), {}
        for topic in watched:
            qos = topics.requested(topic, lockstep=True, depth=5000)
            self.node.create_subscription(topics.TYPES[topic], topic, self.seen[topic].append, qos)

    def until(self, condition, meanwhile=lambda: None):
        deadline = time.monotonic() + PATIENCE
        while not (outcome := condition()):
            assert time.monotonic() < deadline, "timed out"
            meanwhile()
            self.executor.spin_once(timeout_sec=0.02)
        return outcome

    def publish(self, topic, message, subscribers=1):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(topics.TYPES[topic], topic, topics.offered(topic))
        self.until(lambda: self._publishers[topic].get_subscription_count() >= subscribers)
        self._publishers[topic].publish(message)

    def call(self, kind, service, request):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(request)
        self.until(future.done)
        return future.result()

    def set_parameter(self, node, name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0]

    def diagnostics(self, node):
        statuses = (status for message in self.seen["diagnostics"] for status in message.status)
        return " | ".join(status.message for status in statuses if status.name.endswith(f"/{node}"))


@contextmanager
def probe(namespace, *watched):
    os.environ.update(host_only())
    context = rclpy.Context()
    context.init(args=["", "--ros-args", "--disable-external-lib-logs"])
    try:
        made = Probe(context, namespace, watched)
        yield made
        made.executor.shutdown()
        made.node.destroy_node()
    finally:
        context.try_shutdown()

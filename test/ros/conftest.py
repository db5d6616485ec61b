from collections import defaultdict
from contextlib import ExitStack

import numpy as np
import pytest
from graph_processes import new_namespace
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

from smc_rl_control import msg
from smc_rl_control.control.motion import Motion
from smc_rl_control.ros import messages
from smc_rl_control.ros.graph import controller_graph
from smc_rl_control.ros.node import GraphNode
from smc_rl_control.ros.process import running

PERIOD = 20_000_000


class Bench(GraphNode):
    """Stands where a vehicle would, and sends whatever a test wants."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.seen = defaultdict(list)
        self.advertise("imu", "odometry", "goal", "engaged", *self.extra_outputs)
        watched = {"rate_command", "control_state", "estimate", "reference", "design", "position_state", "target"}
        for topic in watched - set(self.extra_outputs) | {"policy_request", "diagnostics"}:
            self.subscribe(topic, self.seen[topic].append, needed=False)

    def measure(self, tick, angles=(0, 0, 0), rates=(0, 0, 0), position=(0, 0, 0), target=(0, 0, 0), spoil=None):
        """Returns the command that answers, if one does at once."""
        head, before = messages.header(round(tick * PERIOD), "map"), len(self.seen["rate_command"])
        quaternion = np.roll(Rotation.from_euler("xyz", angles).as_quat(), 1)
        motion = Motion(np.array(position, float), np.zeros(3), quaternion, np.array(rates, float))
        if target is not None and "target" in self.channels:
            self.publish("target", msg.Target(header=head, angle=np.array(target, float)))
        self.publish("odometry", messages.odometry(head, "base_link", motion))
        imu = messages.imu(head, motion, None)
        if spoil:
            spoil(imu)
        self.publish("imu", imu)
        return self.seen["rate_command"][-1] if len(self.seen["rate_command"]) > before else None

    def until(self, condition):
        for _ in range(3000):
            if condition():
                return
            self.host.spin_once(0.02)
        pytest.fail("timed out")

    def diagnostics(self, node):
        statuses = (status for message in self.seen["diagnostics"] for status in message.status)
        return " | ".join(status.message for status in statuses if status.name.endswith(f"/{node}"))


@pytest.fixture
def bench():
    """Starts the controller's nodes in this process. Keywords are a node's parameters, or None to leave it out."""
    with ExitStack() as stack:

        def start(design, position=False, **changes):
            nodes = controller_graph(design, position=position, allow_uncertified=True)
            shared = {"peers": "", "lockstep": True, "match_targets": True}
            nodes = {
                name: own | shared | changes.get(name, {})
                for name, own in nodes.items()
                if changes.get(name, {}) is not None
            }
            outputs = ["target"] * (not position) + ["policy_response"] * ("policy_inference" not in nodes)
            classes = {"bench": type("Bench", (Bench,), {"extra_outputs": outputs})}
            return stack.enter_context(running(nodes | {"bench": {}}, new_namespace(), classes=classes)).nodes["bench"]

        yield start


@pytest.fixture(scope="session")
def read_bag():
    """A bag's messages by topic, decoded from the definitions in the file alone."""

    def read(folder):
        found = defaultdict(list)
        with AnyReader([folder]) as reader:
            for connection, _, data in reader.messages():
                found[connection.topic.rpartition("/")[2]].append(reader.deserialize(data, connection.msgtype))
        return found

    return read

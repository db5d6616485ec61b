"""A client of the bridge's `engage` service."""

from collections.abc import Callable
from time import monotonic

from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.ros.graph import check_namespace
from smc_rl_control.ros.process import running

DISCOVERY_TIME = 10.0
ANSWER_TIME = 5.0


def set_engaged(wanted: bool, namespace: str = "") -> None:
    """Engage or release the board, and return once the bridge reports that it has."""
    with running({}, check_namespace(namespace), simulated=False) as host:
        from rclpy.node import Node
        from std_msgs.msg import Bool
        from std_srvs.srv import SetBool

        from smc_rl_control.ros.topics import offered

        node, heard = Node("engage", context=host.context, namespace=namespace), []
        node.create_subscription(Bool, "engaged", lambda message: heard.append(message.data), offered("engaged"))
        client = node.create_client(SetBool, "engage")
        host.executor.add_node(node)

        def wait(done: Callable[[], object], seconds: float) -> bool:
            deadline = monotonic() + seconds
            while not (done() or host.stopping) and monotonic() < deadline:
                host.spin_once(0.02)
            return bool(done())

        if not wait(lambda: heard and client.service_is_ready(), DISCOVERY_TIME):
            raise InputError(
                f"nothing serves {node.resolve_service_name('engage')}: start hardware.launch.py or "
                "'smc-rl fly --plant microros', with the same namespace and ROS_DOMAIN_ID"
            )
        answer = client.call_async(SetBool.Request(data=wanted))
        if wait(answer.done, ANSWER_TIME) and not answer.result().success:
            raise RefusalError(answer.result().message)
        if not wait(lambda: heard[-1] == wanted, ANSWER_TIME):
            raise RefusalError("the board did not follow; the bridge's log and diagnostics say why")

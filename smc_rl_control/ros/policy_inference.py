"""policy_request → policy_response: a network law, in a node of its own so that the controller outlives it."""

from typing import Any

from smc_rl_control import msg
from smc_rl_control.ros import messages, stages
from smc_rl_control.ros.node import GraphNode


class PolicyInference(GraphNode):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._switch = stages.switcher(self.design.attitude_gains())
        self._sizes = tuple(argument.size for argument in self._switch.arguments[:2])
        self.advertise("policy_response")
        # There are no requests while a classical law flies.
        self.subscribe("policy_request", self._on_request, needed=False)

    def _on_request(self, request: Any) -> None:
        if (len(request.signals), len(request.memory)) != self._sizes:
            self.health.warn("other design", "policy_request comes from a node with another law, and is ignored")
            return
        switching, memory = self._switch(request.signals, request.memory)
        self.publish(
            "policy_response",
            msg.PolicyResponse(
                header=request.header, design=self.digest, switching=switching.copy(), memory=messages.sequence(memory)
            ),
        )

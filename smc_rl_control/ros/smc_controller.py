"""estimate, reference → rate_command and control_state, by way of policy_inference if the law is a network."""

from contextlib import suppress
from typing import Any

import numpy as np
from pydantic import Field
from std_msgs.msg import String

from smc_rl_control import msg
from smc_rl_control.control.estimator import Estimate
from smc_rl_control.control.laws import law_names
from smc_rl_control.control.reference import Reference
from smc_rl_control.control.tree import Array
from smc_rl_control.design import Design
from smc_rl_control.errors import InputError
from smc_rl_control.ros import messages, stages
from smc_rl_control.ros.graph import has_policy
from smc_rl_control.ros.node import GraphNode, Settings
from smc_rl_control.ros.parameters import live
from smc_rl_control.ros.stamps import Follower, Matcher, stamp_of

LOCKSTEP_POLICY_TIMEOUT = 5.0


class ControllerSettings(Settings):
    law: str = live("", description="The switching law: the design's own if empty, or a classical one at its gain c.")
    policy_timeout: float = live(
        0.0, ge=0, le=60, description="How long to wait for the policy, s. 0 is half a period, or 5 s in lockstep."
    )
    certified_only: bool = Field(False, description="Refuse a law for which the design holds no certificate.")


class FlownLaw:
    """A design under one law, ready to run."""

    def __init__(self, design: Design) -> None:
        gains = design.attitude_gains()
        self.design, self.name, self.remote = design, design.law, has_policy(design)
        self.sense, self.switch = stages.sensor(gains), stages.switcher(gains)
        self.memory = np.zeros_like(self.switch.arguments[1])
        self.text = design.to_yaml()


class SmcController(GraphNode):
    schema = ControllerSettings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._laws: dict[str, FlownLaw] = {}
        self._law = self._next_law = self._chosen(self.settings.law)
        self._fallback = self._prepared("boundary")
        if not self.settings.lockstep:
            # Preparing a law takes several periods, which a real vehicle cannot spare in flight.
            for name in law_names():
                with suppress(InputError):
                    self._prepared(name)
        self._actuator = stages.Actuator(self.design.attitude_gains())
        self._follower = Follower(self.design.period)
        self._handover, self._policy_answers = False, True
        self._pending: tuple[Any, Any] | None = None
        matcher = Matcher(2, self._step)
        self.advertise("rate_command", "control_state", "policy_request", "design")
        self.subscribe("estimate", matcher.input(0))
        self.subscribe("reference", matcher.input(1))
        self.subscribe("policy_response", self._on_response, needed=False)

    def start(self) -> None:
        super().start()
        self.publish("design", String(data=self._law.text))

    def reconfigure(self, settings: ControllerSettings) -> None:
        self._next_law = self._chosen(settings.law)

    def _chosen(self, name: str) -> FlownLaw:
        law = self._prepared(name.lower() or self.design.law)
        if self.settings.certified_only:
            law.design.require_certificate(f"fly a real vehicle with the law '{law.name}'")
        return law

    def _prepared(self, name: str) -> FlownLaw:
        if name not in self._laws:
            self._laws[name] = FlownLaw(self.design.with_law(name))
        return self._laws[name]

    def _step(self, estimate: Any, reference: Any) -> None:
        if not (self.same_design("estimate", estimate) and self.same_design("reference", reference)):
            return
        if self._pending:
            self._give_up()
        if self._law is not self._next_law:
            self._law, self._handover = self._next_law, True
            self._law.memory[:] = 0
            self.publish("design", String(data=self._law.text))
        law, periods = self._law, self._follower.advance(estimate.tick)
        if periods == 0:
            self._actuator.start(estimate.quaternion, estimate.body_rates)
            law.memory[:], self._handover = 0, False
        for _ in range(periods - 1):
            self._actuator.hold()
        signals = self._sense(law, estimate, reference)
        if not law.remote:
            switching, law.memory[:] = law.switch(signals, law.memory)
            self._command(law, switching, estimate, reference)
            return
        self._pending = estimate, reference
        self.host.call_after(self._policy_timeout(), self._give_up)
        self.publish(
            "policy_request",
            msg.PolicyRequest(
                header=estimate.header, signals=messages.sequence(signals), memory=messages.sequence(law.memory)
            ),
        )

    def _policy_timeout(self) -> float:
        """A simulation waits long, so that load changes nothing, but only until the policy has failed to answer."""
        patient = self.settings.lockstep and self._policy_answers
        if self.settings.policy_timeout and self._policy_answers:
            return float(self.settings.policy_timeout)
        return LOCKSTEP_POLICY_TIMEOUT if patient else self.design.period / 2

    def _on_response(self, response: Any) -> None:
        if not self.same_design("policy_response", response):
            return
        self._policy_answers = True
        if not self._pending or stamp_of(response) != stamp_of(self._pending[0]):
            return
        law = self._law
        if len(response.memory) == law.memory.size and messages.bounded(*response.switching.tolist(), *response.memory):
            law.memory[:] = response.memory
            self._command(law, response.switching, *self._pending)
        else:
            self._fall_back("the policy's answer is not finite")

    def _give_up(self) -> None:
        self._policy_answers = False
        self._fall_back(f"no answer in time on {self.resolve_topic_name('policy_response')}")

    def _fall_back(self, reason: str) -> None:
        if self._pending:
            estimate, reference = self._pending
            law = self._fallback
            switching, _ = law.switch(self._sense(law, estimate, reference), law.memory)
            self._command(law, switching, estimate, reference)
            self.health.warn("fallback", f"{reason}, so the boundary law stood in")

    def _sense(self, law: FlownLaw, estimate: Any, reference: Any) -> Array:
        return law.sense(
            np.concatenate([getattr(estimate, name) for name in Estimate._fields]),
            np.concatenate([getattr(reference, name) for name in Reference._fields]),
            self._actuator.outputs,
        )[0]

    def _command(self, law: FlownLaw, switching: Array, estimate: Any, reference: Any) -> None:
        self._pending = None
        self.host.cancel(self._give_up)
        _, sigma, equivalent = law.sense.results
        if not messages.bounded(*sigma.tolist(), *estimate.quaternion.tolist(), reference.thrust):
            self.health.warn("not finite", "the estimate or the reference is not finite, so there is no command")
            self._follower = Follower(self.design.period)
            return
        wanted = equivalent + switching + reference.excitation
        commands, body = self._actuator.step(wanted, estimate.quaternion, self._handover)
        self._handover = False
        self.publish("rate_command", msg.RateCommand(header=estimate.header, body_rates=body, thrust=reference.thrust))
        self.publish(
            "control_state",
            msg.ControlState(
                header=estimate.header,
                law=law.name,
                fallback=law is not self._law,
                idle=bool(reference.thrust <= 0),
                sigma=sigma.copy(),
                equivalent=equivalent.copy(),
                switching=switching.copy(),
                command=commands,
            ),
        )

"""estimate, target → reference. The estimate only sets the pace, and the state to start from."""

from typing import Any

from pydantic import Field

from smc_rl_control import msg
from smc_rl_control.control.reference import Reference
from smc_rl_control.ros import messages, stages
from smc_rl_control.ros.node import GraphNode, Settings
from smc_rl_control.ros.parameters import live
from smc_rl_control.ros.stamps import Follower, Matcher


class ReferenceSettings(Settings):
    match_targets: bool = Field(
        True, description="Wait for the target with each measurement's stamp. If false, use the latest target."
    )
    target_timeout: float = live(
        0.5, ge=0.001, le=3600, description="Without match_targets, commands stop when the target is this old, s."
    )


class ReferenceModel(GraphNode):
    schema = ReferenceSettings

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._shaper = stages.Shaper(self.design.attitude_gains())
        self._follower = Follower(self.design.period)
        self._matcher = Matcher(2, self._step)
        self._put_estimate, self._put_target = self._matcher.input(0), self._matcher.input(1)
        self._target: Any = None
        self._target_age = self._unmatched = 0
        self._estimated = False
        self.advertise("reference")
        self.subscribe("estimate", self._on_estimate)
        self.subscribe("target", self._on_target)

    def _on_target(self, target: Any) -> None:
        if fault := messages.target_fault(target):
            self.health.warn("bad target", f"a target was ignored: {fault}")
            return
        self._target, self._target_age = target, 0
        if self.settings.match_targets:
            self._unmatched += 1
            if self._unmatched > 10 and self._estimated:
                self.health.warn("unmatched", "no target has a measurement's stamp; set match_targets to false")
            self._estimated = False
            self._put_target(target)

    def _on_estimate(self, estimate: Any) -> None:
        if not self.same_design("estimate", estimate):
            return
        if self.settings.match_targets:
            self._estimated = True
            self._put_estimate(estimate)
        elif self._target is not None:
            if self._target_age * self.design.period <= self.settings.target_timeout:
                self._step(estimate, self._target)
            else:
                self.health.warn("stale target", "the target is older than target_timeout, so there is no command")
            self._target_age += 1

    def _step(self, estimate: Any, target: Any) -> None:
        self._unmatched = 0
        periods = self._follower.advance(estimate.tick)
        if periods == 0:
            self._shaper.start(estimate.quaternion, estimate.body_rates)
        for _ in range(periods - 1):
            self._shaper.step(target.angle)
        references = stages.fields(Reference, self._shaper.step(target.angle))
        self.publish(
            "reference",
            msg.Reference(
                header=estimate.header,
                design=self.digest,
                thrust=target.thrust,
                excitation=target.excitation,
                **references,
            ),
        )

"""imu → estimate. This node decides which measurements are ticks, and when the controller starts afresh."""

from typing import Any

import numpy as np

from smc_rl_control import msg
from smc_rl_control.control.estimator import Estimate
from smc_rl_control.control.tree import Array
from smc_rl_control.ros import messages, stages
from smc_rl_control.ros.node import GraphNode
from smc_rl_control.ros.stamps import Cadence, gap_ticks, stamp_of


class KalmanEstimator(GraphNode):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._filter = stages.Estimator(self.design.attitude_gains())
        self._cadence = Cadence(self.design.period, self.health.warn)
        self._longest = gap_ticks(self.design.period)
        self._commands: Array = np.zeros(3)
        self._tick = self._unanswered = self._stamp = 0
        self._engaged, self._idle = True, False
        self._held: tuple[Any, int] | None = None
        self.advertise("estimate")
        self.subscribe("imu", self._on_imu)
        self.subscribe("control_state", self._on_control_state)
        self.subscribe("engaged", self._on_engaged, needed=False)

    def _on_engaged(self, message: Any) -> None:
        self._engaged = message.data

    def _on_imu(self, imu: Any) -> None:
        if fault := messages.imu_fault(imu):
            self.health.warn("bad imu", f"an imu message was ignored: {fault}")
            return
        periods = self._cadence.advance(stamp_of(imu))
        if periods is None:
            return
        self._release()
        # The last command may still be on its way here, although the vehicle has it. Wait one tick at most.
        if self._unanswered == 1 and periods:
            self._held = imu, periods
        else:
            self._estimate(imu, periods)

    def _on_control_state(self, state: Any) -> None:
        if not messages.bounded(*state.command):
            return
        self._commands, self._idle = state.command, state.idle
        # A late answer shows that the controller lives, but the next one is not worth waiting for.
        self._unanswered = 0 if stamp_of(state) == self._stamp else 2
        if not self._unanswered:
            self._release()

    def _release(self) -> None:
        held, self._held = self._held, None
        if held:
            self._estimate(*held)

    def _estimate(self, imu: Any, periods: int) -> None:
        quaternion, rates = messages.quaternion(imu.orientation), messages.vector(imu.angular_velocity)
        if periods == 0 or self._idle or not self._engaged or self._unanswered > self._longest:
            self._commands, self._tick = self._filter.start(quaternion, rates), 0
        else:
            self._tick += periods
            for _ in range(periods - 1):
                self._filter.step(quaternion, rates, self._commands, measured=False)
        estimates = stages.fields(Estimate, self._filter.step(quaternion, rates, self._commands))
        self._stamp = stamp_of(imu)
        self._unanswered += 1
        self.publish(
            "estimate",
            msg.Estimate(
                header=imu.header,
                design=self.digest,
                tick=self._tick,
                quaternion=quaternion,
                body_rates=rates,
                **estimates,
            ),
        )

"""The vehicle node of a real board: board/state → imu and odometry, and rate_command or target → board/command."""

from time import monotonic
from typing import Any, Literal

import numpy as np
from pydantic import Field
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from std_msgs.msg import String
from std_srvs.srv import SetBool

from smc_rl_control import msg
from smc_rl_control.control.estimator import Estimate
from smc_rl_control.control.frames import euler_angles
from smc_rl_control.control.motion import Motion
from smc_rl_control.control.reference import Reference
from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError
from smc_rl_control.export.sources import design_id
from smc_rl_control.logs.conventions import from_frd, wrapped
from smc_rl_control.ros import messages
from smc_rl_control.ros.microros.clock import BoardClock
from smc_rl_control.ros.microros.engagement import Engagement
from smc_rl_control.ros.microros.frames import measured_motion
from smc_rl_control.ros.stamps import Matcher, stamp_of
from smc_rl_control.ros.vehicle import Vehicle, VehicleSettings

STATE = "board/state"
MIN_PERIOD = 0.008
"""A shorter one would fill more than half of a link of 921,600 baud, s."""
REMEMBERED = 50
"""States that a command may answer. One that is older by more ticks than this comes from a restarted board."""
CDR_HEADER = 4
TRACED = ("estimate", "reference", "control_state", "rate_command")


class BridgeSettings(VehicleSettings):
    mode: Literal["offboard", "onboard"] = Field(
        "offboard", description="Where the attitude controller runs: offboard, in our nodes, or onboard."
    )
    allow_uncertified: bool = Field(False, description="Fly a design that has no valid certificate.")
    board_timeout: float = Field(0.5, ge=0.05, le=3600, description="The link counts as lost after this silence, s.")


class Bridge(Vehicle):
    schema = BridgeSettings
    plant_name = "microros"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        design = self.design
        if not self.settings.allow_uncertified:
            design.require_certificate("fly a real vehicle")
        if design.period < MIN_PERIOD:
            raise InputError(f"a period of {design.period:g} s overloads the serial link; use {MIN_PERIOD:g} s or more")
        self._onboard, self._identity = self.settings.mode == "onboard", design_id(design)
        self._board_clock, self._engagement = BoardClock(design.period), Engagement(design.period)
        self._state: Any = None
        self._obstacle = ""
        self._unanswered: dict[int, Any] = {}
        self._heading, self._excitation = 0.0, np.zeros(3)
        self._traces = Matcher(2, self._publish_trace)

        self._commands = self.create_publisher(msg.BoardCommand, "board/command", qos_profile_sensor_data)
        # Raw, since another version of the protocol may not deserialise.
        self.create_subscription(msg.BoardState, STATE, self._on_bytes, qos_profile_sensor_data, raw=True)
        self.health.heard[STATE] = monotonic()
        self.create_service(SetBool, "engage", self._on_engage)
        self.subscribe("target", self._on_target, needed=self._onboard)
        if self._onboard:
            self.advertise("design", *TRACED)
            self._expect_no_trace()
            self.create_subscription(msg.BoardTrace, "board/trace", self._on_trace, qos_profile_sensor_data)

    def type_of(self, topic: str) -> Any:
        return msg.BoardState if topic == STATE else super().type_of(topic)

    def requested_qos(self, topic: str) -> Any:
        return qos_profile_sensor_data if topic == STATE else super().requested_qos(topic)

    def start(self) -> None:
        super().start()
        self.set_engaged(False)
        if self._onboard:
            self.publish("design", String(data=self.design.to_yaml()))
        self.get_logger().info("The pilot flies until you run 'smc-rl engage' or call the service 'engage'.")

    def close(self) -> None:
        if self._state is not None:
            self._engagement.release()
            self._send(self._state)
        super().close()

    def apply(self, command: Any) -> None:
        if not self._onboard:
            self._answer(command, from_frd(command.body_rates))

    def _on_target(self, target: Any) -> None:
        if fault := messages.target_fault(target):
            self.health.warn("bad target", f"a target was ignored: {fault}")
            return
        self._excitation = target.excitation
        if self._onboard:
            self._answer(target, wrapped(target.angle))  # Wrapped while still in double precision.

    def _target(self, head: Any, stimuli: Array, measured: Motion) -> Any:
        """A scenario's yaw counts from the heading at which the pilot handed over."""
        if not self.engaged:
            self._heading = float(euler_angles(measured.quaternion)[2])
        target = super()._target(head, stimuli, measured)
        target.angle = target.angle + np.array([0.0, 0.0, self._heading])
        return target

    def _on_engage(self, request: Any, response: Any) -> Any:
        if not request.data:
            self._engagement.release()
            refusal = None
        elif self._state is None:
            refusal = self._obstacle or self.health.explain(STATE)
        else:
            refusal = self._engagement.request(self._state)
        response.success, response.message = refusal is None, refusal or ""
        return response

    def _on_bytes(self, data: bytes) -> None:
        self.health.heard[STATE] = monotonic()
        self.host.call_after(self.settings.board_timeout, self._on_silence)
        if data[CDR_HEADER] != msg.BoardState.PROTOCOL:
            self._drop_board(
                "protocol",
                f"the board speaks protocol {data[CDR_HEADER]}, not {msg.BoardState.PROTOCOL}: rebuild its firmware",
            )
            return
        state = deserialize_message(data, msg.BoardState)
        if state.design != self._identity:
            self._drop_board(
                "other design",
                f"the board holds the design {state.design:016x}, not {self._identity:016x}: export it and flash again",
            )
        elif self._state is not None and 0 <= self._state.tick - state.tick < REMEMBERED:
            self.health.warn("out of order", "a repeated or overtaken state of the board was ignored")
        else:
            self._on_state(state)

    def _on_silence(self) -> None:
        self._drop_board("link lost", "the board is silent; if it was engaged, it has fallen back by itself")

    def _drop_board(self, kind: str, text: str) -> None:
        self._state, self._obstacle = None, text
        self._engagement.release()
        self._unanswered.clear()
        self.health.warn(kind, text)
        if self.engaged:
            self.set_engaged(False)

    def _on_state(self, state: Any) -> None:
        self._state, engagement = state, self._engagement
        if ended := engagement.follow(state):
            self.health.warn(f"fallback: {ended[0]}", f"the board leaves the vehicle to the pilot, as {ended[1]}")
        if engagement.engaged != self.engaged:
            self.set_engaged(engagement.engaged)
        if engagement.action == msg.BoardCommand.RELEASE:
            self._send(state)  # Also shows the board that the link is up.
        if not self._onboard and state.round_trip > 0.5e6 * self.design.period:
            self.health.warn("round trip", f"commands reach the board {state.round_trip / 1000:g} ms after it measures")

        stamp = self._board_clock.stamp(state.time, self.get_clock().now().nanoseconds, engaged=self.engaged)
        motion = measured_motion(state)
        if not messages.bounded(*motion.quaternion, *motion.body_rates):
            self.health.warn("no attitude", "the board has no attitude or no rates")
            return
        self._unanswered[stamp] = state
        if len(self._unanswered) > REMEMBERED:
            del self._unanswered[next(iter(self._unanswered))]
        self.report(stamp, motion, located=messages.bounded(*motion.position, *motion.velocity))
        if self._onboard and self.engaged:
            self._traces.put(0, state.tick, (stamp, state, motion))
        elif self._onboard:
            self._expect_no_trace()

    def _expect_no_trace(self) -> None:
        for topic in TRACED:
            self.health.heard.pop(topic, None)

    def _answer(self, message: Any, setpoint: Array) -> None:
        """The board hears from us only when a node has answered, so a dead node is silence there too."""
        state = self._unanswered.pop(stamp_of(message), None)
        if state is None:
            self.health.warn("unmatched", "a command was ignored, as its stamp is not that of a recent measurement")
        elif self._engagement.action != msg.BoardCommand.RELEASE:
            self._send(
                state,
                setpoint=setpoint.astype(np.float32),
                excitation=self._excitation.astype(np.float32),
                thrust=message.thrust,
            )

    def _send(self, state: Any, **wanted: Any) -> None:
        self._commands.publish(
            msg.BoardCommand(
                protocol=msg.BoardState.PROTOCOL,
                action=self._engagement.action,
                onboard=self._onboard,
                # An attitude scenario knows no height to hold.
                pilot_thrust=self.settings.scripted,
                session=state.session,
                design=self._identity,
                tick=state.tick,
                **wanted,
            )
        )

    def _on_trace(self, trace: Any) -> None:
        self._traces.put(1, trace.tick, trace)

    def _publish_trace(self, measured: tuple[int, Any, Motion], trace: Any) -> None:
        """The topics of the nodes that the board stands in for, so that bags and figures are the same in both modes."""
        stamp, state, motion = measured
        head = messages.header(stamp, self._body)

        def fields(names: tuple[str, ...], prefix: str = "") -> dict[str, Any]:
            return {"header": head} | {name: getattr(trace, prefix + name).astype(float) for name in names}

        estimate = msg.Estimate(
            design=self.digest,
            tick=self.tick,
            quaternion=motion.quaternion,
            body_rates=motion.body_rates,
            **fields(Estimate._fields, "estimate_"),
        )
        reference = msg.Reference(
            design=self.digest,
            thrust=state.thrust,
            excitation=self._excitation,
            **fields(Reference._fields, "reference_"),
        )
        control = msg.ControlState(law=self.design.law, **fields(("sigma", "equivalent", "switching", "command")))
        command = msg.RateCommand(header=head, body_rates=from_frd(state.rate_setpoint), thrust=state.thrust)
        for topic, message in zip(TRACED, (estimate, reference, control, command), strict=True):
            self.publish(topic, message)

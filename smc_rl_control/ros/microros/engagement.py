"""The user's permission to fly. It is given once, for one session of the board, and nothing renews it."""

from typing import Any

from smc_rl_control.msg import BoardCommand, BoardState

REQUEST_TIME = 0.5
"""A request lapses if the board has not engaged this long after it, on the board's clock, s."""

CAUSES = {
    BoardState.CAUSE_RELEASED: ("released", "the host released it"),
    BoardState.CAUSE_PILOT: ("pilot", "the pilot turned the switch off or closed the throttle"),
    BoardState.CAUSE_STALE: ("stale", "commands were late: the link is lost, or a node is dead or slow"),
    BoardState.CAUSE_NOT_FINITE: ("not finite", "a command was not finite"),
    BoardState.CAUSE_TILT: ("tilt", "the vehicle tilted too far"),
    BoardState.CAUSE_OSCILLATION: ("oscillation", "a body rate kept oscillating"),
    BoardState.CAUSE_SENSOR: ("sensor", "its attitude or rates were no measurement"),
    BoardState.CAUSE_CLOCK: ("clock", "its clock jumped or stopped, or its control task was held up"),
    BoardState.CAUSE_CONTROLLER: ("controller", "the onboard law's result was not finite"),
}
RESET = "reset", "it has restarted"
LAPSED = "lapsed", "it did not engage: a node is silent, the vehicle is tilted, or the pilot's throttle is closed"


class Engagement:
    def __init__(self, period: float) -> None:
        self.action: int = BoardCommand.RELEASE
        self._window = round(REQUEST_TIME / period)
        self._session = self._tick = 0

    @property
    def engaged(self) -> bool:
        return bool(self.action == BoardCommand.FOLLOW)

    def request(self, state: Any) -> str | None:
        """Ask to engage the board in this state, or say why it cannot be."""
        if self.engaged:
            return None
        if state.cause == BoardState.CAUSE_SELF_TEST:
            return "the board failed its self-test; check its compiler's options"
        if not state.consent:
            return "the pilot's switch is off, or the vehicle is not armed"
        if state.status != BoardState.STANDBY:
            return "the board has not yet given the vehicle back to the pilot"
        self.action, self._session, self._tick = BoardCommand.ENGAGE, state.session, state.tick
        return None

    def release(self) -> None:
        self.action = BoardCommand.RELEASE

    def follow(self, state: Any) -> tuple[str, str] | None:
        """Take the board's word. If the engagement or the request ends here, returns a short and a long reason."""
        if self.action == BoardCommand.RELEASE:
            return None
        same = state.session == self._session
        if same and state.status == BoardState.ENGAGED:
            self.action = BoardCommand.FOLLOW
            return None
        if same and not self.engaged and 0 <= state.tick - self._tick <= self._window:
            return None
        lapsed = same and not self.engaged
        self.release()
        return LAPSED if lapsed else CAUSES.get(state.cause, RESET)

"""Turns a goal, which may jump, into a smooth setpoint.

A point runs straight to the goal at the largest speed, and three equal lags follow it. So the setpoint never
overshoots, and has a velocity, an acceleration and a jerk to feed forward.
"""

from typing import NamedTuple

import casadi as ca
import numpy as np

from smc_rl_control.control.elementary import clip, wrap
from smc_rl_control.control.motion import shorten
from smc_rl_control.control.position import PositionGains, Setpoint
from smc_rl_control.control.tree import Value

MAX_BANDWIDTH = 2.5
"""Of the lags, rad/s."""
YAW_RATE = 1.0


class Goal(NamedTuple):
    position: Value = np.zeros(3)
    yaw: Value = 0.0


class GoalState(NamedTuple):
    points: Value = np.zeros((3, 4))
    """The running point, then each lag."""
    yaw: Value = 0.0


def start(position: Value, velocity: Value, yaw: Value, gains: PositionGains) -> GoalState:
    """The state that continues a motion."""
    spacing = velocity / _bandwidth(gains)
    return GoalState(ca.horzcat(*(position + ahead * spacing for ahead in (3, 2, 1, 0))), yaw)


def step(state: GoalState, goal: Goal, gains: PositionGains) -> tuple[GoalState, Setpoint]:
    points, bandwidth = state.points, _bandwidth(gains)
    rates = [bandwidth**order * ca.diff(points, order, 1)[:, -1] * (-1) ** order for order in (1, 2, 3)]
    running = shorten(goal.position - points[:, 0], gains.max_speed * gains.period)
    moved = points + ca.horzcat(running, -bandwidth * gains.period * ca.diff(points, 1, 1))
    yaw = wrap(state.yaw + clip(wrap(goal.yaw - state.yaw), YAW_RATE * gains.period))
    return GoalState(moved, yaw), Setpoint(points[:, 3], rates[0], rates[1], rates[2], state.yaw)


def _bandwidth(gains: PositionGains) -> Value:
    """Low enough that a reversal at full speed, which peaks at 0.54 × speed × bandwidth, takes half the tilt."""
    return ca.fmin(MAX_BANDWIDTH, 9 * gains.max_slant / gains.max_speed)

"""The board's frames, forward-right-down in north-east-down, as those of REP 103."""

from typing import Any

import numpy as np

from smc_rl_control.control.motion import Motion
from smc_rl_control.logs.conventions import from_frd, from_ned


def measured_motion(state: Any) -> Motion:
    """Of a `BoardState`. What the board does not know is NaN."""
    w, x, y, z = state.quaternion.tolist()
    attitude = np.array([w + z, x + y, x - y, w - z])
    length = np.linalg.norm(attitude)
    position, velocity = from_ned(np.array([state.position, state.velocity], float))
    return Motion(position, velocity, attitude / (length if 1 < length < 2 else np.nan), from_frd(state.body_rates))

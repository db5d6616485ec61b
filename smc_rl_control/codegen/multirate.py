"""A batch with a fast inner step, such as physics under a slower controller."""

from pathlib import Path

import casadi as ca
import numpy as np
from numpy.typing import ArrayLike

from smc_rl_control.codegen.batch import LANES, Batch
from smc_rl_control.control.tree import Array


class MultirateBatch(Batch):
    """Each tick runs `step` as a `Batch` does, then `move(head, fast_inputs, shared) → head` a number of times.

    The head is the leading part of the state. Unrolling the moves into one graph would take far longer to compile.
    """

    def __init__(self, step: ca.Function, move: ca.Function, lanes: int = LANES) -> None:
        self.move = move
        super().__init__(step, lanes)

    def run_nested(
        self, state: ArrayLike, inputs: Array, fast_inputs: Array, shared: ArrayLike, *, record: bool = False
    ) -> tuple[Array, Array]:
        """As `run`, with no constants. `fast_inputs` is [episode, tick, move, item]."""
        (episodes, ticks, _), moves = inputs.shape, fast_inputs.shape[2]
        last, inputs, _, shared = self._arguments(state, inputs, (), shared)
        fast = np.ascontiguousarray(
            np.broadcast_to(fast_inputs, (episodes, ticks, moves, self.move.numel_in(1))), float
        )
        if not self._library:
            both = np.concatenate([inputs, fast.reshape(episodes, ticks, -1)], axis=-1)
            return Batch(self._unrolled(moves)).run(last, both, (), shared, record=record)
        outputs = np.empty((episodes, ticks if record else 0, self.step.numel_out(1)))
        count = np.array([moves], float)
        self._call("run_nested", episodes, ticks, count, last, inputs, fast, shared, outputs if record else None)
        return last, outputs

    def _unrolled(self, moves: int) -> ca.Function:
        state, inputs, constants, shared = self.step.sx_in()
        fast = ca.SX.sym("fast", self.move.numel_in(1), moves)
        stepped, outputs = self.step(state, inputs, constants, shared)
        head, tail = ca.vertsplit(stepped, [0, self.move.numel_in(0), state.numel()])
        for column in ca.horzsplit(fast):
            head = self.move(head, column, shared)
        arguments = [state, ca.vertcat(inputs, ca.vec(fast)), constants, shared]
        return ca.Function("unrolled", arguments, [ca.vertcat(head, tail), outputs])

    def _source(self, trained: int = 0, **others: ca.Function) -> str:
        sizes = f"#define HEAD {self.move.numel_in(0)}\n#define FAST_INPUTS {self.move.numel_in(1)}\n"
        return super()._source(move=self.move) + sizes + Path(__file__).with_suffix(".c").read_text()

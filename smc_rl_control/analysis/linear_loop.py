"""The sampled loop that flies, less its network and its limits, as matrices taken from the same graph."""

from functools import cache
from typing import NamedTuple

import casadi as ca
import numpy as np
from numpy.typing import NDArray

from smc_rl_control.control.axis import AxisGains
from smc_rl_control.control.laws import Law, Signals
from smc_rl_control.control.model import sample, taps_for
from smc_rl_control.control.tree import Array, Value, pack, stack, unpack
from smc_rl_control.sim.attitude_scenario import Stimulus, pack_plants
from smc_rl_control.sim.fitted import close_loop, loop_at_rest, plant_template

_ARITHMETIC = {
    *(ca.OP_CONST, ca.OP_INPUT, ca.OP_OUTPUT),
    *(ca.OP_ADD, ca.OP_SUB, ca.OP_NEG, ca.OP_TWICE, ca.OP_MUL, ca.OP_DIV),
}


class Systems(NamedTuple):
    """Stacks of x⁺ = Ax + Bv, y = Cx + Dv. v is a `Stimulus`; y is the error, the command, then Rφ."""

    a: Array
    b: Array
    c: Array
    d: Array


def is_linear(law: Law, period: float) -> bool:
    """Whether u_sw is exactly linear in the signals and the memory that it reads, while no command is limited."""
    free, memory = ca.SX.sym("signals", pack(Signals()).size), ca.SX.sym("memory", law.memory_size)
    signals = unpack(Signals(), free)._replace(excess=0.0, period=period)
    output, remembered = map(stack, _as_constants(law).switch(signals, memory))
    read = ca.vertcat(output)
    for _ in range(law.memory_size):
        read = ca.vertcat(output, *(remembered[i] for i in range(law.memory_size) if ca.depends_on(read, memory[i])))
    variables = ca.vertcat(free, memory)
    graph = ca.Function("law", [variables], [read])
    # A constant derivative is not enough: sign() has one too.
    return (
        all(graph.instruction_id(index) in _ARITHMETIC for index in range(graph.n_instructions()))
        and not ca.depends_on(ca.jacobian(read, variables), variables)
        and not graph(0).full().any()
    )


class LinearLoop:
    """The loop of a linear law, around any plants. Rows R of the reference's motion φ are extra outputs."""

    def __init__(self, gains: AxisGains, rows: Array) -> None:
        self._gains, self._rows = gains, rows
        self._jacobian = cache(self._differentiate)

    def around(self, plants: Array) -> Systems:
        """`plants` has a row of natural frequency, damping, gain and delay for each."""
        period = self._gains.period
        taps = max(2, taps_for(plants[:, 3].max(), period))
        packed = pack_plants(sample(plants[:, 0], plants[:, 1], plants[:, 2], plants[:, 3], period, taps))
        offset, slopes = self._jacobian(taps)
        whole = offset + np.tensordot(packed, slopes, 1)
        size = whole.shape[2] - len(Stimulus._fields)
        kept = _coupled_states(np.abs(whole).max(axis=0) > 0, size)
        top, bottom = whole[:, kept], whole[:, size:]
        return Systems(top[..., kept], top[..., size:], bottom[..., kept], bottom[..., size:])

    def _differentiate(self, taps: int) -> tuple[Array, Array]:
        """[[A, B], [C, D]] is affine in the plant's matrices: its value at zero, and its slope in each entry."""
        templates = loop_at_rest(self._gains, taps), Stimulus(), plant_template(taps)
        state, stimulus, plant = vectors = [ca.SX.sym("v", pack(template).size) for template in templates]
        arguments: Value = [*map(unpack, templates, vectors), _as_constants(self._gains)]
        following, seen = close_loop(*arguments)
        reference = seen.controller.reference
        motion = ca.vertcat(reference.acceleration, reference.rate, reference.lead)
        results = stack((following, seen.error, seen.controller.command, *(ca.dot(row, motion) for row in self._rows)))
        variables = ca.vertcat(state, stimulus)
        matrix = ca.Function("matrix", [variables, plant], [ca.jacobian(results, variables)])
        offset = matrix(0, 0).full()
        return offset, np.array([matrix(0, unit).full() - offset for unit in np.eye(plant.numel())])


def _as_constants(tree: Value) -> Value:
    """Numbers as constants of a graph, so that a zero weight removes what it multiplies."""
    return unpack(tree, ca.SX(ca.DM(pack(tree))))


def _coupled_states(links: NDArray[np.bool_], size: int) -> NDArray[np.intp]:
    """States that an input can move and an output can see. The rest are running totals and unused memory."""
    moved, seen = links[:size, size:].any(axis=1), links[size:, :size].any(axis=0)
    for _ in range(size):
        moved, seen = moved | (links[:size, :size] @ moved), seen | (seen @ links[:size, :size])
    return np.flatnonzero(moved & seen)

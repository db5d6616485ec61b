"""A block's CasADi graph as one C function in single precision.

CasADi's own printer leaves double constants and calls in `float` code, which a Cortex-M4 would emulate in software.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import casadi as ca
import numpy as np
from pydantic import BaseModel

from smc_rl_control.control.tree import pack, trace
from smc_rl_control.errors import InputError

_INFIX = {"ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/", "LT": "<", "LE": "<=", "EQ": "==", "NE": "!="}
_UNARY = "sqrt exp expm1 log log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf floor ceil fabs"
_BINARY = "pow atan2 hypot fmod remainder copysign"
_FORMS = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _INFIX.items()},
    **{name.upper(): f"{name}f({{0}})" for name in _UNARY.split()},
    **{name.upper(): f"{name}f({{0}}, {{1}})" for name in _BINARY.split()},
    "ASSIGN": "{0}",
    "NEG": "-{0}",
    "SQ": "{0} * {0}",
    "TWICE": "{0} + {0}",
    "INV": "1.0f / {0}",
    "CONSTPOW": "powf({0}, {1})",
    "NOT": "{0} == 0.0f",
    "AND": "{0} != 0.0f && {1} != 0.0f",
    "OR": "{0} != 0.0f || {1} != 0.0f",
    "IF_ELSE_ZERO": "{0} != 0.0f ? {1} : 0.0f",
    "SIGN": "{0} < 0.0f ? -1.0f : {0} > 0.0f ? 1.0f : {0}",
    # As fminf and fmaxf, which are slow library calls on a Cortex-M4.
    "FMIN": "{0} < {1} || isnan({1}) ? {0} : {1}",
    "FMAX": "{0} > {1} || isnan({1}) ? {0} : {1}",
}
_OPERATIONS = {getattr(ca, name): name.removeprefix("OP_") for name in dir(ca) if name.startswith("OP_")}
_FLOAT_MAX = float(np.finfo(np.float32).max)


class Port(NamedTuple):
    """A pointer argument of a C function: a flat array, or a struct whose members are named as the tree's fields."""

    tree: Any
    struct: str | None = None

    def declaration(self, name: str) -> str:
        return f"{self.struct or 'float'} *restrict {name}"

    def items(self, name: str) -> list[str]:
        """The C expression of each number, in layout order."""
        if self.struct is None:
            return [f"{name}[{index}]" for index in range(pack(self.tree).size)]
        return [
            f"{name}->{path}[{index}]" if np.ndim(leaf) else f"{name}->{path}"
            for path, leaf in named_leaves(self.tree)
            for index in range(np.size(leaf))
        ]


def named_leaves(tree: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The numbers and arrays of a tree in layout order, each with its path as C spells it."""
    if isinstance(tree, BaseModel) or hasattr(tree, "_asdict"):
        for name, branch in tree if isinstance(tree, BaseModel) else tree._asdict().items():
            yield from named_leaves(branch, f"{path}.{name}" if path else name)
    elif isinstance(tree, tuple):
        for index, branch in enumerate(tree):
            yield from named_leaves(branch, f"{path}[{index}]")
    else:
        yield path, tree


def literal(value: float) -> str:
    """The shortest C constant for the nearest float."""
    if math.isnan(value):
        return "NAN"
    if abs(value) > _FLOAT_MAX:
        return "INFINITY" if value > 0 else "-INFINITY"
    return f"{np.float32(value)!s}f"


def c_function(
    name: str, block: Callable[..., tuple[Any, ...]], inputs: Mapping[str, Port], outputs: Mapping[str, Port]
) -> str:
    """`static void name(inputs…, outputs…)`: one line for each operation of the graph."""
    graph = trace(block, *(port.tree for port in inputs.values()))
    read, written = ([port.items(key) for key, port in ports.items()] for ports in (inputs, outputs))
    assert [len(items) for items in written] == [graph.numel_out(index) for index in range(graph.n_out())]

    lines = [f"(void){key};" for key in inputs]
    values: dict[int, str] = {}
    for index in range(graph.n_instructions()):
        operation = _OPERATIONS[graph.instruction_id(index)]
        sources, results = graph.instruction_input(index), graph.instruction_output(index)
        if operation == "OUTPUT":
            lines.append(f"{written[results[0]][results[1]]} = {values[sources[0]]};")
            continue
        if operation == "INPUT":
            expression = read[sources[0]][sources[1]]
        elif operation == "CONST":
            expression = literal(graph.instruction_constant(index))
        elif operation in _FORMS:
            expression = _FORMS[operation].format(*(values[source] for source in sources))
        else:
            raise InputError(f"the design uses CasADi's operation '{operation.lower()}', which C99 does not have")
        values[results[0]] = f"v{index}"
        lines.append(f"const float v{index} = {expression};")

    arguments = [f"const {port.declaration(key)}" for key, port in inputs.items()]
    arguments += [port.declaration(key) for key, port in outputs.items()]
    body = "".join(f"  {line}\n" for line in lines)
    return f"static void {name}({', '.join(arguments)}) {{\n{body}}}\n"

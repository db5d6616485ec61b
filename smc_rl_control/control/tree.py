"""Named structures of numbers, laid out as the flat vectors that CasADi functions take.

A tree is a number, an array, a tuple or named tuple of trees, or a pydantic model of trees. The same structure
holds numbers outside a graph and symbols inside it. Matrices are laid out by column, as in CasADi.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar

import casadi as ca
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Array: TypeAlias = NDArray[np.floating[Any]]
Value: TypeAlias = Any
"""A number or an array outside a graph; a CasADi symbol of the same shape inside one."""

Tree = TypeVar("Tree")


def leaves(tree: Any) -> Iterator[Value]:
    """The numbers and arrays of a tree, in layout order."""
    if isinstance(tree, BaseModel | tuple):
        for branch in tree if isinstance(tree, tuple) else dict(tree).values():
            yield from leaves(branch)
    else:
        yield tree


def pack(tree: Any) -> Array:
    """The numbers of a tree as one vector."""
    return np.concatenate([np.zeros(0), *(np.ravel(leaf, order="F") for leaf in leaves(tree))])


def unpack(template: Tree, vector: Value) -> Tree:
    """A tree shaped like `template`, filled from symbols or from the last axis of an array."""
    start = 0

    def fill(tree: Any) -> Any:
        nonlocal start
        if isinstance(tree, BaseModel):
            return tree.model_construct(**{name: fill(branch) for name, branch in tree})
        if isinstance(tree, tuple):
            return getattr(tree, "_make", tuple)([fill(branch) for branch in tree])
        shape, first = np.shape(tree), start
        start += np.size(tree)
        if isinstance(vector, ca.SX):
            return ca.reshape(vector[first:start, 0], *(*shape, 1, 1)[:2])
        return vector[..., first:start].reshape(vector.shape[:-1] + shape, order="F")[()]

    filled: Tree = fill(template)
    return filled


def stack(tree: Any) -> ca.SX:
    """The symbols of a tree as one dense column."""
    return ca.densify(ca.vertcat(ca.SX(0, 1), *(ca.vec(ca.SX(leaf)) for leaf in leaves(tree))))


def trace(block: Callable[..., tuple[Any, ...]], *templates: Any) -> ca.Function:
    """The graph of a pure function, with one vector for each argument and for each item of the result."""
    vectors = [ca.SX.sym(f"in{index}", pack(template).size) for index, template in enumerate(templates)]
    results = block(*map(unpack, templates, vectors))
    return ca.Function("block", vectors, [stack(result) for result in results], {"cse": True})

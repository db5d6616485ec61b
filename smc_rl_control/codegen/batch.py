"""A graph run over time for many episodes at once, as vectorised C."""

import ctypes
from pathlib import Path

import casadi as ca
import numpy as np
from numpy.typing import ArrayLike

from smc_rl_control.codegen.compiler import build, find_compiler
from smc_rl_control.control.tree import Array
from smc_rl_control.errors import InputError

LANES = 8


class Batch:
    """Runs `step(state, inputs, constants, shared) → (state, outputs)`.

    Inputs change each tick, constants each episode, and the shared parameters not at all. Calls release the GIL and
    may be made from several threads. Without a C compiler, the same graph runs on CasADi's interpreter.
    """

    def __init__(self, step: ca.Function, lanes: int = LANES) -> None:
        self.step = step
        self._lanes = lanes
        compiler = find_compiler()
        self._library = build(self._source(), compiler) if compiler else None

    def run(
        self, state: ArrayLike, inputs: Array, constants: ArrayLike, shared: ArrayLike, *, record: bool = False
    ) -> tuple[Array, Array]:
        """The last states [episode, item] and, if recorded, the outputs [episode, tick, item].

        `inputs` is [episode, tick, item]. The first state and the constants are [episode, item], or one row for all.
        """
        episodes, ticks, _ = inputs.shape
        last, inputs, constants, shared = self._arguments(state, inputs, constants, shared)
        outputs = np.empty((episodes, ticks if record else 0, self.step.numel_out(1)))
        if self._library:
            self._call("run", episodes, ticks, last, inputs, constants, shared, outputs if record else None)
            return last, outputs
        rollout = self.step.mapaccum(ticks)
        for episode in range(episodes):
            states, seen = rollout(last[episode], inputs[episode].T, constants[episode], shared)
            last[episode] = states[:, -1].full().ravel()
            outputs[episode] = seen.full().T[: outputs.shape[1]]
        return last, outputs

    def _arguments(self, state: ArrayLike, inputs: Array, constants: ArrayLike, shared: ArrayLike) -> list[Array]:
        """Contiguous arrays of exactly the sizes that the C code reads, with the state a copy."""
        episodes, ticks, _ = inputs.shape
        leading = (episodes,), (episodes, ticks), (episodes,), ()
        shaped = [
            np.broadcast_to(value, (*shape, self.step.numel_in(index)))
            for index, (value, shape) in enumerate(zip((state, inputs, constants, shared), leading, strict=True))
        ]
        return [np.array(shaped[0], float, order="C"), *(np.ascontiguousarray(each, float) for each in shaped[1:])]

    def _call(self, name: str, episodes: int, ticks: int, *arrays: Array | None) -> None:
        pointers = [None if array is None else ctypes.c_void_p(array.ctypes.data) for array in arrays]
        getattr(self._library, name)(ctypes.c_size_t(episodes), ctypes.c_size_t(ticks), *pointers)

    def _source(self, trained: int = 0, **others: ca.Function) -> str:
        sizes = {
            "LANES": self._lanes,
            "STATES": self.step.numel_in(0),
            "INPUTS": self.step.numel_in(1),
            "CONSTANTS": self.step.numel_in(2),
            "OUTPUTS": self.step.numel_out(1),
            "TRAINED": trained,
        }
        defines = "".join(f"#define {name} {size}\n" for name, size in sizes.items())
        return defines + _generate(step=self.step, **others) + Path(__file__).with_name("driver.c").read_text()


class GradientBatch(Batch):
    """A batch that also differentiates through whole episodes, in the first `trained` shared parameters."""

    def __init__(self, step: ca.Function, trained: int) -> None:
        if find_compiler() is None:
            raise InputError("training by gradients needs a C compiler: install gcc, or name one in CC")
        self._trained = trained
        super().__init__(step)

    def differentiate(
        self, state: ArrayLike, inputs: Array, constants: ArrayLike, shared: ArrayLike, weights: Array
    ) -> tuple[Array, Array]:
        """The last states, and each episode's gradient of `weights` · (last state)."""
        episodes, ticks, _ = inputs.shape
        last, *others = self._arguments(state, inputs, constants, shared)
        weights = np.ascontiguousarray(np.broadcast_to(weights, last.shape[1]), float)
        tape, gradients = np.empty((ticks, last.shape[1], self._lanes)), np.empty((episodes, self._trained))
        self._call("differentiate", episodes, ticks, last, *others, weights, tape, gradients)
        return last, gradients

    def _source(self, trained: int = 0, **others: ca.Function) -> str:
        state, _, _, shared = arguments = self.step.sx_in()
        later = ca.SX.sym("later", state.numel())
        pulled = ca.gradient(ca.dot(later, self.step(*arguments)[0]), ca.vertcat(state, shared[: self._trained]))
        parts = ca.vertsplit(ca.densify(pulled), [0, state.numel(), pulled.numel()])
        return super()._source(self._trained, back=ca.Function("back", [*arguments, later], parts, {"cse": True}))


def _generate(**functions: ca.Function) -> str:
    """C for the graphs, under the given names. They are static, so that only their inlined copies are compiled."""
    generator = ca.CodeGenerator("graph")
    for name, function in functions.items():
        symbols = function.sx_in()
        generator.add(ca.Function(name, symbols, function.call(symbols)))
    return f"#define CASADI_SYMBOL_EXPORT static\n{generator.dump()}"

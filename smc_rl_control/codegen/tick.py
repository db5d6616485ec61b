"""A graph evaluated once per call, in about a microsecond, on arrays that stay in place."""

from collections.abc import Callable
from typing import Any

import numpy as np

from smc_rl_control.control.tree import Array, pack, trace


class Tick:
    """Write into `arguments`, call `run()`, read `results`. Arguments start as the templates' values."""

    def __init__(self, block: Callable[..., tuple[Any, ...]], *templates: Any) -> None:
        self._function = trace(block, *templates)
        self.arguments: list[Array] = [pack(template) for template in templates]
        self.results: list[Array] = [
            np.zeros(self._function.numel_out(index)) for index in range(self._function.n_out())
        ]
        self._buffer, run = self._function.buffer()
        self.run: Callable[[], None] = run
        for index, argument in enumerate(self.arguments):
            self._buffer.set_arg(index, argument.data)
        for index, result in enumerate(self.results):
            self._buffer.set_res(index, result.data)

    def __call__(self, *leading: Any) -> list[Array]:
        """Set the leading arguments and run. The next run overwrites the results."""
        for argument, value in zip(self.arguments, leading, strict=False):
            argument[:] = value
        self.run()
        return self.results

"""The position paper's five-layer first-order Sugeno network, which schedules K1 from L_o and L_sn.

Each input is divided by its span and held to [0, 1]. Three sets on each make nine rules, each K1 = p L_o + q L_sn + r.
"""

from abc import abstractmethod
from typing import Annotated, Self

import casadi as ca
import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from smc_rl_control.control.tree import Array, Value
from smc_rl_control.files import Section

MIN_WIDTH = 0.005
FLOOR = 1e-9
"""Added to every degree, so that some rule always fires."""

_Place = Annotated[float, Field(ge=-10, le=10)]
_Width = Annotated[float, Field(ge=MIN_WIDTH, le=10)]
_Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


class Sets(Section):
    """Small, medium and big. Their parameters are in fractions of the span."""

    span: float = Field(ge=1e-6, le=1e3)

    def scaled(self, value: Value) -> Value:
        return ca.fmin(value / self.span, 1)

    @abstractmethod
    def degrees(self, scaled: Value) -> Value:
        """Layer 1."""

    def memberships(self, values: ArrayLike) -> Array:
        """[value, set]"""
        value = ca.SX.sym("value")
        return ca.Function("sets", [value], [self.degrees(self.scaled(value))])(np.atleast_2d(values)).full().T


class Gaussians(Sets):
    centres: Annotated[list[_Place], Field(min_length=3, max_length=3)]
    widths: Annotated[list[_Width], Field(min_length=3, max_length=3)]

    def degrees(self, scaled: Value) -> Value:
        return ca.exp(-0.5 * ((scaled - ca.SX(self.centres)) / ca.SX(self.widths)) ** 2)


class Trapezoids(Sets):
    """Each set is 1 from its start to its end, and falls to 0 over `rises` before and `falls` after."""

    starts: Annotated[list[_Place], Field(min_length=3, max_length=3)]
    ends: Annotated[list[_Place], Field(min_length=3, max_length=3)]
    rises: Annotated[list[_Width], Field(min_length=3, max_length=3)]
    falls: Annotated[list[_Width], Field(min_length=3, max_length=3)]

    def degrees(self, scaled: Value) -> Value:
        before, after = (
            (ca.SX(self.starts) - scaled) / ca.SX(self.rises),
            (scaled - ca.SX(self.ends)) / ca.SX(self.falls),
        )
        return ca.fmax(1 - ca.fmax(ca.fmax(before, after), 0), 0)


class Anfis(Section):
    along: Gaussians | Trapezoids = Field(description="on L_o")
    across: Gaussians | Trapezoids = Field(description="on |L_sn|")
    consequents: list[list[_Weight]] = Field(description="[p, q, r] of each rule; the set on L_o changes fastest")
    max_gain: float = Field(gt=0, le=20, description="K1 is held between 0 and this, m/s²")

    @model_validator(mode="after")
    def _check_rules(self) -> Self:
        if [len(rule) for rule in self.consequents] != [3] * 9:
            raise ValueError("consequents must be 9 × 3 numbers")
        return self

    def infer(self, along: Value, across: Value) -> Value:
        """The network's output, before the clamp."""
        first, second = self.along.scaled(along), self.across.scaled(across)
        strengths = ca.vec((self.along.degrees(first) + FLOOR) @ (self.across.degrees(second) + FLOOR).T)
        return ca.dot(strengths, ca.SX(self.consequents) @ ca.vertcat(first, second, 1)) / ca.sum1(strengths)

    def gain(self, along: Value, across: Value) -> Value:
        """K1 in m/s²."""
        return ca.fmin(ca.fmax(self.infer(along, across), 0), self.max_gain)

    def surface(self, along: ArrayLike, across: ArrayLike) -> Array:
        """K1 on a grid, [along, across]."""
        grid, inputs = np.array(np.meshgrid(along, across, indexing="ij")), ca.SX.sym("inputs", 2)
        gain = ca.Function("gain", [inputs], [self.gain(inputs[0], inputs[1])])
        return gain(grid.reshape(2, -1)).full().reshape(grid.shape[1:])


class Networks(Section):
    x: Anfis
    y: Anfis
    z: Anfis

"""What a switching law sees, and what it must supply."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import casadi as ca
import numpy as np
from pydantic import AfterValidator, Field, GetPydanticSchema

from smc_rl_control.control.model import RateModel
from smc_rl_control.control.tree import Array, Value
from smc_rl_control.files import Section

_Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


class Signals(NamedTuple):
    """One axis at one tick. Errors are estimate less reference, as [rad/s², rad/s, rad].

    Names that end in `_ahead` are predicted for the moment at which this tick's command takes effect.
    """

    sigma: Value = 0.0
    equivalent: Value = 0.0
    error: Value = np.zeros(3)
    sigma_ahead: Value = 0.0
    equivalent_ahead: Value = 0.0
    error_ahead: Value = np.zeros(3)
    reference_acceleration: Value = 0.0
    reference_rate: Value = 0.0
    lead: Value = 0.0
    """The target less the reference angle, rad."""
    disturbance: Value = 0.0
    """The filter's estimate of what is added to the command, rad/s; zero unless the filter has drift."""
    rate_innovation: Value = 0.0
    angle_innovation: Value = 0.0
    last_command: Value = 0.0
    excess: Value = 0.0
    """What the limit cut off the last command, rad/s."""
    period: Value = 0.0

    def integrate(self, share: Value, rate: Value) -> Value:
        """Advance an integrated share of the command by one period, but never further into the limit."""
        return share + ca.if_else(rate * self.excess > 0, 0, self.period * rate)


class Law(Section):
    """A switching law. Its fields are its parameters; in `switch` they are symbols, so tuning compiles once."""

    memory_size: ClassVar[int] = 0
    """How many numbers the law keeps between ticks. They are zero after a reset."""
    method: ClassVar[Literal["search", "ddpg", "gradient"]] = "search"
    """How `train` fits it. Laws not fitted by search are networks, and fly in the policy node."""
    drift: ClassVar[float] = 0.0
    """The drift of a new design's filter; positive for a law that uses `Signals.disturbance`."""

    @classmethod
    def initial(cls, model: RateModel, period: float) -> Self:
        """Parameters that fly this plant before any training."""
        return cls()

    def with_gain(self, gain: float) -> Self:
        """The same law at another switching gain c, with its slope at σ = 0 kept."""
        return self.replace(gain=gain)

    def without_network(self) -> tuple[Self, Array]:
        """For the certificate: this law less its network, and rows R that bound the network's output by Σ|Rφ|.

        φ is the reference's acceleration, rate and lead. The certificate covers a law if what remains is linear.
        """
        return self, np.zeros((0, 3))

    @abstractmethod
    def switch(self, signals: Signals, memory: Value) -> tuple[Value, Value]:
        """The switching output u_sw in rad/s, and the memory for the next tick."""


@dataclass(frozen=True)
class SearchRange:
    """Where parameter search looks, on a logarithmic scale."""

    low: float
    high: float


def tunable(default: float, low: float, high: float, description: str) -> Any:
    """A positive parameter that `train` searches between `low` and `high`."""
    field: Any = Field(default, gt=0, le=1e6, description=description)
    field.metadata.append(SearchRange(low, high))
    return field


def weights(*shape: int) -> Any:
    """The annotation of a parameter that is a vector or a matrix: nested lists in a file."""

    def check(values: list[Any]) -> list[Any]:
        if np.array(values, dtype=object).shape != shape:
            raise ValueError(f"expected {' × '.join(map(str, shape))} numbers")
        return values

    nested: Any = list[_Weight] if len(shape) == 1 else list[list[_Weight]]
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(Annotated[nested, AfterValidator(check)]))


def safe_slope(model: RateModel, period: float) -> float:
    """A slope of u_sw in σ, in 1/s, that tolerates one more tick of delay.

    On the idealised loop, an integrator behind a delay τ, the circle criterion allows 1 / (τ + T/2).
    A model that is known only roughly may have a slow resonance, which allows about 2ζωn / K.
    """
    slope, known = 0.6 / (model.delay + 1.5 * period), model.intervals
    if model.trusted or known is None:
        return slope
    return min(slope, max(0.8 * known.damping[0] * known.natural_frequency[0] * model.gain / known.gain[1], 1.0))

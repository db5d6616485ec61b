"""The stability certificate. docs/certificate.md says what it proves and what it assumes."""

import itertools
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from smc_rl_control.analysis.linear_loop import LinearLoop, is_linear
from smc_rl_control.analysis.lyapunov import lyapunov_matrices, peak_gains, spectral_radius
from smc_rl_control.analysis.uncertainty import FIELD_SPREAD, covering
from smc_rl_control.control.model import MAX_DELAY
from smc_rl_control.control.tree import Array
from smc_rl_control.design import Certificate, Design
from smc_rl_control.errors import RefusalError
from smc_rl_control.sim.attitude_scenario import PlantSpread, Stimulus

PARAMETERS = ("natural_frequency", "damping", "gain", "delay")
GRID, COARSE_GRID, SCATTERED = (7, 3, 5, 9), (5, 2, 3, 5), 200
MIN_DECAY = 0.1
"""Every mode must decay at least this fast, 1/s."""
ALLOWANCE = 0.05
"""Added to bounds and taken off margins, for the plants between those checked."""
MAX_GAIN_MARGIN = 20.0
CHUNK = 128

ASSUMPTIONS = (
    "The vehicle is the second-order model with delay, with fixed parameters in the range, and uncoupled axes.",
    "The range is checked at a grid and at scattered points, not at every point.",
    "The command stays within its limit, the reference within its rate limit, and errors within half a turn.",
    "The law answers at every tick and is not changed in flight. Bounds hold from rest.",
)


@dataclass(frozen=True)
class Bound:
    """The peak of a signal is at most the sum of these, each times the peak of its input."""

    per_disturbance: float
    per_rate_noise: float
    per_angle_noise: float
    per_target: float


@dataclass(frozen=True)
class AxisFindings:
    range: dict[str, list[float]]
    plants_checked: int
    decay_rate: float
    """Of the slowest mode, 1/s."""
    error_bound: Bound
    command_bound: Bound
    delay_margin: float
    """Delay beyond the model's, in s, that every frequency, damping and gain of the range tolerates."""
    gain_margin: list[float]
    """The least and most that the model's gain may be scaled by, at every frequency, damping and delay of the range."""


def certify(design: Design, spread: PlantSpread = FIELD_SPREAD) -> Design:
    """The design with its certificate. Raises `RefusalError`, with the reason, if there is none to give."""
    findings: dict[str, AxisFindings] = {}
    for name, axis in design.axes:
        twin = next((other for other in findings if design.axes[other] == axis), None)
        findings[name] = findings[twin] if twin else certify_axis(design, name, spread)
    if design.position:
        raise RefusalError("the attitude loops are stable, but the certificate does not cover a position loop")
    content: dict[str, Any] = {
        "delay_margin": min(each.delay_margin for each in findings.values()),
        "axes": {name: asdict(each) for name, each in findings.items()},
        "assumptions": list(ASSUMPTIONS),
    }
    return design.replace(certificate=Certificate(digest=design.digest, findings=content))


def certify_axis(design: Design, axis: str, spread: PlantSpread = FIELD_SPREAD) -> AxisFindings:
    """Prove one axis over the spread, `FIELD_SPREAD` and the model's intervals together."""
    model, period = design.axes[axis].model, design.period
    law, rows = design.axes[axis].parameters.without_network()
    if not is_linear(law, period):
        raise RefusalError(
            f"the certificate cannot cover the law '{design.law}': it covers laws that are linear, or linear beside "
            "a network that falls silent when the reference rests (neural, observer, pid)"
        )
    loop = LinearLoop(design.gains(axis)._replace(law=law), rows)
    covered = covering(model, period, FIELD_SPREAD, spread)
    scales = np.array([covered.frequency_scale, covered.damping_scale, covered.gain_scale])
    nominal = np.array([getattr(model, name) for name in PARAMETERS])
    box = np.vstack([nominal[:3, None] * scales, covered.delay_span(model, period)])
    scattered = np.random.default_rng(0).uniform(box[:, 0], box[:, 1], (SCATTERED, 4))
    plants = np.vstack([_grid(box, GRID), scattered])
    radii, gains = zip(*(_prove(loop, chunk, period, axis) for chunk in _chunks(plants)), strict=True)

    def stable_at(index: int, value: float) -> bool:
        moved = box.copy()
        moved[index] = value
        return bool(spectral_radius(loop.around(_grid(moved, COARSE_GRID)).a).max() < math.exp(-MIN_DECAY * period))

    longest = _edge(lambda delay: stable_at(3, delay), box[3, 1], MAX_DELAY + box[3, 1], 0.004)
    highest, lowest = (
        math.exp(_edge(lambda log: stable_at(2, model.gain * math.exp(log)), math.log(start), math.log(end), 0.1))
        for start, end in ((scales[2, 1], MAX_GAIN_MARGIN), (scales[2, 0], 1 / MAX_GAIN_MARGIN))
    )
    error_bound, command_bound = (_bound(np.concatenate(gains), output) for output in (0, 1))
    return AxisFindings(
        range={name: ends.round(6).tolist() for name, ends in zip(PARAMETERS, box, strict=True)},
        plants_checked=len(plants),
        decay_rate=round(-math.log(max(radii)) / period, 3),
        error_bound=error_bound,
        command_bound=command_bound,
        delay_margin=round(float(max((longest - model.delay) * (1 - ALLOWANCE), box[3, 1] - model.delay)), 5),
        gain_margin=[
            round(float(min(lowest * (1 + ALLOWANCE), scales[2, 0])), 3),
            round(float(max(highest * (1 - ALLOWANCE), scales[2, 1])), 3),
        ],
    )


def _prove(loop: LinearLoop, plants: Array, period: float, axis: str) -> tuple[float, Array]:
    """The largest spectral radius and the peak gains. Eigenvalues and a Lyapunov function must agree on stability."""
    systems = loop.around(plants)
    radii = spectral_radius(systems.a)
    if not radii.max() < math.exp(-MIN_DECAY * period):
        frequency, damping, gain, delay = plants[radii.argmax()]
        fault = "is unstable" if radii.max() >= 1 else f"has a mode that decays slower than {MIN_DECAY} /s"
        raise RefusalError(
            f"the {axis} loop {fault} at natural frequency {frequency:.3g} rad/s, damping {damping:.2g}, "
            f"gain {gain:.3g} and delay {1000 * delay:.3g} ms"
        )
    rate = math.sqrt(radii.max())
    lyapunov = lyapunov_matrices(systems.a, rate)
    if lyapunov is None:
        raise RefusalError(f"the {axis} loop's eigenvalues look stable, but no Lyapunov function confirms it")
    return float(radii.max()), peak_gains(systems, lyapunov, rate)


def _bound(gains: Array, output: int) -> Bound:
    """The network enters where an excitation does, and gives at most Σ|Rφ|, which the target alone sets."""
    own = Stimulus(*gains[:, output].T)
    network = Stimulus(*gains[:, 2:].sum(axis=1).T).target
    terms = own.disturbance, own.rate_noise, own.angle_noise, own.target + own.excitation * network
    return Bound(*(float(f"{(1 + ALLOWANCE) * term.max():.4g}") for term in terms))


def _grid(box: Array, counts: tuple[int, ...]) -> Array:
    """Even in the delay, and in the logarithm of the others."""
    spacings: tuple[Callable[..., Array], ...] = np.geomspace, np.geomspace, np.geomspace, np.linspace
    lines = [np.unique(space(*ends, count).round(9)) for space, ends, count in zip(spacings, box, counts, strict=True)]
    return np.array(list(itertools.product(*lines)))


def _chunks(plants: Array) -> list[Array]:
    return np.array_split(plants, math.ceil(len(plants) / CHUNK))


def _edge(holds: Callable[[float], bool], start: float, end: float, step: float) -> float:
    """How far from `start` toward `end` a condition holds without a break: by steps, then by halving."""
    good = start
    for bad in np.linspace(start, end, math.ceil(abs(end - start) / step) + 1)[1:]:
        if not holds(bad):
            for _ in range(5):
                middle = (good + bad) / 2
                good, bad = (middle, bad) if holds(middle) else (good, middle)
            break
        good = bad
    return good


def summary_table(findings: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """The header and rows of a certificate's findings, with a column for each axis."""

    def span(ends: list[float], scale: float = 1.0) -> str:
        return f"{scale * ends[0]:.3g} to {scale * ends[1]:.3g}"

    def column(axis: dict[str, Any]) -> dict[str, str]:
        return {
            "natural frequency, rad/s": span(axis["range"]["natural_frequency"]),
            "damping": span(axis["range"]["damping"]),
            "gain": span(axis["range"]["gain"]),
            "delay, ms": span(axis["range"]["delay"], 1000),
            "slowest decay, 1/s": f"{axis['decay_rate']:.2f}",
            "delay margin, ms": f"{1000 * axis['delay_margin']:.1f}",
            "gain margin, factor": span(axis["gain_margin"]),
            "peak error per disturbance, rad per rad/s": f"{axis['error_bound']['per_disturbance']:.3g}",
        }

    columns = {name: column(axis) for name, axis in findings["axes"].items()}
    return ["", *columns], [[label, *(each[label] for each in columns.values())] for label in columns["roll"]]

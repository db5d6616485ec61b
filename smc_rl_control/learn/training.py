"""`train`: fit each axis of a design by the method that suits its law."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

from smc_rl_control.control.laws import find_law
from smc_rl_control.control.model import AXES
from smc_rl_control.design import ASSUMED_YAW, AxisDesign, Design
from smc_rl_control.errors import InputError, RefusalError
from smc_rl_control.learn import position
from smc_rl_control.learn.gradient import descend
from smc_rl_control.learn.progress import Monitor, Stopped
from smc_rl_control.learn.search import POPULATION
from smc_rl_control.learn.tuning import tune
from smc_rl_control.sim.attitude_scenario import AttitudeScenario
from smc_rl_control.sim.flight_scenario import PositionScenario
from smc_rl_control.sim.rollout import AxisRollout

DEFAULT_UPDATES = {"search": 6000, "gradient": 6000, "ddpg": 60_000}
"""For each axis. An update of the search is one candidate flown."""
CURVES = {"search": "best RMS error, rad", "gradient": "held-out RMS error, rad", "ddpg": "episode reward"}
MAX_TICKS = 3000
"""Of a training episode; a longer scenario is cut."""

Progress = Callable[[str, int, int], None]
"""Takes a label, the updates done and the updates in all."""


@dataclass(frozen=True)
class Trained:
    design: Design
    updates: int
    seconds: float
    interrupted: bool
    curves: dict[str, list[tuple[int, float]]]
    """For each axis that was trained, the updates done and the value of `curve_label`."""
    curve_label: str

    def finished(self) -> "Trained":
        """For callers with no use for half a training: passes Ctrl-C on."""
        if self.interrupted:
            raise KeyboardInterrupt
        return self


def train(
    design: Design,
    scenario: AttitudeScenario,
    *,
    seed: int = 0,
    updates: int | None = None,
    axes: Iterable[str] | None = None,
    checkpoints: Path | None = None,
    on_progress: Progress | None = None,
) -> Trained:
    """Train for the least error within the scenario's chatter budget. Equal axes are trained once.

    By default an assumed yaw keeps its cautious gains, unless the law is DDPG, which cannot fly untrained.
    Ctrl-C returns the best so far. DDPG keeps its state in the folder `checkpoints`, and resumes from there.
    """
    started, method = perf_counter(), find_law(design.law).method
    total = DEFAULT_UPDATES[method] if updates is None else updates
    if total < 1 or seed < 0:
        raise InputError(f"updates must be positive and the seed not negative, not {total} and {seed}")
    scenario = scenario.replace(duration=min(scenario.duration, MAX_TICKS * design.period))
    known = [name for name in AXES if method == "ddpg" or design.axes[name].model != ASSUMED_YAW]
    wanted = known if axes is None else list(axes)
    leaders = {name: next(first for first in wanted if design.axes[first] == design.axes[name]) for name in wanted}
    best = {name: design.axes[name] for name in leaders.values()}
    curves: dict[str, list[tuple[int, float]]] = {name: [] for name in best}
    stop = threading.Event()

    def fit(name: str) -> None:
        def monitor(axis: AxisDesign, done: int, value: float) -> None:
            best[name] = axis
            curves[name].append((done, value))
            if on_progress:
                on_progress(f"{design.law} {name}", done, total)
            if stop.is_set():
                raise Stopped

        if not stop.is_set():
            _fit_axis(design, scenario, name, seed, total, monitor, checkpoints)

    # DDPG's loop holds the interpreter, so its axes take turns.
    interrupted = _run_all(fit, list(best), 1 if method == "ddpg" else len(best), stop)
    done = sum(curve[-1][0] for curve in curves.values() if curve)
    record: dict[str, Any] = {
        "method": method,
        "seed": seed,
        "updates": total,
        "complete": not interrupted,
        "scenario": scenario.model_dump(mode="json", exclude_defaults=True),
    }
    result = design.with_axes(**{name: best[leader] for name, leader in leaders.items()}).replace(training=record)
    if not interrupted:
        _refuse_divergence(result, scenario, best)
    return Trained(result, done, perf_counter() - started, interrupted, curves, CURVES[method])


def train_position_loop(
    design: Design,
    scenario: PositionScenario,
    *,
    seed: int = 0,
    updates: int | None = None,
    switching: str | None = None,
    estimate: bool | None = None,
    on_progress: Progress | None = None,
) -> Trained:
    """Train the position loop, and leave the attitude loops as they are."""
    started, total = perf_counter(), updates or position.EVALUATIONS
    curve: list[tuple[int, float]] = []

    def report(_: object, least: float) -> None:
        curve.append((POPULATION * (len(curve) + 1), least))
        if on_progress:
            on_progress("position", curve[-1][0], total)

    result = position.train_position(
        design, scenario, seed, switching=switching, estimate=estimate, evaluations=total, on_generation=report
    )
    return Trained(result, curve[-1][0], perf_counter() - started, False, {"position": curve}, "best search cost")


def _fit_axis(
    design: Design,
    scenario: AttitudeScenario,
    axis: str,
    seed: int,
    updates: int,
    monitor: Monitor,
    folder: Path | None,
) -> None:
    match find_law(design.law).method:
        case "search":
            tune(design, scenario, axis, seed, updates, monitor)
        case "gradient":
            descend(design, scenario, axis, seed, updates, monitor)
        case "ddpg":
            from smc_rl_control.learn.ddpg import DdpgTrainer  # Only this method needs torch.

            trainer = DdpgTrainer(design, scenario, axis, seed)
            name = hashlib.sha256(trainer.identity.encode()).hexdigest()[:12]
            trainer.run(updates, monitor, folder / f"{axis}-{name}.npz" if folder else None)


def _run_all(work: Callable[[str], None], names: list[str], threads: int, stop: threading.Event) -> bool:
    """Whether Ctrl-C came. The work is on other threads, so it never ends half way through an update."""
    interrupted = False
    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(work, name) for name in names]
        while not all(future.done() for future in futures):
            try:
                wait(futures, timeout=0.2)
            except KeyboardInterrupt:
                interrupted = True
                stop.set()
    if not interrupted:
        for future in futures:
            future.result()
    return interrupted


def _refuse_divergence(design: Design, scenario: AttitudeScenario, axes: Iterable[str]) -> None:
    for axis in axes:
        figures = AxisRollout(design, scenario, axis).figures(64)
        if figures.diverged:
            raise RefusalError(
                f"after training, {figures.diverged} of 64 {axis} episodes still diverge; "
                "give it more updates, or check that the scenario can be flown within the command limit"
            )

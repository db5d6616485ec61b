"""Many runs, on the local cores or on a Dask cluster. Each result is on disk as soon as it is known."""

import itertools
import json
import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from smc_rl_control import files
from smc_rl_control.analysis.page import csv_text
from smc_rl_control.codegen.threads import core_count
from smc_rl_control.control.model import axis_index
from smc_rl_control.control.vehicle import load_vehicle
from smc_rl_control.design import load_design
from smc_rl_control.errors import InputError
from smc_rl_control.sim.scenario import as_flight, load_scenario
from smc_rl_control.workflows.runs import FIGURES, Run, Task

MAX_RUNS = 100_000
FRUITLESS_ATTEMPTS = 3


class Entry(NamedTuple):
    """A run, under the names that the user gave."""

    design: str
    scenario: str
    vehicle: str
    seed: int
    run: Run


def plan(
    task: Task,
    designs: Sequence[str],
    scenarios: Sequence[str],
    vehicles: Sequence[str] = (),
    seeds: Sequence[int] = (0,),
    *,
    axis: str = "roll",
    episodes: int = 100,
    updates: int | None = None,
    plant: str = "builtin",
) -> list[Entry]:
    """Every combination of design, scenario, vehicle and seed. Files are read and checked now."""
    count = len(designs) * len(scenarios) * max(len(vehicles), 1) * len(seeds)
    if count > MAX_RUNS:
        raise InputError(f"that makes {count:,} runs, and a campaign may have {MAX_RUNS:,}")
    if plant not in ("builtin", "gazebo"):
        raise InputError(f"a campaign flies builtin or gazebo, not '{plant}'")
    axis_index(axis)
    texts = {name: load_design(name).to_yaml() for name in designs}
    settings = {
        (name, vehicle): (as_flight(load_scenario(name), load_vehicle(vehicle)) if vehicle else load_scenario(name))
        for name, vehicle in itertools.product(scenarios, vehicles or [""])
    }
    worlds = {names: setting.to_yaml() for names, setting in settings.items()}
    return [
        Entry(design, *names, seed, Run(task, texts[design], worlds[names], seed, axis, episodes, updates, plant))
        for design, names, seed in itertools.product(texts, worlds, seeds)
    ]


def run_campaign(
    entries: Sequence[Entry],
    folder: Path,
    *,
    cluster: str | None = None,
    workers: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> list[dict[str, Any]]:
    """Do the runs that `folder` does not hold yet, and write results.csv. Returns a row for each entry."""
    files.check_writable(folder / "results.csv")
    paths = {entry.run: folder / "runs" / f"{entry.run.key}.json" for entry in entries}
    pending = {run for run, path in paths.items() if not path.exists()}
    fruitless = 0
    try:
        while pending:
            before, failure = len(pending), None
            with _executor(cluster, min(workers or core_count(), before)) as executor:
                futures = {executor.submit(run.execute): run for run in paths if run in pending}
                for future in as_completed(futures):
                    try:
                        _store(future.result(), paths[futures[future]])
                    except (BrokenExecutor, ChildProcessError) as error:
                        failure = error
                        continue
                    pending.remove(futures[future])
                    if on_progress:
                        on_progress(len(paths) - len(pending), len(paths))
            fruitless = 0 if len(pending) < before else fruitless + 1
            if fruitless == FRUITLESS_ATTEMPTS:
                raise ChildProcessError(f"{len(pending)} runs keep failing ({failure}); the others are in {folder}")
    finally:
        rows = [_row(entry, paths[entry.run]) for entry in entries if entry.run not in pending]
        if rows:
            files.write_text(folder / "results.csv", csv_text([list(rows[0]), *(list(row.values()) for row in rows)]))
    return rows


def _store(result: dict[str, Any], path: Path) -> None:
    """The JSON file comes last, since it marks the run as finished."""
    if "trained" in result:
        files.write_text(path.with_suffix(".yaml"), result["trained"])
        result["trained"] = f"runs/{path.stem}.yaml"
    files.write_text(path, json.dumps({key: None if value == math.inf else value for key, value in result.items()}))


def _row(entry: Entry, path: Path) -> dict[str, Any]:
    result = json.loads(path.read_bytes())
    names = {key: value for key, value in entry._asdict().items() if key != "run"}
    return names | {key: result.get(key) for key in (*FIGURES, "trained", "refused")}


@contextmanager
def _executor(cluster: str | None, workers: int) -> Iterator[Executor]:
    if cluster:
        from distributed import Client, KilledWorker

        try:
            client = Client(cluster, timeout=10)
        except (OSError, ValueError):
            raise InputError(f"no Dask scheduler answers at {cluster}") from None
        with client:  # Dask itself gives a lost worker's runs to the others.
            try:
                yield client.get_executor(pure=False)
            except KilledWorker as error:
                raise ChildProcessError(f"a run keeps killing its workers: {error}") from None
        return
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _tie_to_parent) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _tie_to_parent() -> None:
    """End with the campaign, however it ends, and without a traceback."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()

import multiprocessing
import os
import signal

import pytest
from distributed import LocalCluster

from smc_rl_control import load_design
from smc_rl_control.sim.scenario import load_scenario
from smc_rl_control.sim.simulate import simulate
from smc_rl_control.workflows.campaign import plan, run_campaign

ENTRIES = plan("simulate", ["pid", "sign"], ["field"], seeds=range(6), episodes=2000)


@pytest.fixture(scope="module")
def expected():
    field = load_scenario("field")
    return [simulate(load_design(each.design), field, 2000, seed=each.seed).rms_error for each in ENTRIES]


def errors(rows):
    return [row["rms_error"] for row in rows]


def test_a_killed_local_worker_loses_nothing(expected, tmp_path):
    def kill(done, _):
        if done == 3:
            os.kill(multiprocessing.active_children()[0].pid, signal.SIGKILL)

    assert errors(run_campaign(ENTRIES, tmp_path, workers=2, on_progress=kill)) == expected


def test_an_interrupted_campaign_keeps_its_runs_and_resumes(expected, tmp_path):
    def interrupt(done, _):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_campaign(ENTRIES, tmp_path, on_progress=interrupt)
    assert len((tmp_path / "results.csv").read_text().splitlines()) == 5
    progress = []
    assert errors(run_campaign(ENTRIES, tmp_path, on_progress=lambda done, _: progress.append(done))) == expected
    assert progress == list(range(5, 13))


def test_a_dask_cluster_gives_the_same_results_and_survives_a_killed_worker(expected, tmp_path):
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:

        def kill(done, _):
            if done == 3:
                os.kill(cluster.workers[0].pid, signal.SIGKILL)

        assert errors(run_campaign(ENTRIES, tmp_path, cluster=cluster.scheduler_address, on_progress=kill)) == expected


def test_trainings_and_flights_run_side_by_side(cli, tmp_path):
    trained = cli("campaign", "train", "pid", "--seeds", 2, "--updates", 40, "-o", tmp_path, "--json").json["runs"]
    assert [load_design(tmp_path / row["trained"]).training["seed"] for row in trained] == [0, 1]
    flown = cli("campaign", "fly", "pid", "--seeds", 2, "-o", tmp_path, "--json").json["runs"]
    simulated = [simulate(load_design("pid"), load_scenario("field"), seed=seed).rms_error for seed in range(2)]
    assert errors(flown) == pytest.approx(simulated, abs=1e-9)

"""The same flow on a loopback cluster of two worker processes."""

import logging
import os
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from noisefilter.audit import explain, verify
from noisefilter.cluster import on_cluster
from noisefilter.comparing.plan import Plan
from noisefilter.errors import InputError, OutageError
from noisefilter.flows import filter_labels
from noisefilter.flows.comparing import compare_methods
from noisefilter.parallel import spread
from noisefilter.settings import Settings
from noisefilter.simulation import flip_at_random
from noisefilter.workspace.launcher import free_port
from tests import tables
from tests.clusters import two_workers, write_parts
from tests.commands import noisefilter, run_json
from tests.datasets import Project, decisions_of, pets, weights, with_ids
from tests.servers import eventually

pytestmark = pytest.mark.slow
DECIDED = ["split", "action", "suggested_label", "noise_score", "weight"]


@pytest.fixture(scope="module")
def cluster():
    with two_workers() as client:
        yield client


@pytest.fixture(scope="module")
def noisy_parts(tmp_path_factory):
    """More rows than `auto` learns from, so that the workers score the rest."""
    X, y = tables.classes(30_000, names=("cat", "dog", "eel"))
    table = with_ids(X, flip_at_random(y, 0.25, random_state=0).labels)
    return write_parts(table, tmp_path_factory.mktemp("parts"), 6)


def run(source, workspace, **settings):
    settings |= {"id": "tag", "name": "pets", "method_params": {"most_training_rows": 5000}}
    return filter_labels(Settings(source=source, target="label", **settings), str(workspace))


@pytest.fixture(scope="module")
def local_run(noisy_parts, tmp_path_factory, _prefect_url):
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: _prefect_url}):
        return run(noisy_parts, tmp_path_factory.mktemp("local"))


def assert_as_good_as(local, result):
    pd.testing.assert_frame_equal(decisions_of(result)[DECIDED], decisions_of(local)[DECIDED], rtol=1e-4)
    assert result["rho_star"] == local["rho_star"] < 0.85
    for error in ("error_before", "error_after"):
        assert result[error] == pytest.approx(local[error], abs=0.005)


def test_a_cluster_gives_the_decisions_and_errors_of_a_local_run(
    cluster, noisy_parts, local_run, tmp_path, prefect_api
):
    cluster.get_task_stream()  # starts the record
    result = run(noisy_parts, tmp_path, scheduler=cluster.scheduler.address)
    assert_as_good_as(local_run, result)
    assert len({task["worker"] for task in cluster.get_task_stream()}) == 2

    # The verdict here is a close one, so whether the filtering is applied varies from run to run.
    cleaned, decided = Path(result["output_dir"], "cleaned.parquet"), decisions_of(result).reset_index()
    whole = pd.read_parquet(noisy_parts).join(decided[["row_id", "weight", "split"]])
    kept = whole.assign(weight=decided["applied_weight"])[decided["applied_action"] != "drop"]
    assert len(list(cleaned.iterdir())) == 6
    pd.testing.assert_frame_equal(pd.read_parquet(cleaned), kept.reset_index(drop=True))

    # Months later there may be no cluster.
    assert verify(workspace=tmp_path)
    similar = [explain(each["output_dir"], "00007").similar for each in (result, local_run)]
    pd.testing.assert_frame_equal(*similar)
    assert (
        len(noisefilter("predict", "pets", noisy_parts / "part-0.parquet", "--workspace", ".", cwd=tmp_path).stdout) > 0
    )


def kill_a_worker_in(cluster, function):
    """Kill the process, without warning, while it is inside a function of that name."""

    def id_if_inside():
        stacks = map(traceback.walk_stack, sys._current_frames().values())
        return any(frame.f_code.co_name == function for stack in stacks for frame, _ in stack) and os.getpid()

    deadline = time.monotonic() + 90
    while time.monotonic() < deadline:
        for worker, process in cluster.run(id_if_inside, on_error="ignore").items():
            if process:
                psutil.Process(process).kill()
                return worker
        time.sleep(0.01)
    raise AssertionError(f"no worker was seen in {function}")


def test_a_run_survives_losing_a_worker_as_it_scores_and_as_it_trains(
    cluster, noisy_parts, local_run, tmp_path, prefect_api, caplog, monkeypatch
):
    monkeypatch.setattr("noisefilter.cluster.training.SECONDS_TO_JOIN", 8)

    def kill_twice():
        eventually(lambda: "learning from a sample" in caplog.text, 90)
        first = kill_a_worker_in(cluster, "_score_piece")
        eventually(lambda: "Training with" in caplog.text)
        return first, kill_a_worker_in(cluster, "train")

    with caplog.at_level(logging.INFO, "noisefilter"), ThreadPoolExecutor(1) as pool:
        killed = pool.submit(kill_twice)
        result = run(noisy_parts, tmp_path, scheduler=cluster.scheduler.address)
    assert not set(killed.result()) & set(cluster.nthreads())
    assert "a worker was lost" in caplog.text
    assert_as_good_as(local_run, result)
    cluster.wait_for_workers(2)
    eventually(lambda: not any(cluster.run(lambda dask_worker: len(dask_worker.state.executing)).values()), 60)


def test_a_refresh_on_a_cluster_is_guarded_takes_labels_and_meets_the_champion(cluster, project, prefect_api):
    table = weights(3000)
    write_parts(table[:2500], project.folder / "parts")
    own = '[[expectations]]\ntype = "expect_column_values_to_be_between"\ncolumn = "age"\nmax_value = 2\n'
    project.configure(own, source="parts", scheduler=cluster.scheduler.address, refit=True, margin=1, by=["colour"])
    assert project.refresh()["promoted"]
    assert project.refresh()["status"] == "unchanged"

    write_parts(table, project.folder / "parts")
    project.add({"02999": 20.5})
    result = project.refresh()
    assert result["promoted"] and result["promotion"]["rivals"][0]["version"] == 1
    assert decisions_of(result).loc["02999", "given_label"] == 20.5

    write_parts(table.assign(age=np.where(table.index == 2900, 7, table["age"])), project.folder / "parts")
    with pytest.raises(InputError, match=r"has 7\.0 in the rows with ID '02900'"):
        project.refresh()
    write_parts(table.assign(size=table["size"].where(table.index < 900)), project.folder / "parts")
    with pytest.raises(InputError, match="'size' went from 0% to 70% empty"):
        project.refresh()


def test_several_datasets_refresh_on_the_workers_and_one_failure_stops_no_other(cluster, tmp_path):
    for name, table in (("cats", pets(2100)), ("dogs", weights(2100)), ("eels", pets(10))):
        Project(tmp_path).configure(name=name, source=f"{name}.csv").file.rename(tmp_path / f"{name}.toml")
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    cluster.get_task_stream()
    start = time.time()
    command = ["refresh", "eels.toml", "cats.toml", "dogs.toml", "--scheduler", cluster.scheduler.address]
    results = run_json(*command, cwd=tmp_path, status=2)["datasets"]
    assert [each["status"] for each in results] == ["failed", "completed", "completed"]
    assert "at least 20 rows" in results[0]["error"]
    assert len({task["worker"] for task in cluster.get_task_stream(start=start)}) == 2
    assert noisefilter("refresh", "cats.toml", cwd=tmp_path).stdout.startswith("Unchanged")


def test_compare_tries_its_methods_on_the_workers(cluster, tmp_path, prefect_api):
    pets(2100, flipped=0.2).to_csv(tmp_path / "pets.csv", index=False)
    settings, plan = Settings(source=tmp_path / "pets.csv", target="label"), Plan(methods=["auto", "enn", "cf"])
    cluster.get_task_stream()
    start = time.time()
    rankings = [
        pd.DataFrame(compare_methods(settings, plan, str(tmp_path), scheduler)["ranking"])[["method", "error"]]
        for scheduler in (cluster.scheduler.address, None)
    ]
    pd.testing.assert_frame_equal(*rankings)
    assert sum("try_method" in task["key"] for task in cluster.get_task_stream(start=start)) == 3


def test_an_error_on_a_worker_keeps_its_message(cluster):
    def fail(number):
        raise InputError(f"Partition {number} is at fault.")

    with on_cluster(cluster.scheduler.address), pytest.raises(InputError, match="Partition 0 is at fault"):
        spread(fail, [0, 1])


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("noisefilter.cluster.connection.SECONDS_TO_CONNECT", 1)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(OutageError, match=f"{address} does not answer"), on_cluster(address):
        pass

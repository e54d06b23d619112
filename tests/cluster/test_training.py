"""Lose a worker in the instant that XGBoost's group forms. The scheduler runs in this process."""

import logging
import signal
import time

import numpy as np
import pytest
import xgboost as xgb

from noisefilter.cluster import on_cluster
from noisefilter.parallel import current_cluster
from noisefilter.preparing.partitions import in_memory
from noisefilter.reading.loading import load_dataset
from noisefilter.settings import Settings
from tests.clusters import two_workers, write_parts
from tests.datasets import weights

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster():
    with two_workers() as client:
        yield client


# Dying as it waits for the other worker aborts the tracker. Dying as they connect can hang the other.
@pytest.mark.parametrize(("dies_after", "other_waits"), [(0.5, 1), (0.003, 0), (0.01, 0), (0.03, 0)])
def test_a_worker_that_dies_while_joining_costs_only_a_new_start(
    cluster, tmp_path, monkeypatch, caplog, dies_after, other_waits
):
    def before_joining(action):
        join = xgb.collective.init

        def once(**arguments):
            xgb.collective.init = join
            action()
            join(**arguments)

        xgb.collective.init = once

    monkeypatch.setattr("noisefilter.cluster.training.SECONDS_TO_JOIN", 5)
    cluster.wait_for_workers(2)
    doomed, other = cluster.nthreads()
    cluster.run(before_joining, lambda: signal.setitimer(signal.ITIMER_REAL, dies_after), workers=[doomed])
    cluster.run(before_joining, lambda: time.sleep(other_waits), workers=[other])

    source, address = write_parts(weights(2000), tmp_path, 8), cluster.scheduler.address
    with caplog.at_level(logging.INFO, "noisefilter"), on_cluster(address):
        dataset = load_dataset(Settings(source=source, target="label", id="tag", scheduler=address))
        labels, features = dataset.encoded_labels, dataset.encoder.encode(dataset.features)
        booster = current_cluster.get().boost({}, features, labels, np.ones(2000), 200)
        predicted = booster.inplace_predict(in_memory(features.values))

    assert "a worker was lost" in caplog.text and doomed not in cluster.nthreads()
    assert np.mean((predicted - labels) ** 2) < 0.01 * labels.var()
    assert not any(cluster.run(lambda dask_worker: len(dask_worker.state.executing)).values())

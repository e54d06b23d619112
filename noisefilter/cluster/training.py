"""Train XGBoost on partitions that stay with the workers.

Not through `xgboost.dask`, where a worker that dies while joining can abort the scheduler or hang the others.
"""

import logging
from collections import defaultdict
from typing import Any

import numpy as np
import xgboost as xgb
from distributed import Future, Lock

from noisefilter.cluster.connection import Cluster
from noisefilter.cluster.member import Batch, train_as_member
from noisefilter.cluster.tracker import start_tracker
from noisefilter.errors import OutageError
from noisefilter.preparing.features import Features
from noisefilter.preparing.partitions import Piece
from noisefilter.training.boosting import column_types

logger = logging.getLogger(__name__)
TRIES = 3
SECONDS_TO_JOIN = 30
# Once joined, they wait this much longer for each other: far slower than a worker takes in its rows.
CELLS_PER_SECOND = 500_000


def train_on_workers(
    cluster: Cluster, settings: dict[str, Any], features: Features, labels: np.ndarray, weights: np.ndarray, rounds: int
) -> xgb.Booster:
    """XGBoost cannot go on without one of its workers, so it then starts again on those that there are."""
    types = column_types(features)["feature_types"]
    batches = [
        cluster.client.submit(_load, cluster.send((piece, labels[at], weights[at])), types, pure=False)
        for at, piece in features.values.pieces()
    ]
    patience = SECONDS_TO_JOIN + len(labels) * len(types) // CELLS_PER_SECOND
    tries_left = TRIES
    while True:
        # Two models at once could each hold a worker that the other waits for.
        with Lock("noisefilter-training"):
            shares = _by_worker(cluster, batches)
            try:
                return _train(cluster, shares, patience, settings, rounds)
            except xgb.core.XGBoostError as error:
                tries_left -= 1
                if not tries_left:
                    raise OutageError(f"Training on the Dask workers broke off: {error}") from error
                logger.info("  a worker was lost, so this model starts again")


def _train(
    cluster: Cluster, shares: dict[str, list[Future]], patience: int, settings: dict[str, Any], rounds: int
) -> xgb.Booster:
    client = cluster.client
    group = client.run_on_scheduler(start_tracker, len(shares), SECONDS_TO_JOIN) | {"dmlc_timeout": patience}
    common = (group, SECONDS_TO_JOIN, settings, rounds)
    # A task that only a lost worker may run would wait for ever. On another it fails at once.
    members = [
        client.submit(train_as_member, share, worker, *common, workers=[worker], allow_other_workers=True, pure=False)
        for worker, share in shares.items()
    ]
    cluster.wait_for(members, "workers")
    return client.gather(members)[0]


def _load(job: tuple[Piece, np.ndarray, np.ndarray], types: list[str]) -> Batch:
    piece, labels, weights = job
    return {"data": piece.load(), "label": labels, "weight": weights, "feature_types": types}


def _by_worker(cluster: Cluster, batches: list[Future]) -> dict[str, list[Future]]:
    while True:
        cluster.wait_for(batches)
        for batch in batches:
            if batch.status in ("error", "cancelled"):
                batch.result()  # raises
        holders = cluster.client.who_has(batches)
        if all(holders.values()):  # or else one was lost just now
            break
    shares = defaultdict(list)
    for batch in batches:
        shares[min(holders[batch.key])].append(batch)
    return shares

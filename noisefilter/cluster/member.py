"""One worker's part in training a model."""

import multiprocessing
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

import xgboost as xgb
from distributed import get_worker
from xgboost import collective
from xgboost.core import XGBoostError

Batch = dict[str, Any]


def train_as_member(
    batches: Sequence[Batch], address: str, group: dict[str, Any], seconds: int, settings: dict[str, Any], rounds: int
) -> xgb.Booster:
    """Join the group within so many seconds, and train with it."""
    worker = get_worker()
    if worker.address != address:
        raise XGBoostError(f"The Dask worker {address} was lost.")
    threads = worker.state.nthreads

    def train() -> xgb.Booster:
        try:
            matrix = xgb.QuantileDMatrix(_Batches(batches), nthread=threads, enable_categorical=True)
            return xgb.train(settings | {"nthread": threads}, matrix, rounds)
        finally:
            collective.finalize()

    # XGBoost can wait for ever for a peer that died while joining, so it gets a thread that can be left behind.
    with ThreadPool(1) as thread:
        try:
            thread.apply_async(collective.init, kwds=group | {"dmlc_task_id": address}).get(seconds)
        except multiprocessing.TimeoutError as error:
            raise XGBoostError(f"The other workers did not join {address} within {seconds} seconds.") from error
        return thread.apply(train)


class _Batches(xgb.DataIter):
    """Spares the worker a second copy of its rows."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        super().__init__()
        self.batches, self.left = batches, iter(batches)

    def reset(self) -> None:
        self.left = iter(self.batches)

    def next(self, input_data: Callable[..., None]) -> bool:
        if batch := next(self.left, None):
            input_data(**batch)
        return batch is not None

"""Send jobs to a Dask cluster. Dask itself runs a lost worker's jobs again."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import cloudpickle
import numpy as np
import xgboost as xgb
from dask.utils import funcname
from distributed import Client, Future, KilledWorker, wait
from distributed.client import FutureCancelledError
from distributed.comm import CommClosedError

from noisefilter import __version__
from noisefilter.errors import InputError, OutageError
from noisefilter.parallel import SECONDS_BETWEEN_PROGRESS_LINES, Job, Result
from noisefilter.preparing.features import Features

logger = logging.getLogger(__name__)
SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 300


@dataclass(frozen=True)
class Cluster:
    client: Client

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        shared, name = self.send(work), funcname(work).strip("_")
        futures = [self.client.submit(_do, shared, cloudpickle.dumps(job), key=f"{name}-{uuid4()}") for job in jobs]
        self.wait_for(futures)
        # One at a time, or the scheduler would hold all the results at once.
        return [futures.pop(0).result() for _ in jobs]

    def send(self, value: Any) -> Future:
        """As a task rather than by `scatter`, so that it outlives the workers that hold it."""
        return self.client.submit(pickle.loads, cloudpickle.dumps(value), pure=False)

    def wait_for(self, futures: list[Future], what: str = "partitions") -> None:
        """Dask would wait for ever for a worker to join."""
        last_seen = time.monotonic()
        while True:
            try:
                wait(futures, timeout=SECONDS_BETWEEN_PROGRESS_LINES)
                return
            except TimeoutError:
                logger.info("  %d of %d %s done", sum(future.done() for future in futures), len(futures), what)
            if self.workers():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
                raise OutageError(f"The Dask cluster has had no worker for {SECONDS_WITHOUT_WORKERS // 60} minutes.")

    def workers(self) -> set[str]:
        return set(self.client.nthreads())

    def boost(
        self, settings: dict[str, Any], features: Features, labels: np.ndarray, weights: np.ndarray, rounds: int
    ) -> xgb.Booster:
        from noisefilter.cluster.training import train_on_workers

        return train_on_workers(self, settings, features, labels, weights, rounds)


@contextmanager
def connected(scheduler: str) -> Iterator[Cluster]:
    try:
        client = Client(scheduler, timeout=SECONDS_TO_CONNECT)
    except OSError as error:
        raise OutageError(f"The Dask scheduler at {scheduler} does not answer.") from error
    with client, warnings.catch_warnings():
        # A fitted scorer and a partition's labels are meant to travel.
        warnings.filterwarnings("ignore", "Sending large graph")
        _check_workers(client)
        try:
            yield Cluster(client)
        except KilledWorker as error:
            raise OutageError(
                "The same partition ended several Dask workers, probably for lack of memory. Give them more, or write "
                "the Parquet files with smaller row groups."
            ) from error
        except (FutureCancelledError, CommClosedError) as error:
            raise OutageError(f"The Dask scheduler at {scheduler} went away.") from error


def _check_workers(client: Client) -> None:
    def installed() -> str:  # local, so that it travels by value to a worker without noisefilter
        from importlib.metadata import distributions

        return next((found.version for found in distributions(name="noisefilter")), "none")

    for worker, version in client.run(installed, on_error="ignore").items():
        if version != __version__:
            raise InputError(f"The Dask worker {worker} needs noisefilter {__version__}, and has {version}.")


def _do(work: Callable[[Any], Result], job: bytes) -> Result:
    return work(pickle.loads(job))

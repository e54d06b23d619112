"""Run independent fits side by side, with the same results on any number of cores."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")

logger = logging.getLogger(__name__)
SECONDS_BETWEEN_PROGRESS_LINES = 5


def thread_count() -> int:
    """The cores to use: all of them, unless OMP_NUM_THREADS asks for fewer."""
    requested = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(requested)) if requested.isdigit() else cpu_count()


@cache
def _native_pools() -> ThreadpoolController:
    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[object]:
    """Threaded BLAS rounds differently for each number of threads."""
    return _native_pools().limit(limits=1, user_api="blas")


def fit_in_threads(fit: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Call `fit` on each job, one core per job, and log progress if it takes long."""

    def on_one_core(job: Job) -> Result:
        with _native_pools().limit(limits=1, user_api="openmp"):
            return fit(job)

    results = []
    last_line = time.monotonic()
    pool = Parallel(n_jobs=thread_count(), backend="threading", return_as="generator")
    with single_threaded_blas():
        for result in pool(delayed(on_one_core)(job) for job in jobs):
            results.append(result)
            if time.monotonic() - last_line > SECONDS_BETWEEN_PROGRESS_LINES:
                logger.info("  %d of %d fits done", len(results), len(jobs))
                last_line = time.monotonic()
    return results

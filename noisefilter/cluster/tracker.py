"""Run XGBoost's tracker in a child of the scheduler: it aborts its process if a worker dies while joining."""

import asyncio
import multiprocessing
import os
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache
from threading import Thread
from typing import Any

from distributed import Scheduler
from xgboost.tracker import RabitTracker


async def start_tracker(n_workers: int, seconds: int, dask_scheduler: Scheduler) -> dict[str, Any]:
    """For `run_on_scheduler`. Returns the arguments with which the workers join."""
    call = (_start, dask_scheduler.ip, n_workers, seconds)
    try:
        return await asyncio.wrap_future(_child().submit(*call))
    except BrokenProcessPool:  # an earlier tracker aborted it
        _child.cache_clear()
        return await asyncio.wrap_future(_child().submit(*call))


def _start(host: str, n_workers: int, seconds: int) -> dict[str, Any]:
    tracker = RabitTracker(n_workers, host, sortby="task", timeout=seconds)
    tracker.start()
    Thread(target=tracker.wait_for, daemon=True).start()
    return tracker.worker_args()


@cache
def _child() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_end_with_the_scheduler)


def _end_with_the_scheduler() -> None:
    def watch(scheduler: multiprocessing.process.BaseProcess) -> None:
        scheduler.join()
        os._exit(0)

    Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()

"""Refresh several datasets, side by side if there is a cluster."""

import logging
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any

from prefect import flow

from noisefilter.cluster.fanning import fanned_out
from noisefilter.errors import InputError
from noisefilter.flows.refreshing import refresh_dataset
from noisefilter.sources.address import without_secrets
from noisefilter.tasks.step import step
from noisefilter.unattended.dataset_file import read_dataset_file
from noisefilter.workspace.layout import Workspace

logger = logging.getLogger(__name__)
# Great Expectations and MLflow each keep state for a whole process, and a worker may have several threads.
_ONE_AT_A_TIME = Lock()


@flow(persist_result=False)
def refresh_datasets(
    dataset_files: list[str],
    workspace: str = ".noisefilter",
    scheduler: str | None = None,
    force: bool = False,
    accept: bool = False,
) -> list[dict[str, Any]]:
    """Each dataset's result, in order. One that fails gets the status `failed`, and does not stop the others."""
    folder = Workspace.open(workspace)
    shared = {"workspace": str(folder.root), "store": without_secrets(folder.tracking_uri)}
    shared_and_flags = shared | {"force": force, "accept": accept}
    calls = {file: {"dataset_file": file, **shared_and_flags} for file in dataset_files}
    # A dataset that spreads its own table needs the workers, so it must not wait for them on one.
    sent = [file for file in calls if not _has_own_scheduler(file)]
    with fanned_out(refresh_one, [calls[file] for file in sent], scheduler) as results:
        result_of = {file: partial(refresh_one, **call) for file, call in calls.items()} | dict(
            zip(sent, results, strict=True)
        )
        return [_outcome(file, result_of[file]) for file in dataset_files]


@step
def refresh_one(dataset_file: str, workspace: str, store: str, force: bool, accept: bool) -> dict[str, Any]:
    """Not in `tasks`, since it calls a flow. `store` is where the caller logs its runs."""
    return _refresh_here(dataset_file, workspace, store, force=force, accept=accept)


def _refresh_here(dataset_file: str, workspace: str, store: str, **options: Any) -> dict[str, Any]:
    if (own := without_secrets(Workspace.open(workspace, create=False).tracking_uri)) != store:
        raise InputError(f"A worker would log to {own}, not to {store}. Give it the same MLFLOW_TRACKING_URI.")
    with _ONE_AT_A_TIME:
        return refresh_dataset(dataset_file, workspace, **options)


def _has_own_scheduler(dataset_file: str) -> bool:
    try:
        return read_dataset_file(dataset_file).scheduler is not None
    except InputError:  # its own refresh reports this, and raises the alarm
        return False


def _outcome(dataset_file: str, result: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    logger.info("Refreshing %s", dataset_file)
    try:
        return {"file": dataset_file} | result()
    except Exception as error:
        return {
            "file": dataset_file,
            "status": "failed",
            "error": str(error),
            "bad_input": isinstance(error, InputError),
        }

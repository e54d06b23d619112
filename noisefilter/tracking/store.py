"""Open the MLflow store, and keep one run in it from start to end."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from mlflow import MlflowClient

from noisefilter.errors import InputError
from noisefilter.workspace.layout import Workspace


def open_store(workspace: Workspace) -> MlflowClient:
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    # With a tracking server, MLflow would print the run's address into the output of --json.
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    for chatty in ("mlflow", "alembic"):
        logging.getLogger(chatty).setLevel(logging.WARNING)
    # Processes that create the tables at the same time break each other.
    with workspace.lock("mlflow"):
        client = MlflowClient(workspace.tracking_uri)
        client.search_registered_models(max_results=1)
    return client


@dataclass(frozen=True, eq=False)
class TrackedRun:
    client: MlflowClient
    workspace: Workspace
    run_id: str


@contextmanager
def tracked_run(workspace: Workspace, experiment: str, name: str, tags: dict[str, str]) -> Iterator[TrackedRun]:
    """Start a run, and close it as finished, failed or killed."""
    client = open_store(workspace)
    run_id = client.create_run(_experiment_id(client, workspace, experiment), run_name=name, tags=tags).info.run_id
    try:
        yield TrackedRun(client, workspace, run_id)
    except Exception as error:
        client.set_tag(run_id, "failure", str(error)[:5000])
        client.set_terminated(run_id, "FAILED")
        raise
    except BaseException:
        client.set_terminated(run_id, "KILLED")
        raise
    client.set_terminated(run_id, "FINISHED")


def _experiment_id(client: MlflowClient, workspace: Workspace, name: str) -> str:
    with workspace.lock("mlflow"):
        experiment = client.get_experiment_by_name(name)
        if experiment is None:
            # A database would put artifacts under the current folder; a server chooses for itself.
            is_server = workspace.tracking_uri.startswith(("http", "databricks"))
            location = None if is_server else (workspace.artifacts / name).as_uri()
            # Without the tag, the UI opens its pages for language models.
            return client.create_experiment(name, location, {"mlflow.experimentKind": "custom_model_development"})
    if experiment.lifecycle_stage != "active":
        raise InputError(f"The MLflow experiment {name!r} was deleted. Restore it, or give the dataset another --name.")
    return experiment.experiment_id

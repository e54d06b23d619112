"""The main job."""

from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from noisefilter.evaluation.outcome import Outcome
from noisefilter.settings import Settings
from noisefilter.tasks.evaluate import evaluate
from noisefilter.tasks.ingest import ingest
from noisefilter.tasks.publish import publish
from noisefilter.tasks.retrain import retrain
from noisefilter.tasks.score import score
from noisefilter.tasks.select import select
from noisefilter.tasks.split import split
from noisefilter.tasks.validate import validate
from noisefilter.tracking.records import log_settings
from noisefilter.tracking.store import tracked_run
from noisefilter.workspace.layout import Workspace


@flow(flow_run_name="{settings.dataset_name}", persist_result=False)
def filter_labels(settings: Settings, workspace: str = ".noisefilter") -> dict[str, Any]:
    """Find the wrong labels in a table, retrain without them, and record whether that helped."""
    tags = {"dataset": settings.dataset_name, "prefect_flow_run_id": str(flow_run.id)}
    with tracked_run(Workspace.open(workspace), settings.dataset_name, settings.method, tags) as run:
        log_settings(run, settings)
        dataset = ingest(settings, run)
        validation = validate(dataset, run)
        sides = split(dataset, run.workspace)
        scored: Any = score(dataset, sides)  # mypy takes any scikit-learn estimator for a coroutine here
        noise_filter, decisions = select(dataset, sides, scored)
        models = retrain(dataset, sides, noise_filter)
        evaluation = evaluate(dataset, sides, models)
        return publish(Outcome(dataset, sides, noise_filter, decisions, models, evaluation), validation, run)

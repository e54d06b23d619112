"""The main job."""

from pathlib import Path
from typing import Any

from prefect import flow

from noisefilter.evaluation.outcome import Outcome
from noisefilter.settings import Settings
from noisefilter.tasks.evaluate import evaluate
from noisefilter.tasks.ingest import ingest_with_retries
from noisefilter.tasks.publish import publish
from noisefilter.tasks.retrain import retrain
from noisefilter.tasks.score import score
from noisefilter.tasks.select import select
from noisefilter.tasks.split import split
from noisefilter.tasks.validate import validate
from noisefilter.tracking.records import log_dataset
from noisefilter.unattended.intake import Intake
from noisefilter.unattended.job import Job, job_on


@flow(flow_run_name="{settings.dataset_name}", persist_result=False)
def filter_labels(settings: Settings, workspace: str = ".noisefilter") -> dict[str, Any]:
    """Find the wrong labels in a table, retrain without them, and record whether that helped."""
    with job_on(settings, workspace) as job:
        return validate_to_publish(job, ingest_with_retries(job))


def validate_to_publish(job: Job, intake: Intake, accepted: Path | None = None) -> dict[str, Any]:
    """`accepted` is the folder of the run whose data this data must resemble."""
    dataset = intake.dataset
    log_dataset(job.run, dataset)
    validation = validate(dataset, job.run, accepted)
    sides = split(dataset, job.workspace)
    scored: Any = score(dataset, sides)  # mypy takes any scikit-learn estimator for a coroutine here
    noise_filter, decisions = select(dataset, sides, scored)
    models = retrain(dataset, sides, noise_filter)
    evaluation = evaluate(dataset, sides, models)
    return publish(job, intake, validation, Outcome(dataset, sides, noise_filter, decisions, models, evaluation))

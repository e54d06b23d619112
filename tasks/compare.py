"""The steps of a comparison."""

import logging
from collections.abc import Callable
from typing import Any

from noisefilter.comparing.course import Course, lay_out_course
from noisefilter.comparing.plan import Plan
from noisefilter.comparing.ranking import rank_trials
from noisefilter.comparing.trial import Trial, dataset_for, run_trial
from noisefilter.reading.dataset import Dataset
from noisefilter.reading.loading import load_dataset
from noisefilter.settings import Settings
from noisefilter.tasks.step import step
from noisefilter.tracking.comparisons import experiment_of, log_ranking, log_trial, nested_run
from noisefilter.tracking.records import log_dataset, log_settings
from noisefilter.tracking.store import TrackedRun

logger = logging.getLogger(__name__)


@step
def read(settings: Settings, run: TrackedRun) -> Dataset:
    """Read the source as it is, and log its digest."""
    dataset = load_dataset(settings)
    log_dataset(run, dataset)
    return dataset


@step
def lay_out(dataset: Dataset, plan: Plan) -> Course:
    """Split, inject any noise, and choose the methods."""
    course = lay_out_course(dataset, plan)
    for sentence in course.entrants.slow:
        logger.warning("%s", sentence)
    return course


@step
def try_method(course: Course, method: str) -> Trial:
    """Filter and retrain. This is the step that a cluster's workers take."""
    return run_trial(course, method)


@step
def record(
    course: Course, method: str, result: Callable[[], Trial], parent: TrackedRun, tags: dict[str, str]
) -> tuple[Trial, str]:
    """Wait for a method's result in a nested run. Also returns that run's ID."""
    methods, settings = course.entrants.methods, dataset_for(course, method).settings
    logger.info("Trying %s (%d of %d)", method, methods.index(method) + 1, len(methods))
    with nested_run(parent, experiment_of(settings), method, tags) as run:
        log_settings(run, settings)
        trial = result()
        log_trial(run, trial.figures)
        return trial, run.run_id


@step
def rank(course: Course, tried: list[tuple[Trial, str]], parent: TrackedRun) -> dict[str, Any]:
    """Rank the methods, and log each one's standing."""
    result = rank_trials(course, [trial for trial, _ in tried])
    run_ids = {trial.method: run_id for trial, run_id in tried}
    for entry in result["ranking"]:
        entry["run_id"] = run_ids.get(entry["method"])
    result |= {"run_id": parent.run_id, "experiment": experiment_of(course.dataset.settings)}
    log_ranking(parent, result)
    return result

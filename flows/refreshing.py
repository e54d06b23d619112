"""The job that schedules and label events start."""

from pathlib import Path
from typing import Any

from prefect import flow
from prefect.states import Completed

from noisefilter.flows.filtering import validate_to_publish
from noisefilter.report.wording import headline
from noisefilter.tasks.detect_change import detect_change
from noisefilter.tasks.ingest import ingest_with_retries
from noisefilter.unattended.dataset_file import read_dataset_file
from noisefilter.unattended.job import Job, alerting, job_on
from noisefilter.unattended.unchanged import unchanged_on_disk
from noisefilter.workspace.run_record import latest_folder


@flow(persist_result=False)
def refresh_dataset(
    dataset_file: str,
    workspace: str = ".noisefilter",
    trigger: str = "manual",
    force: bool = False,
    accept: bool = False,
) -> dict[str, Any]:
    """Filter and retrain if the dataset's data, labels or settings have changed.

    Args:
        dataset_file: The dataset's TOML file. It is read anew each time, so no password is a parameter.
        workspace: Where runs, labels and snapshots are kept.
        trigger: What started this, for the record.
        force: Run even if nothing has changed.
        accept: Take the data as it is now, however unlike the last accepted data.
    """
    with alerting(Path(dataset_file).stem):
        settings = read_dataset_file(dataset_file)
    with job_on(settings, workspace, trigger, accepts_change=accept) as job:
        return _with_message(_refresh(job, may_skip=not (force or accept)))


def _refresh(job: Job, *, may_skip: bool) -> dict[str, Any]:
    if may_skip and (unchanged := unchanged_on_disk(job.settings, job.workspace)):
        return unchanged
    intake = ingest_with_retries(job)
    if may_skip and (unchanged := detect_change(job, intake)):
        return unchanged
    accepted = None if job.accepts_change else latest_folder(job.workspace, job.settings.dataset_name)
    return validate_to_publish(job, intake, accepted)


def _with_message(result: dict[str, Any]) -> Any:
    """Prefect shows a returned state's name and message, and hands its data to the caller."""
    if result["status"] == "unchanged":
        return Completed(name="Unchanged", message=result["reason"], data=result)
    fate = "is the champion" if result["promoted"] else "was not promoted"
    message = f"{headline(result)} Version {result['model_version']} {fate}. {result['promotion']['reason']}"
    return Completed(message=message, data=result)

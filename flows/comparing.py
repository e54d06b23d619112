"""Try several methods on one table."""

from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from noisefilter.cluster.fanning import fanned_out
from noisefilter.comparing.plan import Plan
from noisefilter.errors import InputError
from noisefilter.settings import Settings
from noisefilter.tasks.compare import lay_out, rank, read, record, try_method
from noisefilter.tasks.validate import validate
from noisefilter.tracking.comparisons import experiment_of, log_plan
from noisefilter.tracking.store import tracked_run
from noisefilter.unattended.job import close_abandoned
from noisefilter.workspace.attempts import attempt
from noisefilter.workspace.layout import Workspace


@flow(flow_run_name="{settings.dataset_name}", persist_result=False)
def compare_methods(
    settings: Settings, plan: Plan, workspace: str = ".noisefilter", scheduler: str | None = None
) -> dict[str, Any]:
    """Rank methods by the error of a model trained after each. No model is registered."""
    if settings.scheduler is not None:  # there it would spread the table, of which each method needs the whole
        raise InputError("A comparison takes its scheduler as the argument `scheduler`, and not in the settings.")
    folder, experiment = Workspace.open(workspace), experiment_of(settings)
    with attempt(folder, dataset=experiment, flow_run_id=str(flow_run.id)) as current:
        close_abandoned(folder)
        tags = {"attempt": current.token, "prefect_flow_run_id": str(flow_run.id)}
        with tracked_run(folder, experiment, "comparison", tags) as run:
            log_plan(run, settings, plan)
            dataset = read(settings, run)
            validate(dataset, run)
            course = lay_out(dataset, plan)
            methods = course.entrants.methods
            calls = [{"course": course, "method": name} for name in methods]
            with fanned_out(try_method, calls, scheduler) as results:
                tried = [record(course, name, result, run, tags) for name, result in zip(methods, results, strict=True)]
            return rank(course, tried, run)

"""Write a run's files, log them, and make its model the one that serves."""

import json
from typing import Any

from noisefilter.evaluation.outcome import Outcome
from noisefilter.reading.writing import write_table
from noisefilter.report.page import render_report
from noisefilter.tracking.records import log_outcome
from noisefilter.tracking.registry import package_model, promote, register_model
from noisefilter.tracking.store import TrackedRun
from noisefilter.validation.checking import Validation


def publish_outcome(run: TrackedRun, outcome: Outcome, validation: Validation) -> dict[str, Any]:
    """Return what `run --json` prints. The alias moves last, so a failure leaves the previous model serving."""
    settings, name = outcome.dataset.settings, outcome.dataset.settings.dataset_name
    result = outcome.facts | {"run_id": run.run_id, "output_dir": str(run.workspace.runs / run.run_id)}
    with run.workspace.writing_run(run.run_id) as folder:
        outcome.decisions.to_parquet(folder / "decisions.parquet", index=False)
        outcome.noise_filter.selection_curve_.to_csv(folder / "selection_curve.csv", index=False)
        (folder / "report.html").write_text(render_report(outcome, result), encoding="utf-8")
        (folder / "settings.json").write_text(settings.model_dump_json(indent=1), encoding="utf-8")
        (folder / "validation.json").write_text(json.dumps(validation.result, indent=1), encoding="utf-8")
        package_model(outcome.model, outcome.dataset, folder / "model")
        log_outcome(run, outcome)
        run.client.log_artifacts(run.run_id, str(folder))
        # After the upload: the cleaned table is the user's data, and stays out of the tracking store.
        cleaned = outcome.cleaned_table()
        write_table(cleaned, folder / "cleaned.parquet")
        for suffix in sorted(set(settings.formats) - {"parquet"}):
            write_table(cleaned, folder / f"cleaned.{suffix}")
            write_table(outcome.decisions, folder / f"decisions.{suffix}")
    model_version = register_model(run, name)
    promote(run, name, model_version)
    return result | {"promoted": True, "model_uri": f"models:/{name}/{model_version}"}

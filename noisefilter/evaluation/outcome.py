"""What a run found and did, in the forms that are stored, logged and printed."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.estimators.noise_filter import NoiseFilter
from noisefilter.evaluation.experiment import Evaluation
from noisefilter.evaluation.judges import FEWEST_TRUSTED_JUDGES
from noisefilter.evaluation.retraining import ModelPair
from noisefilter.evaluation.split import Split
from noisefilter.labels.overruling import overruled
from noisefilter.labels.standing import people_facts
from noisefilter.preparing.cells import as_text
from noisefilter.preparing.forms import Form, content_of_type
from noisefilter.preparing.recording import spelled_like
from noisefilter.reading.dataset import Dataset
from noisefilter.selection.decisions import with_corrections
from noisefilter.training.model import TableModel


def label_facts(dataset: Dataset) -> dict[str, Any]:
    """What the result of every command that reads a labelled table opens with."""
    return {
        "status": "completed",
        "dataset": dataset.settings.dataset_name,
        "target": dataset.settings.target,
        "task": dataset.coding.task,
        "task_reason": dataset.coding.reason,
    }


def filter_facts(dataset: Dataset, noise_filter: NoiseFilter, decisions: pd.DataFrame) -> dict[str, Any]:
    """What the filter proposes. This is all that `scan` reports."""
    actions = decisions["action"].value_counts()
    return label_facts(dataset) | {
        "method": dataset.settings.method,
        "rows": len(decisions),
        "columns": dataset.table.shape[1],
        "reading": dataset.notes,
        "rows_flagged": int(actions.get("drop", 0) + actions.get("relabel", 0)),
        "rows_dropped": int(actions.get("drop", 0)),
        "rows_relabelled": int(actions.get("relabel", 0)),
        "unassessed": decisions.loc[decisions["action"] == "unassessed", "reason"].value_counts().to_dict(),
        "rho_star": noise_filter.rho_star_,
        "kept_share": noise_filter.kept_share_,
        "cut_source": noise_filter.cut_source_,
        "effective": noise_filter.effective_,
        "noise_rate": noise_filter.noise_rate_,
        "noise_is_proven": noise_filter.noise_is_proven_,
        "set_aside": noise_filter.set_aside_,
        "notes": list(noise_filter.notes_),
    }


@dataclass(frozen=True, eq=False)
class Outcome:
    dataset: Dataset
    split: Split
    noise_filter: NoiseFilter
    proposed: pd.DataFrame
    models: ModelPair
    evaluation: Evaluation

    @property
    def model(self) -> TableModel:
        """The one to publish."""
        return self.models.after if self.evaluation.applied else self.models.before

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """The proposals, with each row's side of the split and what was really done with it."""
        proposed = overruled(self.proposed, self.dataset)
        action, weight = proposed["action"], proposed["weight"]
        if not self.evaluation.applied:
            action = action.where((action == "unassessed") | self.dataset.marked("kind", "wrong"), "keep")
            weight = self.dataset.weights * self.dataset.labels.notna().to_numpy()
        side = pd.array(["train", "holdout"], dtype="str").take(self.split.held_out.astype(np.intp))
        return proposed.assign(split=side, applied_action=action, applied_weight=weight)

    def cleaned_table(self) -> pd.DataFrame:
        """The source's rows that were not dropped, as the user saved them, with their weight and side."""
        decisions, settings = self.decisions, self.dataset.settings
        table = (self.dataset.table if self.dataset.as_saved is None else self.dataset.as_saved).reset_index(drop=True)
        relabelled = (decisions["applied_action"] == "relabel").to_numpy()
        labels, suggested = table[settings.target], decisions["suggested_label"]
        values = self.dataset.labels.reset_index(drop=True)
        if relabelled.any() and (content_of_type(labels), content_of_type(values)) == ("text", "number"):  # "12 kg"
            form = self.dataset.schema.forms.get(settings.target, Form("number"))
            numbers = with_corrections(values, relabelled, suggested)[relabelled]
            suggested = spelled_like(numbers, labels, values, form).reindex(labels.index)
        elif labels.dtype == "str":
            suggested = as_text(suggested)
        table[settings.target] = with_corrections(labels, relabelled, suggested)
        added = {"row_id": decisions["row_id"], "weight": decisions["applied_weight"], "split": decisions["split"]}
        if settings.id == "row_id":
            del added["row_id"]
        for name, values in added.items():
            free_name = name
            while free_name in table.columns:
                free_name = f"noisefilter_{free_name}"
            table[free_name] = values
        return table[(decisions["applied_action"] != "drop").to_numpy()]

    @cached_property
    def facts(self) -> dict[str, Any]:
        evaluation, done = self.evaluation, self.decisions["applied_action"]
        facts = filter_facts(self.dataset, self.noise_filter, self.decisions)
        if not self.model.took_weights:
            facts["notes"].append("The estimator takes no sample weights, so filtering could only remove rows.")
        if (
            self.dataset.settings.trusted_at_random or self.dataset.checked_at_random.any()
        ) and evaluation.basis == "noisy labels":
            facts["notes"].append(f"Under {FEWEST_TRUSTED_JUDGES} trusted rows were held out: too few to judge by.")
        if evaluation.comparison.shifted_mean:
            facts["notes"].append(
                "Filtering moved the average prediction. Noisy labels cannot say if that removed a bias or made one."
            )
        return facts | {
            "rows_dropped": int((done == "drop").sum()),
            "rows_relabelled": int((done == "relabel").sum()),
            "rows_held_out": int(self.split.held_out.sum()),
            "metric": evaluation.metric,
            "error_before": evaluation.before[evaluation.metric],
            "error_after": evaluation.after[evaluation.metric],
            "metrics_before": evaluation.before,
            "metrics_after": evaluation.after,
            "verdict": evaluation.comparison.verdict,
            "verdict_basis": evaluation.basis,
            "verdict_measure": evaluation.comparison.measure,
            "verdict_rows": evaluation.rows,
            "cross_fitted": evaluation.cross_fitted,
            "gain": asdict(evaluation.comparison.gain),
            "filter_changed_training": self.models.differ,
            "applied": evaluation.applied,
            "refitted": self.dataset.settings.refit,
            "people": people_facts(self.dataset.people and self.dataset.people.standing),
        }

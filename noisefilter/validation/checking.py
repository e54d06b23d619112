"""Run the suite, and put its failures into words."""

from dataclasses import dataclass
from typing import Any

import great_expectations as gx
from great_expectations.data_context.types.base import ProgressBarsConfig

from noisefilter.errors import listing
from noisefilter.reading.dataset import Dataset
from noisefilter.validation.suite import derive_expectations


@dataclass(frozen=True)
class Validation:
    """`suite` and `result` are Great Expectations' own JSON."""

    suite: dict[str, Any]
    result: dict[str, Any]
    failures: list[str]


def validate_dataset(dataset: Dataset) -> Validation:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("source").add_dataframe_asset("table")
    batch = asset.add_batch_definition_whole_dataframe("all rows").get_batch(
        {"dataframe": dataset.table.reset_index(drop=True)}
    )
    suite = gx.ExpectationSuite(dataset.settings.dataset_name, expectations=derive_expectations(dataset))
    result = batch.validate(suite, result_format="SUMMARY").to_json_dict()
    failures = [_describe(entry, dataset) for entry in result["results"] if not entry["success"]]
    return Validation(suite.to_json_dict(), result, failures)


def _describe(entry: dict[str, Any], dataset: Dataset) -> str:
    rule, found = entry["expectation_config"]["description"], entry["result"]
    if positions := found.get("partial_unexpected_index_list"):
        column = entry["expectation_config"]["kwargs"]["column"]
        values = dataset.table[column].iloc[positions].dropna().unique()
        by_id = dataset.settings.id not in (None, column)
        shown = listing(dataset.table.index[positions[:5]] if by_id else positions[:5])
        others = found["unexpected_count"] - len(positions[:5])
        rows = f"{shown} and {others:,} more" if others else shown
        where = f"the rows with ID {rows}" if by_id else f"rows {rows} (counting from 0)"
        return f"{rule}, but has {listing(values) or 'nothing'} in {where}."
    if "observed_value" in found:
        return (
            f"{rule}." if isinstance(found["observed_value"], float) else f"{rule}, and has {found['observed_value']}."
        )
    # A check that could not run has an empty result, and its cause is elsewhere.
    causes = [info["exception_message"] for info in entry["exception_info"].values() if isinstance(info, dict)]
    return f"{rule}, which could not be checked: {'; '.join(causes)}"

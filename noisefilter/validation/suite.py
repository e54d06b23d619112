"""Derive the expectations from a table and its settings. Each one's description is the message for its failure."""

import sys

import great_expectations.expectations as gxe
import numpy as np
import pandas as pd
from great_expectations.expectations.expectation import Expectation
from pandas.api.types import is_numeric_dtype

from noisefilter.estimators.eligibility import FEWEST_ROWS
from noisefilter.preparing.cells import as_numbers, cell_text, positions_among
from noisefilter.preparing.labels import guess_task
from noisefilter.reading.dataset import Dataset

NUMBER_PATTERN = r"^\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?\s*$"
# A column of integers changes its type as soon as it has a gap or a fraction.
# The keys are pandas' names for the types, and the values those of Great Expectations.
NUMBER_TYPES = {"int64": "int64", "Int64": "Int64Dtype", "float64": "float64", "Float64": "Float64Dtype"}
# Each expectation costs milliseconds, which adds up on a very wide table.
MOST_TYPE_EXPECTATIONS = 100


def derive_expectations(dataset: Dataset) -> list[Expectation]:
    settings, table = dataset.settings, dataset.table
    expectations: list[Expectation] = [
        gxe.ExpectTableColumnsToMatchSet(
            column_set=list(table.columns), exact_match=False, description="The table must have all its columns"
        ),
        gxe.ExpectTableRowCountToBeBetween(
            min_value=FEWEST_ROWS, description=f"The table needs at least {FEWEST_ROWS} rows"
        ),
        *_label_expectations(dataset),
    ]
    for part in ("id", "time", "weight"):
        if (column := settings.named_columns.get(part)) is not None:
            rule = f"Column {column!r} must give every row its {part}"
            expectations.append(gxe.ExpectColumnValuesToNotBeNull(column=column, description=rule))
    if settings.id is not None:
        rule = f"Column {settings.id!r} must not repeat an ID"
        expectations.append(gxe.ExpectColumnValuesToBeUnique(column=settings.id, description=rule))
    if settings.weight is not None:
        expectations.append(_finite_numbers(table[settings.weight], "weights of 0 or more", lowest=0))
    for name, dtype in dataset.features.dtypes[:MOST_TYPE_EXPECTATIONS].astype(str).items():
        if dtype == "str":
            rule = f"Column {name!r} must hold text"
            expectations.append(gxe.ExpectColumnValuesToBeOfType(column=name, type_=dtype, description=rule))
        elif dtype in NUMBER_TYPES:
            rule = f"Column {name!r} must hold numbers"
            expectations.append(
                gxe.ExpectColumnValuesToBeInTypeList(
                    column=name, type_list=list(NUMBER_TYPES.values()), description=rule
                )
            )
    return expectations


def _label_expectations(dataset: Dataset) -> list[Expectation]:
    settings, labels = dataset.settings, dataset.labels
    name = settings.target
    expectations: list[Expectation] = [
        gxe.ExpectColumnUniqueValueCountToBeBetween(
            column=name, min_value=2, description=f"Column {name!r} needs at least 2 different labels"
        )
    ]
    if len(labels) >= FEWEST_ROWS:
        rule = f"Column {name!r} needs a label in at least {FEWEST_ROWS} rows, and has {labels.count()}"
        share = (FEWEST_ROWS - 0.5) / len(labels)
        expectations.append(
            gxe.ExpectColumnProportionOfNonNullValuesToBeBetween(column=name, min_value=share, description=rule)
        )
    if settings.order is not None:
        grades = {*settings.order, *map(cell_text, as_numbers(pd.Series(settings.order)))}
        present = pd.Series(labels.dropna().unique())
        allowed = present[~np.isnan(positions_among(present, grades))].tolist()
        rule = f"Column {name!r} must hold only the grades in the given order"
        expectations.append(
            gxe.ExpectColumnValuesToBeInSet(column=name, value_set=allowed or settings.order, description=rule)
        )
    elif guess_task(labels, settings.task)[0] == "regression":
        expectations.append(_finite_numbers(labels, "finite numbers"))
    return expectations


def _finite_numbers(cells: pd.Series, wanted: str, lowest: float = -sys.float_info.max) -> Expectation:
    rule = f"Column {cells.name!r} must hold {wanted}"
    if not is_numeric_dtype(cells):
        return gxe.ExpectColumnValuesToMatchRegex(column=cells.name, regex=NUMBER_PATTERN, description=rule)
    highest = sys.float_info.max
    return gxe.ExpectColumnValuesToBeBetween(column=cells.name, min_value=lowest, max_value=highest, description=rule)

"""Decide what kind of label a column holds, and map labels to numbers and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_bool_dtype, is_numeric_dtype

from noisefilter.errors import InputError, listing, nearest_hint
from noisefilter.preparing.cells import as_numbers, cell_text, positions_among

Task = Literal["regression", "ordinal", "classification"]
TASKS: tuple[Task, ...] = ("regression", "ordinal", "classification")
MOST_WHOLE_NUMBER_CLASSES = 20
MOST_CLASSES = 1000


def guess_task(labels: pd.Series, task: str = "auto", order: Sequence[Any] | None = None) -> tuple[Task, str]:
    """Return the task and the reason for it."""
    if task in TASKS:
        return task, "as requested"
    if task != "auto":
        raise InputError(f"There is no task {task!r}. {nearest_hint(str(task), ('auto', *TASKS))}")
    if order is not None:
        return "ordinal", "an order of grades was given"
    if isinstance(labels.dtype, pd.CategoricalDtype):
        if labels.dtype.ordered:
            return "ordinal", "the labels are ordered categories"
        return "classification", "the labels are categories"

    values = pd.Series(labels.dropna().unique())
    numbers = as_numbers(values)
    if len(values) <= 2:
        return "classification", "the labels take two values"
    if infer_dtype(values) not in ("integer", "floating", "mixed-integer-float", "decimal"):
        # A few stray words among many numbers are typing errors, not classes.
        if np.isfinite(numbers).sum() > max(MOST_WHOLE_NUMBER_CLASSES, 0.8 * len(values)):
            return "regression", f"the labels are {len(values):,} different numbers"
        return "classification", "the labels are text"
    if (numbers != np.round(numbers)).any():
        return "regression", "the labels have fractions"
    if len(values) <= min(MOST_WHOLE_NUMBER_CLASSES, labels.count() / 2):
        return "classification", f"the labels are only {len(values)} different whole numbers"
    return "regression", f"the labels are {len(values):,} different numbers"


@dataclass(frozen=True, eq=False)
class LabelCoding:
    """Numbers stand for themselves; classes and grades stand for their position in `classes`."""

    task: Task
    reason: str
    classes: pd.Index

    @classmethod
    def learn(cls, labels: pd.Series, task: str = "auto", order: Sequence[Any] | None = None) -> Self:
        if labels.isna().all():
            raise InputError(f"{_name(labels)} holds no labels: every value is missing (NaN).")
        kind, reason = guess_task(labels, task, order)
        if order is not None and kind != "ordinal":
            raise InputError(f"An order of grades was given, but the task is {kind}. Use the task 'ordinal'.")
        if kind == "regression":
            return cls(kind, reason, pd.Index([]))

        present = _distinct(labels)
        if is_numeric_dtype(present) and np.isinf(present.to_numpy(dtype=float)).any():
            raise InputError(f"{_name(labels)} holds infinity, which is no class or grade.")
        if len(present) > MOST_CLASSES:
            raise InputError(
                f"{_name(labels)} has {len(present):,} different values, and at most {MOST_CLASSES:,} classes or "
                "grades are supported. If it is a quantity, use the task 'regression'."
            )
        return cls(kind, reason, _grades(labels, present, order) if kind == "ordinal" else present)

    def encode(self, labels: pd.Series) -> np.ndarray:
        """Return the labels as floats: NaN where one is missing, or is a class not seen before."""
        if self.task != "regression":
            return positions_among(labels, self.classes)
        numbers = as_numbers(labels)
        unusable = labels[labels.notna().to_numpy() & ~np.isfinite(numbers)]
        if len(unusable):
            raise InputError(
                f"{_name(labels)} must hold finite numbers for regression, but has {listing(unusable.unique())} "
                f"in rows {listing(unusable.index)}. Correct them or leave them blank."
            )
        return numbers

    def decode(self, codes: np.ndarray) -> np.ndarray:
        """Return labels as the user wrote them. A fractional rank goes to the nearest grade."""
        if self.task == "regression":
            return codes
        return self.classes.to_numpy()[self.nearest_code(codes)]

    def nearest_code(self, ranks: np.ndarray) -> np.ndarray:
        return np.clip(np.rint(ranks), 0, len(self.classes) - 1).astype(np.intp)

    def to_json(self) -> dict[str, Any]:
        plain = [value if isinstance(value, bool | int | float) else str(value) for value in self.classes.tolist()]
        return {"task": self.task, "reason": self.reason, "classes": plain}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(stored["task"], stored["reason"], pd.Index(stored["classes"]))


def _name(labels: pd.Series) -> str:
    return "y" if labels.name is None else f"Column {labels.name!r}"


def _distinct(labels: pd.Series) -> pd.Index:
    by_spelling = {cell_text(value): value for value in labels.dropna().unique()}
    values = pd.Index(list(by_spelling.values()), tupleize_cols=False)
    return values.sort_values(key=(lambda mixed: mixed.map(cell_text)) if values.dtype == object else None)


def _grades(labels: pd.Series, present: pd.Index, order: Sequence[Any] | None) -> pd.Index:
    if order is None and isinstance(labels.dtype, pd.CategoricalDtype) and labels.dtype.ordered:
        return labels.dtype.categories
    if order is None:
        numbers = as_numbers(pd.Series(present))
        if np.isnan(numbers).any():
            raise InputError(
                f"{_name(labels)} holds grades written as words ({listing(present)}), so their order must be given, "
                "lowest first: order=[...] in Python, or --order on the command line."
            )
        return present[np.argsort(numbers, kind="stable")]

    wanted = pd.Series(list(order), dtype=object)
    if is_numeric_dtype(present) and not is_bool_dtype(present) and np.isfinite(as_numbers(wanted)).all():
        wanted = pd.to_numeric(wanted)  # the command line gives every grade as text
    spellings = [cell_text(grade) for grade in wanted]
    if len(set(spellings)) < len(spellings):
        raise InputError(f"The order of grades names one twice: {listing(spellings, most=20)}.")
    as_given = {cell_text(value): value for value in present}
    if left_out := [value for spelling, value in as_given.items() if spelling not in spellings]:
        raise InputError(f"{_name(labels)} holds {listing(left_out)}, which the order of grades leaves out.")
    return pd.Index([as_given.get(spelling, grade) for spelling, grade in zip(spellings, wanted, strict=True)])

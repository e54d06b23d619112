"""Labelled rows in the form that every scorer and learner takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.preparing.features import Features, Table
from noisefilter.preparing.labels import LabelCoding


def take_rows(table: Table, positions: np.ndarray) -> Table:
    """Select rows by position, in the container they came in."""
    if isinstance(table, pd.DataFrame | pd.Series):
        return table.iloc[positions]
    return [table[at] for at in positions] if isinstance(table, list) else table[positions]


@dataclass(frozen=True, eq=False)
class Rows:
    """
    Attributes
    ----------
    features : Features
        The encoded features.
    labels : ndarray of float
        The number itself, or the position of the class or grade in `coding.classes`. Never missing.
    coding : LabelCoding
        The task and its classes.
    units : ndarray of int
        Rows with the same number belong in the same fold.
    source, positions
        The user's table, and where in it these rows are.
    trusted : ndarray of bool, optional
        Rows whose label is known to be right.
    predictions : ndarray, optional
        The user's own out-of-fold predictions: a number or rank per row, or one column per class.
    set_aside : list of str
        The columns of the user's table that are not features.
    fit_params : dict
        Further arguments for the `fit` of the user's own estimator.
    """

    features: Features
    labels: np.ndarray
    coding: LabelCoding
    units: np.ndarray
    source: Table
    positions: np.ndarray
    trusted: np.ndarray | None = None
    predictions: np.ndarray | None = None
    set_aside: Sequence[str] = ()
    fit_params: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def codes(self) -> np.ndarray:
        """The labels as integers, for classes and grades."""
        return self.labels.astype(np.intp)

    @property
    def n_classes(self) -> int:
        return len(self.coding.classes)

    def as_given(self) -> Table:
        """These rows of the user's table, for a model that does its own preprocessing."""
        return take_rows(self.source, self.positions)

    def own_fit_params(self) -> dict[str, Any]:
        """The fit parameters, with any that has one entry per row of the table cut down to these rows."""

        def is_per_row(value: Any) -> bool:
            return isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.shape[:1] == self.source.shape[:1]

        params = self.fit_params.items()
        return {name: take_rows(value, self.positions) if is_per_row(value) else value for name, value in params}

    def take(self, chosen: np.ndarray) -> "Rows":
        """Select rows by a boolean mask or by position."""
        if chosen.dtype == bool and chosen.all():
            return self
        at = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return replace(
            self,
            features=self.features.take(at),
            labels=self.labels[at],
            units=self.units[at],
            positions=self.positions[at],
            trusted=None if self.trusted is None else self.trusted[at],
            predictions=None if self.predictions is None else self.predictions[at],
        )

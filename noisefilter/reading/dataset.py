"""A table together with the settings that say what each column is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, listing
from noisefilter.preparing.cells import as_numbers
from noisefilter.preparing.features import FeatureEncoder
from noisefilter.preparing.forms import Form, read_column
from noisefilter.preparing.inputs import check_mask, check_weights
from noisefilter.preparing.labels import LabelCoding
from noisefilter.preparing.schema import Schema
from noisefilter.reading.digests import row_digests
from noisefilter.settings import Settings


@dataclass(frozen=True, eq=False)
class People:
    """The dataset's added labels and reviews: all of them with their `standing`, and those `in_force`."""

    standing: pd.DataFrame
    in_force: pd.DataFrame
    source: "Dataset"

    def per_row(self, field: str) -> pd.Series:
        """A field of the entry in force for each row of the table, with gaps where there is none."""
        return self.in_force[field].set_axis(self.in_force["position"]).reindex(pd.RangeIndex(len(self.source.table)))


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` is the source with people's labels in place, by row ID. `test` is the user's clean test table, if any.

    `as_saved`, `schema` and `notes` are those of `Table`. `settings` spell each column's name as the table does.
    With a scheduler in the settings, `table` and `as_saved` are Partitioned.
    """

    settings: Settings
    table: pd.DataFrame
    test: pd.DataFrame | None = None
    as_saved: pd.DataFrame | None = None
    schema: Schema = field(default_factory=Schema)
    notes: list[str] = field(default_factory=list)
    people: People | None = None

    @property
    def source(self) -> "Dataset":
        """Without people's labels."""
        return self if self.people is None else self.people.source

    @cached_property
    def features(self) -> pd.DataFrame:
        # The time column stays a feature unless it is excluded: labels often drift with it.
        parts = [column for part, column in self.settings.named_columns.items() if part != "time"]
        return self.table.drop(columns=[*parts, *self.settings.exclude])

    @property
    def labels(self) -> pd.Series:
        return self.table[self.settings.target]

    @cached_property
    def coding(self) -> LabelCoding:
        return LabelCoding.learn(self.labels, self.settings.task, self.settings.order)

    @cached_property
    def encoded_labels(self) -> np.ndarray:
        return self.coding.encode(self.labels)

    @cached_property
    def encoder(self) -> FeatureEncoder:
        """Learned from every labelled row, so it must not serve a model that held-out rows will judge."""
        labelled = ~np.isnan(self.encoded_labels)
        return FeatureEncoder.learn(self.features[labelled], self.encoded_labels[labelled], self.coding.has_classes)

    @cached_property
    def stated_weights(self) -> np.ndarray:
        column = self.column("weight")
        return check_weights(None if column is None else as_numbers(column), self.table)

    @cached_property
    def weights(self) -> np.ndarray:
        """The user's own, and 0 where a reviewer marked the label as wrong."""
        return np.where(self.marked("kind", "wrong"), 0.0, self.stated_weights)

    @cached_property
    def trusted(self) -> np.ndarray:
        return self._trusted_in_source | self.marked("trusted")

    @cached_property
    def checked_at_random(self) -> np.ndarray:
        """The trusted rows that may judge a model."""
        return (self._trusted_in_source & self.settings.trusted_at_random) | self.marked("at_random")

    @cached_property
    def _trusted_in_source(self) -> np.ndarray:
        column = self.column("trusted")
        if column is not None and not len((as_flags := read_column(column, Form("flag"))).strays):
            column = as_flags.values
        return check_mask(column, self.table, f"Column {self.settings.trusted!r}")

    def marked(self, field: str, value: object = True) -> np.ndarray:
        """The rows whose added label or review has this value in this field."""
        if self.people is None:
            return np.zeros(len(self.table), dtype=bool)
        return (self.people.per_row(field) == value).to_numpy(dtype=bool)

    def column(self, part: str, rows: Any = slice(None)) -> pd.Series | None:
        """The column that plays this part (`group`, `time`...), or None."""
        name = getattr(self.settings, part)
        return None if name is None else self.table[name].iloc[rows]

    @cached_property
    def digest_per_row(self) -> np.ndarray:
        return row_digests(self.table)

    @cached_property
    def id_digests(self) -> np.ndarray:
        return row_digests(self.table[[self.settings.id]].astype("str"))

    def digests_by(self, columns: Iterable[str]) -> np.ndarray:
        """One number per row, equal for rows that agree in these columns."""
        names = tuple(columns)
        if names not in self._digests:
            self._digests[names] = row_digests(self.table[list(names)])
        return self._digests[names]

    @cached_property
    def _digests(self) -> dict[tuple[str, ...], np.ndarray]:
        return {}

    @cached_property
    def digest(self) -> str:
        """Changes with any cell, column name or the order of rows."""
        return sha256(repr(list(self.table.columns)).encode() + self.digest_per_row.tobytes()).hexdigest()


def check_ids(dataset: Dataset) -> None:
    ids = dataset.table.index
    if len(bad := np.flatnonzero(ids.isna() | ids.duplicated(keep=False))):
        raise InputError(
            f"Column {dataset.settings.id!r} must give each row its own ID, but has {listing(ids[bad].unique())} "
            f"in rows {listing(bad)} (counting from 0)."
        )


def check_ids_and_labels(dataset: Dataset) -> None:
    """For work that skips the validation suite."""
    check_ids(dataset)
    labels = dataset.labels
    if pd.Series(dataset.encoded_labels).nunique() < 2:
        raise InputError(
            f"Column {labels.name!r} needs at least 2 different labels, and has only {listing(labels.dropna()[:1])}."
        )

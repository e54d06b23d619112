"""A table together with the settings that say what each column is."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, listing, nearest_hint
from noisefilter.preparing.cells import as_numbers, factorize_text
from noisefilter.preparing.inputs import check_mask, check_weights
from noisefilter.preparing.labels import LabelCoding
from noisefilter.reading.tables import read_table
from noisefilter.settings import Settings


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` is the source as read, indexed by row ID. `test` is the user's clean test table, if any."""

    settings: Settings
    table: pd.DataFrame
    test: pd.DataFrame | None = None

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
    def weights(self) -> np.ndarray:
        column = self.column("weight")
        return check_weights(None if column is None else as_numbers(column), self.table)

    @cached_property
    def trusted(self) -> np.ndarray:
        return check_mask(self.column("trusted"), self.table, f"Column {self.settings.trusted!r}")

    def column(self, part: str, rows: Any = slice(None)) -> pd.Series | None:
        """The column that plays this part (`group`, `time`...), or None."""
        name = getattr(self.settings, part)
        return None if name is None else self.table[name].iloc[rows]

    @cached_property
    def digest(self) -> str:
        """Changes with any cell, column name or the order of rows."""
        return sha256(repr(list(self.table.columns)).encode() + row_digests(self.table).tobytes()).hexdigest()


def load_dataset(settings: Settings) -> Dataset:
    identifiers = tuple(column for column in (settings.id, settings.group) if column)
    table = read_table(settings.source, as_text=identifiers)
    for part, column in [*settings.named_columns.items(), *(("excluded", column) for column in settings.exclude)]:
        _require_column(table, column, part, settings.source)
    if settings.id is not None:
        table = table.set_axis(pd.Index(table[settings.id]).rename(None))
    if settings.test is None:
        return Dataset(settings, table)
    test = read_table(settings.test, as_text=identifiers)
    _require_column(test, settings.target, "target", settings.test)
    return Dataset(settings, table, test)


def check_ids(dataset: Dataset) -> None:
    """For work that skips the validation suite."""
    ids = dataset.table.index
    if len(bad := np.flatnonzero(ids.isna() | ids.duplicated(keep=False))):
        raise InputError(
            f"Column {dataset.settings.id!r} must give each row its own ID, but has {listing(ids[bad].unique())} "
            f"in rows {listing(bad)} (counting from 0)."
        )


def _require_column(table: pd.DataFrame, column: str, part: str, source: str) -> None:
    if column not in table.columns:
        raise InputError(f"The {part} column {column!r} is not in {source}. {nearest_hint(column, table.columns)}")


def row_digests(table: pd.DataFrame) -> np.ndarray:
    """One 64-bit number per row, which stays the same when a gap elsewhere turns a column of integers into floats."""
    digests = np.zeros(len(table), dtype=np.uint64)
    for _, column in table.items():
        if column.dtype.kind == "f" or (column.dtype.kind in "iu" and not (column.abs() > 2**53).any()):
            numbers = as_numbers(column)
            cells = pd.util.hash_array(np.where(np.isnan(numbers), np.nan, numbers + 0.0))
        else:
            codes, spellings = factorize_text(column)
            cells = np.append(pd.util.hash_array(spellings.to_numpy(dtype=object)), np.uint64(0))[codes]
        digests = pd.util.hash_array(digests) ^ cells
    return digests

"""Turn a frame, an array or a sparse matrix into one float matrix, the same way every time."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy import sparse

from noisefilter.errors import InputError, listing
from noisefilter.preparing.cells import as_numbers, factorize_text, positions_among
from noisefilter.preparing.columns import Kind, kind_of, reason_to_set_aside

Table = Any  # a DataFrame, a 2-D array or a CSR matrix

MOST_CATEGORIES = 1000
MOST_SPARSE_COLUMNS = 1000
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Features:
    """Float32 values with NaN for gaps. A category column holds codes, the commonest value first."""

    values: np.ndarray
    is_category: np.ndarray

    def take(self, positions: np.ndarray) -> "Features":
        return Features(self.values.take(positions, axis=0), self.is_category)


@dataclass(frozen=True)
class Column:
    name: str
    position: int
    kind: Kind
    categories: list[str] = field(default_factory=list)

    def encode(self, cells: pd.Series) -> np.ndarray:
        if self.kind == "category":
            return positions_among(cells, self.categories)
        if self.kind == "date":
            moments = pd.to_datetime(cells, errors="coerce", utc=True, format="ISO8601")
            numbers = as_numbers((moments - pd.Timestamp("2020-01-01", tz="UTC")).dt.total_seconds() / 86400)
        elif infer_dtype(cells).startswith("timedelta"):
            numbers = as_numbers(pd.to_timedelta(cells).dt.total_seconds())
        else:
            numbers = as_numbers(cells)
        unreadable = cells[np.isnan(numbers) & cells.notna().to_numpy()]
        if len(unreadable):
            raise InputError(
                f"Column {self.name!r} held {self.kind}s in training, but here has {listing(unreadable.unique())} "
                f"in rows {listing(unreadable.index)}."
            )
        return numbers


@dataclass(frozen=True)
class FeatureEncoder:
    """The columns that serve as features, and the reason for each that does not."""

    columns: list[Column]
    set_aside: dict[str, str]
    by_name: bool

    @classmethod
    def learn(cls, table: Table, labels: np.ndarray, has_classes: bool) -> Self:
        """Learn from rows that all have a label, given in encoded form."""
        if sparse.issparse(table):
            return cls._learn_sparse(table)
        by_name = isinstance(table, pd.DataFrame)
        frame = _as_frame(table)
        columns, set_aside = [], {}
        for position, (name, cells) in enumerate(frame.items()):
            kind = kind_of(cells)
            reason = reason_to_set_aside(cells, kind, labels, has_classes) if by_name else None
            if reason:
                set_aside[str(name)] = reason
            else:
                columns.append(Column(str(name), position, kind, _categories(cells) if kind == "category" else []))
        if not columns:
            reasons = "; ".join(f"{name!r} is {reason}" for name, reason in list(set_aside.items())[:10])
            raise InputError(f"No column can serve as a feature: {reasons or 'there are none beside the label'}.")
        return cls(columns, set_aside, by_name)

    @classmethod
    def _learn_sparse(cls, matrix: Table) -> Self:
        filled = np.bincount(matrix.indices, minlength=matrix.shape[1])
        fullest_first = np.argsort(-filled, kind="stable")
        columns = [Column(str(at), int(at), "number") for at in np.sort(fullest_first[:MOST_SPARSE_COLUMNS])]
        return cls(columns, {str(at): "among the emptiest" for at in fullest_first[MOST_SPARSE_COLUMNS:]}, False)

    @property
    def is_category(self) -> np.ndarray:
        return np.array([column.kind == "category" for column in self.columns])

    def encode(self, table: Table) -> Features:
        """Columns of a frame are found by name, so their order and any extra ones do not matter."""
        values = np.empty((table.shape[0], len(self.columns)), dtype=np.float32, order="F")
        for at, (column, cells) in enumerate(zip(self.columns, self._cells(table), strict=True)):
            numbers = column.encode(cells)
            values[:, at] = np.where(np.isinf(numbers), np.nan, numbers.clip(-_LARGEST_FLOAT32, _LARGEST_FLOAT32))
        return Features(np.ascontiguousarray(values), self.is_category)

    def _cells(self, table: Table) -> list[pd.Series]:
        positions = [column.position for column in self.columns]
        if sparse.issparse(table):
            return [pd.Series(cells) for cells in table[:, positions].toarray().T]
        frame = _as_frame(table)
        if self.by_name and isinstance(table, pd.DataFrame):
            position_of = {str(name): position for position, name in enumerate(frame.columns)}
            if missing := [column.name for column in self.columns if column.name not in position_of]:
                raise InputError(f"The table lacks columns that the model was trained on: {listing(missing)}.")
            positions = [position_of[column.name] for column in self.columns]
        return [frame.iloc[:, position] for position in positions]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls([Column(**column) for column in stored["columns"]], stored["set_aside"], stored["by_name"])


def _as_frame(table: Table) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        return pd.DataFrame(table, copy=False)
    names = table.columns.map(str)
    if names.has_duplicates:
        raise InputError(f"Several columns share a name: {listing(names[names.duplicated()].unique())}.")
    return table


def _categories(cells: pd.Series) -> list[str]:
    codes, spellings = factorize_text(cells)
    counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(spellings)), index=spellings)
    return list(counts.sort_index().sort_values(ascending=False, kind="stable").index[:MOST_CATEGORIES])

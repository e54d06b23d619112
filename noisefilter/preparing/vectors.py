"""Columns whose every cell is a list of numbers of one length, such as an embedding."""

from collections import Counter

import numpy as np
import pandas as pd

_SEQUENCES = (list, tuple, np.ndarray)


def holds_sequences(column: pd.Series) -> bool:
    if column.dtype != object and not isinstance(column.dtype, pd.ArrowDtype):
        return False
    filled = np.flatnonzero(column.notna())
    return len(filled) > 0 and isinstance(column.iloc[filled[0]], _SEQUENCES)


def parse_vectors(cells: pd.Series, length: int = 0) -> pd.Series:
    """An array per cell, or None where it is no list of `length` numbers. 0 stands for the commonest length."""
    vectors = [_vector(cell) for cell in cells.tolist()]
    lengths = Counter(len(vector) for vector in vectors if vector is not None)
    length = length or max(lengths, key=lengths.__getitem__, default=0)
    fitting = (vector if vector is not None and len(vector) == length else None for vector in vectors)
    return pd.Series(np.fromiter(fitting, dtype=object, count=len(cells)), index=cells.index, name=cells.name)


def vector_length(vectors: pd.Series) -> int:
    return next((len(vector) for vector in vectors if vector is not None), 0)


def stacked(vectors: pd.Series, length: int) -> np.ndarray:
    """One row per cell, all NaN for a gap."""
    matrix = np.full((len(vectors), length), np.nan, dtype=np.float32)
    filled = vectors.notna().to_numpy()
    if filled.any():
        matrix[filled] = np.stack(vectors[filled].tolist())
    return matrix


def _vector(cell: object) -> np.ndarray | None:
    try:
        if isinstance(cell, str) and cell[:1] + cell[-1:] in ("[]", "{}"):
            # JSON puts commas between the numbers, and NumPy only spaces.
            return np.array(cell[1:-1].replace(",", " ").replace("null", "nan").split(), dtype=np.float64)
        if not isinstance(cell, _SEQUENCES) or not len(cell) or isinstance(cell[0], str):
            return None
        vector = cell if isinstance(cell, np.ndarray) and cell.dtype.kind == "f" else np.array(cell, dtype=np.float64)
    except (TypeError, ValueError):
        return None
    return vector if vector.ndim == 1 else None

"""Recognise a row by its cells. Workspaces store these digests, so they must never change."""

from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.preparing.cells import as_numbers, factorize_text
from noisefilter.preparing.dates import in_utc
from noisefilter.preparing.partitions import map_rows
from noisefilter.preparing.vectors import holds_sequences


def row_digests(table: pd.DataFrame) -> np.ndarray:
    """One 64-bit number per row, which stays the same when a gap elsewhere turns a column of integers into floats."""
    return map_rows(_row_digests, table)


def _row_digests(table: pd.DataFrame) -> np.ndarray:
    digests = np.zeros(len(table), dtype=np.uint64)
    for _, column in table.items():
        if column.dtype.kind == "f" or (column.dtype.kind in "iu" and not (column.abs() > 2**53).any()):
            numbers = as_numbers(column)
            cells = pd.util.hash_array(np.where(np.isnan(numbers), np.nan, numbers + 0.0))
        elif column.dtype.kind == "M":
            cells = pd.util.hash_array(in_utc(column).to_numpy())
        elif holds_sequences(column):
            cells = pd.util.hash_array(column.map(_exact_spelling, na_action="ignore").to_numpy(dtype=object))
        else:
            codes, spellings = factorize_text(column)
            cells = np.append(pd.util.hash_array(spellings.to_numpy(dtype=object)), np.uint64(0))[codes]
        digests = pd.util.hash_array(digests) ^ cells
    return digests


def _exact_spelling(cell: Any) -> str:
    # NumPy prints long arrays rounded and with their middle left out.
    is_numeric = isinstance(cell, np.ndarray) and cell.dtype != object
    return sha256(cell.tobytes()).hexdigest() if is_numeric else str(cell)

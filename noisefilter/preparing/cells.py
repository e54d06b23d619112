"""One spelling for each cell value, whatever type it arrived in."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def cell_text(value: object) -> str:
    """Spell a value so that 3, 3.0 and "3" are the same category."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def factorize_text(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Return each cell's position among the distinct spellings (-1 for a gap), and those spellings."""
    try:
        codes, values = pd.factorize(column)
    except (TypeError, NotImplementedError):  # cells that hold lists or dicts
        codes, values = pd.factorize(column.map(str, na_action="ignore"))
    if isinstance(values.dtype, pd.StringDtype):
        return codes, values
    merged, spellings = pd.factorize(pd.Index([cell_text(value) for value in values], dtype="str"))
    return np.append(merged, -1)[codes], spellings


def positions_among(column: pd.Series, known: Iterable[object]) -> np.ndarray:
    """Return each cell's position in `known` as a float, NaN for a gap or an unknown value."""
    codes, spellings = factorize_text(column)
    found = pd.Index([cell_text(value) for value in known], dtype="str").get_indexer(spellings)
    positions = np.append(found, -1)[codes]
    return np.where(positions < 0, np.nan, positions)


def as_numbers(column: pd.Series) -> np.ndarray:
    """Return the cells as floats, NaN for a gap or for text that is no number."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    return pd.to_numeric(column, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)

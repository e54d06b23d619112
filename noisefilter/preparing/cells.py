"""One spelling for each cell value, whatever type it arrived in."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:[.,]0+)?")


def cell_text(value: object) -> str:
    """Spell a value so that 3, 3.0 and "3" are the same category."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def folded(text: str) -> str:
    """The same for spellings that differ only in case, surrounding spaces or how accents are stored."""
    return unicodedata.normalize("NFC", text).strip().casefold()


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


def as_text(column: pd.Series) -> pd.Series:
    if column.dtype == "str":
        return column
    codes, spellings = factorize_text(column)
    return spread_over_rows(pd.Series(spellings, dtype="str"), codes, column)


def spread_over_rows(distinct: pd.Series, codes: np.ndarray, column: pd.Series) -> pd.Series:
    """Give each row of the column the value worked out for its spelling."""
    return pd.Series(distinct.array.take(codes, allow_fill=True), index=column.index, name=column.name, copy=False)


def positions_among(column: pd.Series, known: Iterable[object]) -> np.ndarray:
    """Return each cell's position in `known` as a float, NaN for a gap or an unknown value.

    A cell with no exact match takes the one known value, if there is just one, that it is another spelling of.
    """
    codes, spellings = factorize_text(column)
    names = pd.Index([cell_text(value) for value in known], dtype="str")
    found = names.get_indexer(spellings)
    if len(unmatched := np.flatnonzero(found < 0)):
        by_key = pd.Series(np.arange(len(names)), index=[_loose_key(name) for name in names])
        by_key = by_key[~by_key.index.duplicated(keep=False)]
        found[unmatched] = by_key.reindex([_loose_key(text) for text in spellings[unmatched].tolist()], fill_value=-1)
    positions = np.append(found, -1)[codes]
    return np.where(positions < 0, np.nan, positions)


def _loose_key(text: str) -> str:
    # Spreadsheets and JSON turn the code 007 into 7, and a gap elsewhere in the column turns 7 into 7.0.
    number = _WHOLE_NUMBER.fullmatch(key := folded(text))
    return number[1] if number else key


def as_numbers(column: pd.Series) -> np.ndarray:
    """Return the cells as floats, NaN for a gap or for text that is no number."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    return pd.to_numeric(column, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)

"""Tell a last row of totals from a row of data about something called Total."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from noisefilter.preparing.cells import as_numbers, folded
from noisefilter.preparing.recognition import recognise

_ALSO_A_NAME = re.compile(r"totals?|sum|summe|gesamt|totale|totaal|合计|合計|итого")
_ONLY_A_TOTAL = re.compile(r"(grand |sub)totals?|gesamt(summe|ergebnis)|total général")
# The rows are often rounded after they were added up.
_ROUNDING = 0.01


def total_word(column: pd.Series, row: int) -> str | None:
    """The row's cell, if it says Total as no other cell of the column does."""
    cell = column.iloc[row]
    word = folded(cell).rstrip(":") if isinstance(cell, str) else ""
    says_total = _ALSO_A_NAME.fullmatch(word) or _ONLY_A_TOTAL.fullmatch(word)
    return cell if says_total and (column == cell).sum() == 1 else None


def holds_totals(with_word: pd.Series, columns: Iterable[pd.Series]) -> bool:
    """Whether the last row's word cannot be a value of its column, or one of its numbers adds up those above."""
    if not _ALSO_A_NAME.fullmatch(folded(with_word.iloc[-1])):
        return True
    return recognise(with_word.iloc[:-1], has_types=False).form.content != "text" or any(map(_ends_in_sum, columns))


def _ends_in_sum(column: pd.Series) -> bool:
    reading = recognise(column, has_types=False)
    if reading.form.content != "number":
        return False
    numbers = as_numbers(reading.values)
    above, last = numbers[:-1][np.isfinite(numbers[:-1])], numbers[-1]
    if not len(above):
        return False
    # Numbers of both signs can add up to an ordinary value by chance, though hardly to the last decimal.
    if above.min() <= last <= above.max():
        return bool(last % 1 and np.isclose(last, above.sum(), rtol=1e-9, atol=0))
    return bool(np.isclose(last, above.sum(), rtol=_ROUNDING, atol=0))

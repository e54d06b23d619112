"""Write a new number the way its column records the others."""

import re

import numpy as np
import pandas as pd

from noisefilter.preparing.cells import as_numbers, as_text
from noisefilter.preparing.forms import Form

_MOST_DECIMALS = 15
_WRITTEN_NUMBER = re.compile(
    r"(?P<before>\D*?)(?P<digits>[.,]?\d(?:[\d.,'\N{RIGHT SINGLE QUOTATION MARK}\s]*\d)?)"
    r"(?:[eE][+-]?\d+)?(?P<after>.*)",
    re.DOTALL,
)
_SIGNS = re.compile(r"[-+()\N{MINUS SIGN}\N{EN DASH}]")


def recorded_like(numbers: np.ndarray, column: pd.Series) -> np.ndarray:
    """Round to the fewest decimals that keep every number of the column, and stay within what its type can hold."""
    stored = np.dtype(getattr(column.dtype, "numpy_dtype", column.dtype) if column.dtype.kind in "iuf" else float)
    if stored.kind in "iu":
        return np.clip(np.rint(numbers), np.iinfo(stored).min, np.iinfo(stored).max)
    known = as_numbers(column)
    known = known[np.isfinite(known)]
    for decimals in range(_MOST_DECIMALS + 1):
        # In the column's own type, since 0.1 as a float32 is not 0.1 as a float64.
        if np.array_equal(known.round(decimals).astype(stored), known):
            return numbers.round(decimals) + 0.0  # adding 0 turns -0.0 into 0.0
    return numbers


def spelled_like(numbers: pd.Series, written: pd.Series, values: pd.Series, form: Form) -> pd.Series:
    """Spell numbers as the column does, with its unit and its marks. `values` are what `written` was read as."""
    spellings = pd.Series(as_text(written).array, index=as_numbers(values))
    spellings = spellings[np.isfinite(spellings.index)]
    # The largest number is the one that shows a thousands separator.
    with_unit = spellings[spellings.str.contains(form.unit, regex=False)]
    examples = with_unit if len(with_unit) else spellings
    example = _WRITTEN_NUMBER.fullmatch(examples.iloc[np.abs(examples.index).argmax()].strip())
    assert example is not None, "a finite number has digits"
    mark = form.style or "."
    whole, _, fraction = example["digits"].partition(mark)
    marks = str.maketrans({".": mark, ",": re.sub(r"\d", "", whole)[:1]})
    before, after = (_SIGNS.sub("", example[side]) for side in ("before", "after"))

    def spell(number: float) -> str:
        shortest = np.format_float_positional(abs(number), trim="-")
        decimals = max(len(fraction), len(shortest.partition(".")[2]))
        return f"{'-' * (number < 0)}{before}{f'{abs(number):,.{decimals}f}'.translate(marks)}{after}"

    known = spellings[~spellings.index.duplicated()]
    return numbers.map(lambda number: known.get(number) or spell(float(number))).astype("str")

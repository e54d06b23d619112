"""Choose between two ways to read the same cells: 1.234 as one or a thousand, 01/02 as January or February."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# One mistyped cell must not outvote a column.
DECISIVE_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Parsed:
    """`values` has a gap for each cell that could not be read.

    `evidence` names the reading that the cells themselves prove. If they prove none and it matters, `doubt` is a cell
    that reads both ways.
    """

    values: pd.Series
    evidence: str | None = None
    doubt: str | None = None


def choose_reading(text: pd.Series, readings: dict[str, pd.Series], assumed: str | None) -> Parsed:
    """A cell that only one of the two readings fits is read that way, and is evidence about the others."""
    (first_name, first), (second_name, second) = readings.items()
    only_first, only_second = (first.notna() & second.isna()).sum(), (second.notna() & first.isna()).sum()
    evidence = None
    if max(only_first, only_second) >= max(1, DECISIVE_SHARE * (only_first + only_second)):
        evidence = first_name if only_first > only_second else second_name
    chosen = evidence or assumed
    values = second.fillna(first) if chosen == second_name else first.fillna(second)
    differing = np.flatnonzero(first.notna() & second.notna() & (first != second))
    return Parsed(values, evidence, text.iloc[differing[0]] if chosen is None and len(differing) else None)

"""Spot a number such as -999 that stands for a missing label.

A few of them are wild anyway. Many would stretch the usual range of the labels until nothing in it looked wrong.
"""

import numpy as np

from noisefilter.scoring.auto.findings import beats_chance

FEWEST_ROWS, MOST_SHARE = 3, 0.45
FEWEST_OTHER_VALUES = 10


def missing_value_code(labels: np.ndarray, predicted_ranks: np.ndarray) -> float | None:
    """A repeated end value that stands apart from all others, on rows that the features do not single out."""
    distinct = np.unique(labels)
    if len(distinct) <= FEWEST_OTHER_VALUES:
        return None
    for code, others in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        is_code = labels == code
        if code and FEWEST_ROWS <= is_code.sum() <= MOST_SHARE * len(labels) and _stands_apart(code, others):
            side = np.sign(code - others[0])
            if not beats_chance(side * predicted_ranks[:, None], is_code[:, None].astype(float)):
                return float(code)
    return None


def _stands_apart(code: float, others: np.ndarray) -> bool:
    gap = np.abs(others - code).min()
    # One step below zero can be the natural end of whole numbers.
    is_only_negative = code < 0 <= others[0] and gap > 2 * np.diff(others).min()
    return bool(is_only_negative or gap > 2 * np.ptp(others))

"""Which rows can be judged, and why the others cannot."""

import numpy as np
import pandas as pd

from noisefilter.preparing.labels import LabelCoding

FEWEST_ROWS = 20
FEWEST_ROWS_IN_A_CLASS = 5


def assessable_classes(labels: np.ndarray, coding: LabelCoding) -> np.ndarray:
    """Mark the classes with enough rows to learn what they look like. Grades lean on their neighbours instead."""
    if coding.task != "classification":
        return np.ones(len(coding.classes), dtype=bool)
    return np.bincount(labels.astype(np.intp), minlength=len(coding.classes)) >= FEWEST_ROWS_IN_A_CLASS


def row_obstacles(given: pd.Series, labels: np.ndarray, weights: np.ndarray, assessable: np.ndarray) -> np.ndarray:
    """For each row, why it cannot be judged, or an empty string."""
    why = np.full(len(labels), "", dtype=object)
    why[np.isin(labels, np.flatnonzero(~assessable))] = f"its class has under {FEWEST_ROWS_IN_A_CLASS} rows"
    why[np.isnan(labels)] = "its label was not seen in training"
    why[weights == 0] = "its sample weight is 0"
    why[given.isna().to_numpy()] = "no label"
    return why


def table_obstacle(labels: np.ndarray, units: np.ndarray, digests: np.ndarray) -> str:
    """Why none of these otherwise eligible rows can be judged, or an empty string."""
    distinct_rows = len(pd.unique(digests))
    # Many rows of few kinds are evidence enough; a few rows repeated a few times are not.
    if distinct_rows < FEWEST_ROWS and len(labels) < 5 * FEWEST_ROWS:
        return f"the table has under {FEWEST_ROWS} different rows"
    if labels.min() == labels.max():
        return "there is no other label to compare with"
    if units.min() == units.max():
        return "all rows are in one group"
    return ""

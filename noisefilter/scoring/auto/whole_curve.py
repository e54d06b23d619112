"""A second test for flips between two classes, on the whole curve of one label's share against the score.

Overlap draws one logistic curve, which is steep in the middle only if it runs on to 0 and 1. Flips squeeze that curve
between a floor and a ceiling, and leave its middle steep.
"""

from functools import cache

import numpy as np
from scipy.special import expit, logsumexp, ndtri

BINS = 24
# No real curve follows either account exactly, and with enough rows any misfit would pass for evidence.
MOST_ROWS_COUNTED = 3000
MOST_EVIDENCE = 8
# The grid for overlap is wide, and about a sixth of it describes tables that one meets.
LIKELY_SHARE_OF_OVERLAP = 1 / 6


def whole_curve_evidence(scores: np.ndarray, has_label: np.ndarray) -> float:
    """The log Bayes factor for a floor and a ceiling of equal height."""
    bins = np.arange(len(scores)) * BINS // len(scores)
    ordered = has_label[np.argsort(scores, kind="stable")]
    counts = np.bincount(bins + BINS * ordered, minlength=2 * BINS) * min(1, MOST_ROWS_COUNTED / len(scores))
    overlap, flipped = (logsumexp(curves @ counts) - np.log(len(curves)) for curves in _log_chances())
    return float(np.clip(flipped - overlap + np.log(LIKELY_SHARE_OF_OVERLAP), -MOST_EVIDENCE, MOST_EVIDENCE))


@cache
def _log_chances() -> list[np.ndarray]:
    """For overlap and for flips, one row per curve: the log chance of the other label in each bin, then of this one."""
    normal_scores = ndtri((np.arange(BINS) + 0.5) / BINS)
    slopes = np.geomspace(0.15, 30, 30)[:, None]
    overlap = expit(np.linspace(-8, 8, 161)[:, None, None] + slopes * normal_scores)
    separable = expit(slopes[14:] * (normal_scores - np.linspace(-2, 2, 41)[:, None, None]))
    floors = np.linspace(0.02, 0.42, 21)[:, None, None, None]
    chances = (curves.reshape(-1, BINS) for curves in (overlap, floors + (1 - 2 * floors) * separable))
    return [np.log(np.hstack([1 - each, each]).clip(min=1e-9)) for each in chances]

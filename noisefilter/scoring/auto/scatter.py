"""Scatter: a wrong label that lands on any row, whatever its true class."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from noisefilter.scoring.auto.plateau import find_plateau, opening_counts, walk
from noisefilter.scoring.auto.whole_curve import whole_curve_evidence

HIGHEST_FLIP_RATE = 0.7
# It reads the same rows as the plateau does, and assumes more about them.
WHOLE_CURVE_SAY = 0.3


@dataclass(frozen=True, eq=False)
class Scatter:
    """For each label, its odds against the right one on a row of another class.

    `usual_odds` follow one pattern for all labels. `odds` are lower for a label that strays less than that.
    """

    odds: np.ndarray
    usual_odds: np.ndarray
    flip_rate: float
    evidence: float


def find_scatter(scores: np.ndarray, codes: np.ndarray, shares: np.ndarray, is_rare: np.ndarray) -> Scatter:
    """Count how often each label strays onto the rows that are surely of another class."""
    present = np.flatnonzero(shares)
    walks = np.array([walk(-scores[:, label], codes != label) for label in present])
    strays, others = np.array([opening_counts(counts) for counts in walks]).T
    exposure = strays + others

    # A wrong label is drawn either evenly or in proportion to how common it is. A majority label has few rows that
    # are surely not its own, so it has no say in which.
    def fit_of(shape: np.ndarray) -> float:
        seen, expected = strays[shares[present] < 0.5], (exposure * shape)[shares[present] < 0.5]
        return stats.poisson.logpmf(seen, expected * seen.sum() / expected.sum()).sum()

    shape = np.ones(len(present))
    if len(present) > 2 and fit_of(shares[present]) > fit_of(shape) + 2 * (shares.max() > 0.5):
        shape = shares[present] * len(present)
    # Overlap only adds strays, so the typical label is the lower median: with two classes, the purer side.
    expected = exposure * shape
    typical = np.argsort((strays + np.sqrt(strays + 1)) / expected, kind="stable")[(len(present) - 1) // 2]
    against_typical = stats.binom(strays + strays[typical], expected / (expected + expected[typical]))
    fewer = against_typical.cdf(strays) < 0.005
    # The lower of only two may be low by luck, so the other is pooled with it after all if they fit one floor.
    levels = (0.05, 0.0005) if len(present) == 2 else (0.02,)
    poolings = [~fewer & (against_typical.sf(strays - 1) >= level) for level in levels]
    fits = [(find_plateau(walks[pooled].sum(axis=0)), pooled) for pooled in poolings]
    plateau, alike = max(fits, key=lambda fit: fit[0].evidence)
    usual = plateau.rate * shape / np.average(shape[alike], weights=exposure[alike])
    rates = np.where(fewer, np.minimum(usual, strays / exposure), usual)

    # Doubt a rare label only if the common ones show scatter too, and its own strays are a real part of it.
    rare = is_rare[present]
    if rare.any():
        confirmed = find_plateau(walks[alike & ~rare].sum(axis=0)).evidence >= 0
        rates[rare & ~(confirmed & (strays / exposure >= shares[present] / 4))] = 0

    flip_rate = min(rates.sum() * (1 - 1 / len(present)), HIGHEST_FLIP_RATE)
    odds, usual_odds = (np.bincount(present, each / (1 - flip_rate), len(shares)) for each in (rates, usual))
    evidence = plateau.evidence
    if len(present) == 2:
        first, second = present
        evidence += WHOLE_CURVE_SAY * whole_curve_evidence(scores[:, second] - scores[:, first], codes == second)
    return Scatter(odds, usual_odds, flip_rate, evidence)

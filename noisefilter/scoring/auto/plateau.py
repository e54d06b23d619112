"""Tell wrong labels from overlapping classes.

Walk from the rows that the learners are surest of towards those they are less sure of, and count the labels that
disagree. Disagreement caused by overlap starts near nothing and keeps growing. Wrong labels strike sure and unsure rows
alike, so they add a floor: a plateau under that curve.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logsumexp, ndtri

ALL_BINS = 10
# The curve is fitted to the surest bins only, since real overlap takes many shapes near the boundary.
BINS = 8
HIGHEST_FLOOR = 0.46
# No real curve follows the model exactly, and with enough rows any misfit would pass for evidence.
MOST_DISAGREEMENTS_COUNTED = 400

# Overlap is a logistic curve in the bins' normal scores, which is exact for two normal classes of equal spread. It is
# given by its log-odds at the last bin and by how far they climb on the way there.
_FINAL_LOG_ODDS = np.linspace(-9, 2.5, 47)[:, None, None]
_CLIMBS = np.geomspace(0.1, 30, 24)
_NORMAL_SCORES = ndtri((np.arange(BINS) + 0.5) / ALL_BINS)
_WALK_LENGTH = np.ptp(_NORMAL_SCORES)
_OVERLAP = expit(_FINAL_LOG_ODDS - _CLIMBS[:, None] * (_NORMAL_SCORES[-1] - _NORMAL_SCORES) / _WALK_LENGTH)
USUAL_CLIMB = 4.5
_FLOOR_STEPS = np.geomspace(0.5, 1.6, 24)


@dataclass(frozen=True)
class Plateau:
    """The floor's height, and the log Bayes factor for there being one."""

    rate: float
    evidence: float

    @property
    def odds(self) -> float:
        return self.rate / (1 - self.rate)


def walk(sureness: np.ndarray, agrees: np.ndarray) -> np.ndarray:
    """Count (disagreeing, agreeing) rows in bins that each hold the same number of agreeing rows, surest first."""
    ordered = agrees[np.argsort(-sureness, kind="stable")]
    covered = (np.cumsum(ordered) - ordered) / max(ordered.sum(), 1)
    bins = (covered * ALL_BINS).astype(np.intp)
    return np.array([np.bincount(bins[side], minlength=ALL_BINS + 1) for side in (~ordered, ordered)], dtype=float)


def opening_counts(counts: np.ndarray) -> tuple[float, float]:
    """The number of disagreeing and of agreeing rows in the first three bins."""
    disagreeing, agreeing = counts[:, :3].sum(axis=1)
    return disagreeing, agreeing


def find_plateau(counts: np.ndarray, known_odds: float = 0.0) -> Plateau:
    """Weigh "overlap on the known floor" against "overlap on a higher one", averaging over the prior for overlap."""
    disagreeing, agreeing = counts[:, :BINS] * min(1.0, MOST_DISAGREEMENTS_COUNTED / max(counts[0, :BINS].sum(), 1))
    # Only a floor that explains most of the early disagreement counts as one.
    early = min((disagreeing[:end].sum() + 0.5) / ((disagreeing + agreeing)[:end].sum() + 1) for end in (3, BINS))
    known_floor = known_odds / (1 + known_odds)
    higher = early * _FLOOR_STEPS
    higher = higher[(higher > 1.3 * known_floor) & (higher <= HIGHEST_FLOOR)]
    if not len(higher) or not disagreeing.any():
        return Plateau(0.0, -np.inf)

    floors = np.append(known_floor, higher)[:, None, None, None]
    rates = floors + (1 - floors) * _OVERLAP
    likelihood = np.log(rates) @ disagreeing + np.log1p(-rates) @ agreeing
    # Without a floor, the curve must climb about as fast as the classes are separable. A floor hides their separation.
    expected_climb = min(USUAL_CLIMB, _WALK_LENGTH * _separation(counts))
    likelihood[0] += _climb_prior(expected_climb)
    likelihood[1:] += _climb_prior(USUAL_CLIMB)
    fit = logsumexp(likelihood, axis=(1, 2))
    with_floor = logsumexp(fit[1:])
    # A slow climb can always stand in for part of a floor, so the posterior's mean runs low.
    chances = np.exp(fit[1:] - with_floor)
    rate = np.interp(0.7, np.cumsum(chances) - chances / 2, higher)
    return Plateau(float(rate), float(with_floor - np.log(len(_FLOOR_STEPS)) - fit[0]))


def _separation(counts: np.ndarray) -> float:
    """The distance between two unit normal distributions that would give this walk's AUC."""
    disagreeing, agreeing = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    auc = disagreeing @ (np.cumsum(agreeing) - agreeing / 2)
    return float(np.sqrt(2) * ndtri(np.clip(auc, 0.52, 0.999)))


def _climb_prior(centre: float) -> np.ndarray:
    log_density = np.maximum(-0.5 * (np.log(_CLIMBS / centre) / 0.65) ** 2, -6)
    return log_density - logsumexp(log_density)

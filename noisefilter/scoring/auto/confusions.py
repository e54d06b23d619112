"""Confusion: one class is given one other's label."""

import numpy as np
from scipy import stats

from noisefilter.scoring.auto.plateau import find_plateau, opening_counts, walk

FAINTEST_CONFUSION = 0.1
# A flat curve alone says no more than this, however many rows draw it.
MOST_PLATEAU_EVIDENCE = 6


def find_confusions(
    scores: np.ndarray, codes: np.ndarray, shares: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each (true class, given label), the odds where they clearly exceed the `known` odds, and their evidence."""

    def walk_pair(true: int, given: int) -> np.ndarray:
        pair = (codes == true) | (codes == given)
        return walk(scores[pair, true] - scores[pair, given], codes[pair] == true)

    def strays_for_its_size(counts: np.ndarray, true: int, given: int) -> float:
        strays, stay = opening_counts(counts)
        # The last two terms keep a difference between two tiny counts from passing for one-sidedness.
        unexplained = max(strays / (stay + 1) - known[true, given], 0) + 0.3 * known[true, given] + 0.01
        return unexplained * shares[true] / shares[given]

    odds, evidence = np.zeros_like(known), np.zeros_like(known)
    likeliest = np.bincount(scores.argmax(axis=1) * len(known) + codes, minlength=known.size).reshape(known.shape)
    agreeing = np.diag(likeliest)[:, None]
    candidates = stats.poisson.sf(likeliest - 1, known * agreeing + 0.5) < 0.01
    candidates &= (likeliest > (known + FAINTEST_CONFUSION) * agreeing) & ~np.eye(len(known), dtype=bool)
    candidates &= shares[:, None] > 0
    for true, given in zip(*np.nonzero(candidates), strict=True):
        there = walk_pair(true, given)
        plateau = find_plateau(there, known[true, given])
        if plateau.odds > known[true, given] + FAINTEST_CONFUSION:
            back = walk_pair(given, true)
            # Overlap runs both ways alike, once the classes' sizes are allowed for. A confusion runs one way.
            one_way = np.log(strays_for_its_size(there, true, given) / strays_for_its_size(back, given, true))
            by_chance = np.log(np.count_nonzero(shares) - 1)  # among many pairs, one will look flat
            odds[true, given] = plateau.odds
            evidence[true, given] = min(plateau.evidence, MOST_PLATEAU_EVIDENCE) + one_way - by_chance
    return odds, evidence

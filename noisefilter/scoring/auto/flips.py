"""Estimate how labels go wrong: for each true class, the chance of each given label.

Three patterns are looked for, each by its plateau: scatter (a label lands on any row), confusion (one class is given
one other's label) and, for grades, steps (a label slips to the next grade).
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from noisefilter.scoring.auto.plateau import Plateau, find_plateau, opening_counts, walk

# The log Bayes factors needed. The more a pattern looks like overlap, the more it needs.
EVIDENCE_FOR_SCATTER = 0.5
EVIDENCE_FOR_STEPS = 1.5
EVIDENCE_FOR_CONFUSION = 2.5
EVIDENCE_TO_AFFECT_RANKING = -1.0
# Added for faint noise, which costs little to leave, and for noise so heavy that weak features are likelier.
CAUTION = 1.5
FAINT_NOISE = 0.04
HEAVY_NOISE = 0.47
HEAVY_STEPS = 0.3
FAINTEST_CONFUSION = 0.1
RARE_SHARE_OF_EVEN = 0.2


@dataclass(frozen=True, eq=False)
class Flips:
    """Two matrices of chances, (true class, given label): the noise that was shown, and what cannot be ruled out."""

    shown: np.ndarray
    possible: np.ndarray

    @classmethod
    def none(cls, n_classes: int) -> "Flips":
        return cls(np.eye(n_classes), np.eye(n_classes))


def estimate_flips(scores: np.ndarray, codes: np.ndarray, ranks: np.ndarray | None = None) -> Flips:
    """`scores` are out-of-fold class scores. `ranks` are predicted ranks, given when the classes are ordered."""
    shares = np.bincount(codes, minlength=scores.shape[1]) / len(codes)
    n_present = int(np.count_nonzero(shares))
    is_rare = shares < RARE_SHARE_OF_EVEN / n_present
    scatter, plateau = _scatter(scores, codes, shares, is_rare)
    flip_rate = min(scatter.sum() * (1 - 1 / n_present), 0.7)
    needed = EVIDENCE_FOR_SCATTER
    minority = shares[shares > 0].min()
    # With two classes, no third can confirm that a small class's hard rows are really strays.
    endangers_minority = n_present == 2 and minority < 0.2 and flip_rate > minority / 2
    needed += CAUTION * (flip_rate < FAINT_NOISE or endangers_minority) + 3 * CAUTION * (flip_rate > HEAVY_NOISE)

    # From here on, each wrong label is described by its odds against the right one.
    odds = np.tile(scatter / (1 - flip_rate), (len(shares), 1))
    shown, possible = odds * (plateau.evidence >= needed), odds * (plateau.evidence >= EVIDENCE_TO_AFFECT_RANKING)
    # A rare class's hard rows look like noise of any pattern, so only shown scatter puts its label in doubt.
    spared = is_rare & ~shown.any(axis=0)
    if ranks is not None and n_present > 2:
        steps, plateau = _steps(ranks, codes, possible)
        needed = EVIDENCE_FOR_STEPS + CAUTION * (plateau.rate > HEAVY_STEPS)
        shown = np.maximum(shown, steps * (plateau.evidence >= needed))
        possible = np.maximum(possible, steps * (plateau.evidence >= EVIDENCE_TO_AFFECT_RANKING))
    else:
        shown = np.maximum(shown, _confusions(scores, codes, shown, n_present))
    return Flips(_as_chances(shown * ~spared), _as_chances(np.maximum(shown, possible) * ~spared))


def _as_chances(odds: np.ndarray) -> np.ndarray:
    np.fill_diagonal(odds, 1)
    return odds / odds.sum(axis=1, keepdims=True)


def _scatter(
    scores: np.ndarray, codes: np.ndarray, shares: np.ndarray, is_rare: np.ndarray
) -> tuple[np.ndarray, Plateau]:
    """For each label, the chance that it strays onto a row that is surely of another class."""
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
    rates = plateau.rate * shape / np.average(shape[alike], weights=exposure[alike])
    rates = np.where(fewer, np.minimum(rates, strays / exposure), rates)

    # Doubt a rare label only if the common ones show scatter too, and its own strays are a real part of it.
    rare = is_rare[present]
    if rare.any():
        confirmed = find_plateau(walks[alike & ~rare].sum(axis=0)).evidence >= 0
        rates[rare & ~(confirmed & (strays / exposure >= shares[present] / 4))] = 0
    return np.bincount(present, weights=rates, minlength=len(shares)), plateau


def _confusions(scores: np.ndarray, codes: np.ndarray, known: np.ndarray, n_present: int) -> np.ndarray:
    """The odds that one class is given one other's label, where they clearly exceed the known odds."""

    def walk_pair(true: int, given: int) -> np.ndarray:
        pair = (codes == true) | (codes == given)
        return walk(scores[pair, true] - scores[pair, given], codes[pair] == true)

    odds = np.zeros_like(known)
    likeliest = np.bincount(scores.argmax(axis=1) * len(known) + codes, minlength=known.size).reshape(known.shape)
    agreeing = np.diag(likeliest)[:, None]
    candidates = stats.poisson.sf(likeliest - 1, known * agreeing + 0.5) < 0.01
    candidates &= (likeliest > (known + FAINTEST_CONFUSION) * agreeing) & ~np.eye(len(known), dtype=bool)
    for true, given in zip(*np.nonzero(candidates), strict=True):
        plateau = find_plateau(walk_pair(true, given), known[true, given])
        # Overlap runs both ways, and among many pairs one will look flat by chance.
        back, stay = opening_counts(walk_pair(given, true))
        is_mutual = back > max(2, stay * (known[given, true] + plateau.odds) / 2)
        needed = EVIDENCE_FOR_CONFUSION + np.log(n_present - 1) / 3 + 2 * CAUTION * is_mutual
        if plateau.evidence >= needed and plateau.odds > known[true, given] + FAINTEST_CONFUSION:
            odds[true, given] = plateau.odds
    return odds


def _steps(ranks: np.ndarray, codes: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, Plateau]:
    """The odds of a slip to the next grade. Only the end grades have rows sure enough to show it."""
    ends = [(codes.min(), 1), (codes.max(), -1)]
    walks = []
    for end, inwards in ends:
        pair = (codes == end) | (codes == end + inwards)
        walks.append(walk(-inwards * ranks[pair], codes[pair] == end))
    known_odds = float(np.mean([known[end, end + inwards] for end, inwards in ends]))
    plateau = find_plateau(np.sum(walks, axis=0), known_odds)
    grades = np.arange(len(known))
    is_next = np.abs(grades[:, None] - grades) == 1
    odds = plateau.odds if plateau.odds > known_odds + FAINT_NOISE else 0.0
    return odds * is_next / is_next.sum(axis=1, keepdims=True), plateau

"""Estimate how labels go wrong: for each true class, the chance of each given label.

Three patterns are looked for, each by its plateau: scatter, confusion and, for grades, steps (a label slips to the
next grade). Until the end, a wrong label is described by its odds against the right one.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from noisefilter.scoring.auto.confusions import find_confusions
from noisefilter.scoring.auto.plateau import Plateau, find_plateau, walk
from noisefilter.scoring.auto.scatter import find_scatter

# The log Bayes factors needed. The more a pattern looks like overlap, the more it needs.
EVIDENCE_FOR_SCATTER = -1.0
EVIDENCE_FOR_STEPS = 1.5
EVIDENCE_FOR_CONFUSION = 3.0
EVIDENCE_TO_PROVE_SCATTER = 1.0
EVIDENCE_TO_AFFECT_RANKING = -1.0
CAUTION = 1.5
FAINT_NOISE = 0.04
COSTLY_NOISE = 0.3
HEAVY_NOISE = 0.47
HEAVY_STEPS = 0.3
RARE_SHARE_OF_EVEN = 0.2
ASSUMED_SCATTER = 0.4


@dataclass(frozen=True, eq=False)
class Flips:
    """Two matrices of chances, (true class, given label): the noise that was shown, and what cannot be ruled out.

    Noise that is not `proven` could still be overlap. It is reason to weigh rows down, but not to drop them.
    """

    shown: np.ndarray
    possible: np.ndarray
    proven: bool = True

    @classmethod
    def none(cls, n_classes: int) -> "Flips":
        return cls(np.eye(n_classes), np.eye(n_classes))


def estimate_flips(scores: np.ndarray, codes: np.ndarray, ranks: np.ndarray | None = None) -> Flips:
    """`scores` are out-of-fold class scores. `ranks` are predicted ranks, given when the classes are ordered."""
    # Rows with tied scores must not be walked in the table's order, which may follow the label.
    shuffled = np.random.default_rng(0).permutation(len(codes))
    scores, codes, ranks = scores[shuffled], codes[shuffled], None if ranks is None else ranks[shuffled]
    shares = np.bincount(codes, minlength=scores.shape[1]) / len(codes)
    n_present = int(np.count_nonzero(shares))
    is_rare = shares < RARE_SHARE_OF_EVEN / n_present
    scatter = find_scatter(scores, codes, shares, is_rare)
    evidence = scatter.evidence - _caution(scatter.flip_rate, shares)
    has_scatter = bool(evidence >= EVIDENCE_FOR_SCATTER + _more_if_faint(scatter.flip_rate))
    proven = not has_scatter or bool(evidence >= EVIDENCE_TO_PROVE_SCATTER)
    shown = np.tile(scatter.odds * has_scatter, (len(shares), 1))
    possible = np.tile(scatter.usual_odds * (scatter.evidence >= EVIDENCE_TO_AFFECT_RANKING), (len(shares), 1))
    # A rare class's hard rows look like noise of any pattern, so only shown scatter puts its label in doubt.
    spared = is_rare & ~shown.any(axis=0)
    if ranks is not None and n_present > 2:
        odds, plateau = _steps(ranks, codes, possible)
        is_shown = plateau.evidence >= EVIDENCE_FOR_STEPS + CAUTION * (plateau.rate > HEAVY_STEPS)
        belief = np.full_like(odds, plateau.evidence >= EVIDENCE_TO_AFFECT_RANKING)
    else:
        odds, evidences = find_confusions(scores, codes, shares, shown)
        surplus = evidences - EVIDENCE_FOR_CONFUSION - _more_if_faint(odds / (1 + odds))
        is_shown = surplus >= 0
        # Ranking assumes that some labels are wrong, so whatever is not put down to confusion is put down to scatter.
        belief = expit(surplus - CAUTION * has_scatter) * (odds > 0)
        possible = np.maximum(possible, (1 - belief.max()) * ASSUMED_SCATTER / n_present)
    shown = np.maximum(shown, odds * is_shown * ~spared)
    possible = np.maximum.reduce([shown, possible, odds * belief * ~spared])
    return Flips(_as_chances(shown), _as_chances(possible), proven)


def _more_if_faint(flip_rate: Any) -> Any:
    """Faint noise costs little to leave, so it needs more evidence."""
    return 1.2 * np.log(COSTLY_NOISE / np.clip(flip_rate, 0.02, COSTLY_NOISE))


def _caution(flip_rate: float, shares: np.ndarray) -> float:
    """The further evidence needed where scatter has an innocent explanation."""
    shares = shares[shares > 0]
    # With two classes, no third can confirm that a small class's hard rows are really strays.
    endangers_minority = len(shares) == 2 and shares.min() < 0.2 and flip_rate > shares.min() / 2
    weak_features_are_likelier = flip_rate > HEAVY_NOISE
    return CAUTION * (int(endangers_minority) + 3 * weak_features_are_likelier)


def _as_chances(odds: np.ndarray) -> np.ndarray:
    np.fill_diagonal(odds, 1)
    return odds / odds.sum(axis=1, keepdims=True)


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

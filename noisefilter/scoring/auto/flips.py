"""Estimate how labels go wrong: for each true class, the chance of each given label."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from noisefilter.scoring.auto.class_reader import ClassReader
from noisefilter.scoring.auto.curves import Curves

# The reader's chance of noise from which rows lose weight, and from which they may be dropped.
LIKELY, PROVEN = 0.3, 0.6
# Ranking assumes that some labels are wrong, so whatever the reader doubts is put down to even flips of these odds.
ASSUMED_ODDS = 0.6
# A class is far rarer than one with more than this many times its rows.
FAR_RARER = 3


@dataclass(frozen=True, eq=False)
class Flips:
    """Two matrices of chances, (true class, given label): the noise that was shown, and what cannot be ruled out.

    Noise that is not `proven` could still be overlap. It is reason to weigh rows down, but not to drop them.
    """

    shown: np.ndarray
    possible: np.ndarray
    proven: bool = True

    @classmethod
    def none(cls, n_classes: int) -> Self:
        return cls(np.eye(n_classes), np.eye(n_classes))

    @classmethod
    def read(cls, curves: Curves, reader: ClassReader) -> Self:
        pairs = reader.read_pairs(curves)
        chance = reader.chance_of_noise(pairs)
        is_swapped = (pairs.chance_swapped > 0.5) & (chance > LIKELY)
        # A rare class that overlaps a common one looks like a swap that runs one way, so such a swap has to be proven.
        is_far_rarer = FAR_RARER * curves.shares[:, None] < curves.shares
        shown = pairs.odds * is_swapped * (is_swapped.T | ~is_far_rarer | (chance > PROVEN))
        # Even flips are too unlike what happens to grades to stand in for the reading.
        belief = 1 if curves.is_ordered else chance
        possible = belief * pairs.chance_swapped * pairs.odds + (1 - belief) * ASSUMED_ODDS / len(shown)
        return cls(_as_chances(shown), _as_chances(possible), chance > PROVEN or not shown.any())


def estimate_flips(scores: np.ndarray, codes: np.ndarray, *, is_ordered: bool = False) -> Flips:
    """`scores` are out-of-fold class scores. A class without rows neither loses nor gains any."""
    present, codes = np.unique(codes, return_inverse=True)
    curves = Curves.draw(scores[:, present], codes, is_ordered=is_ordered and len(present) > 2)
    found, flips = Flips.read(curves, ClassReader.load()), Flips.none(scores.shape[1])
    flips.possible[np.ix_(present, present)] = found.possible
    # Over hundreds of classes the reader's smallest odds add up, even if the learners agree with every label.
    if 1 - found.shown.diagonal()[codes].mean() > 2 * np.mean(scores[:, present].argmax(axis=1) != codes):
        return flips
    flips.shown[np.ix_(present, present)] = found.shown
    return Flips(flips.shown, flips.possible, found.proven)


def _as_chances(odds: np.ndarray) -> np.ndarray:
    odds = np.where(np.eye(len(odds)), 1, odds)
    return odds / odds.sum(axis=1, keepdims=True)

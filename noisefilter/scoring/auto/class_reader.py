"""Read the curves: is there noise, which labels does it swap, and how often?

No formula fits the overlap of real classes, so three small networks have learned the answers from thousands of tables
with known noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from noisefilter.scoring.auto.curves import Curves
from noisefilter.scoring.auto.networks import WEIGHTS, Network, Networks, output

PAIRS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class PairReading:
    """Supposing that the table has noise, for each (true class, given label): the chance that it makes this swap, and
    if so the odds of that label against the right one. `summary` describes the swaps that would matter most.
    """

    chance_swapped: np.ndarray
    odds: np.ndarray
    summary: np.ndarray


@dataclass(frozen=True, eq=False)
class ClassReader(Networks):
    swapped: Network
    odds: Network
    noisy: Network

    shipped = WEIGHTS / "classes.npz"

    def read_pairs(self, curves: Curves) -> PairReading:
        n_classes = len(curves.shares)
        chance, odds, features_by_rows_swapped = 1 - np.eye(n_classes), 1 - np.eye(n_classes), []
        for some in np.array_split(np.arange(n_classes), -(-(n_classes**2) // PAIRS_AT_ONCE)):
            features = curves.of(some)
            chance[some] *= expit(output(self.swapped, features))
            odds[some] *= np.exp(output(self.odds, features)) / (n_classes - 1)
            features_by_rows_swapped.append(np.tensordot((chance * odds)[some] * curves.shares[some, None], features))
        swaps = chance * odds * curves.shares[:, None]
        overall = [np.log(swaps.sum() + 0.01), chance.max(), np.average(chance, weights=swaps)]
        return PairReading(chance, odds, np.append(np.sum(features_by_rows_swapped, axis=0) / swaps.sum(), overall))

    def chance_of_noise(self, pairs: PairReading) -> float:
        return float(expit(output(self.noisy, pairs.summary)))

"""Describe numeric labels for the reader, in terms that mean the same in any table.

A mixture sees one residual at a time. It cannot tell a wrong label from a right one in a corner of the table that the
learners have missed, but the labels of similar rows often can.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit

from noisefilter.scoring.auto.mixture import HIGH, LOW, PARTS, Mixture
from noisefilter.scoring.auto.neighbours import Neighbours
from noisefilter.scoring.auto.panel import Sample
from noisefilter.scoring.auto.residuals import Residuals
from noisefilter.scoring.auto.scales import single_precision

# The reader has met few larger tables, so these are described as the largest it knows.
MOST_ROWS = 10_000
# The mixture is never taken to be surer than this of a label, either way.
SURE = 1e-4

# Each has a value per row. A sign is positive on the side to which the label strays from its prediction.
# The networks know the clues by their order, so a change here means training them again.
Clues = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Witnesses:
    """The training rows that a label is held against, on the learning scale, and how far each of them is believed."""

    mixture: Mixture
    neighbours: Neighbours
    values: np.ndarray
    predicted: np.ndarray
    belief: np.ndarray
    usual_size: float
    in_order: tuple[np.ndarray, np.ndarray, np.ndarray]  # the predictions, the labels, and the believed labels

    @classmethod
    def learn(cls, residuals: Residuals, mixture: Mixture, belief: np.ndarray, neighbours: Neighbours) -> Self:
        values, predicted = residuals.values, residuals.predicted
        in_order = np.sort(predicted), np.sort(values), np.sort(values[belief > 0.5])
        usual_size = float(np.average(residuals.error_size, weights=belief))
        values, predicted, belief = map(single_precision, (values, predicted, belief))
        return cls(mixture, neighbours, values, predicted, belief, usual_size, in_order)

    def clues(self, residuals: Residuals, sample: Sample) -> Clues:
        side = np.where(residuals.values > residuals.predicted, 1.0, -1.0)
        near = self.neighbours.of(sample.smooth, sample.folds)
        clues = self._of_mixture(residuals, side) | self._of_label(residuals, side)
        clues |= self._of_neighbours(residuals, side, near)
        return {name: np.broadcast_to(np.asarray(clue, np.float32), side.shape) for name, clue in clues.items()}

    def _of_mixture(self, residuals: Residuals, side: np.ndarray) -> Clues:
        densities, shares = self.mixture.weighted_densities(residuals), self.mixture.shares
        chances = densities / densities.sum(axis=0)
        return {
            "doubt": -logit(self.mixture.chance_right(residuals).clip(SURE, 1 - SURE)),
            **{f"chance {name}": chances[parts].sum(axis=0) for name, parts in PARTS.items()},
            **{f"share {name}": np.sqrt(shares[parts].sum()) for name, parts in PARTS.items()},
            "displaced to this side": side * (shares[HIGH] - shares[LOW]),
            "width on this side": np.log(np.where(side > 0, *self.mixture.widths[::-1])),
        }

    def _of_label(self, residuals: Residuals, side: np.ndarray) -> Clues:
        values, size = residuals.values, residuals.error_size
        error, (predictions, labels, believed) = np.abs(values - residuals.predicted), self.in_order
        below = _share_below(believed, values)
        return {
            "side": side,
            "side, if logarithmic": side * (residuals.scale.knee is not None),
            "error, in its expected size": _log(error / size),
            "error, in the usual size": _log(error / self.usual_size),
            "displacement": _log(np.abs(residuals.displacement)),
            "expected size": _log(size / self.usual_size),
            "vagueness": _log(10 * np.sqrt(residuals.own_variance)),
            "usual size": _log(self.usual_size),
            "rows": np.log(min(len(labels), MOST_ROWS)),
            "rank of the prediction": side * (_share_below(predictions, residuals.predicted) - 0.5),
            "rank of the label": side * (_share_below(labels, values) - 0.5),
            "believed labels beyond": np.log1p(np.where(side > 0, 1 - below, below) * min(len(believed), MOST_ROWS)),
            "density of the label": _log(residuals.redrawn_density),
        }

    def _of_neighbours(self, residuals: Residuals, side: np.ndarray, near: np.ndarray) -> Clues:
        own = residuals.values, residuals.predicted, residuals.error_size, side
        values, predicted, size, side = map(single_precision, own)
        theirs, their_predictions, belief = self.values[near], self.predicted[near], self.belief[near] + 0.01
        error = np.abs(values - predicted)
        gaps, offsets, reach = np.abs(theirs - values), theirs - predicted, side / (error + size)
        likeness = np.exp(-((gaps / (0.15 * error + size)).clip(max=8) ** 2) / 2)
        return {
            "nearest label": _log(gaps.min(axis=0) / (error + size)),
            "same label": (gaps == 0).mean(axis=0),
            "like labels": _log((likeness * belief).mean(axis=0)),
            "their lean": np.average((offsets * reach).clip(-1.5, 1.5), axis=0, weights=belief),
            "their errors": ((theirs - their_predictions) * reach).clip(-1, 1).mean(axis=0),
            "their scatter": _log(np.average(np.abs(offsets), axis=0, weights=belief) / size),
            "their predictions' scatter": _log(np.abs(their_predictions - predicted).mean(axis=0) / size),
            "their belief": belief.mean(axis=0) - self.belief.mean(),
            "usual doubt": np.sqrt(max(1 - self.belief.mean(), 0)),
        }


def _share_below(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Ties count half."""
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (
        2 * len(ordered) or 1
    )


def _log(ratios: np.ndarray | float) -> np.ndarray:
    return np.log(np.minimum(ratios, 100) + 0.02)

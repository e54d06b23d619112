"""Turn class scores into the chance of each true class, knowing how labels are flipped."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

SLOPE_PENALTY = 0.01
OFFSET_PENALTY = 0.3


@dataclass(frozen=True, eq=False)
class Calibration:
    """A softmax with one slope, never negative, per kind of score and one offset per class."""

    slopes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, codes: np.ndarray, flips: np.ndarray) -> Self:
        """Maximise the likelihood of the given labels. `scores` is (kinds, rows, classes)."""
        n_kinds, _, n_classes = scores.shape
        # Sums over a few classes are several times faster with the rows last.
        flat, chance_of_label = scores.transpose(0, 2, 1).reshape(n_kinds, -1), flips.take(codes, axis=1)
        penalty = np.repeat([SLOPE_PENALTY, OFFSET_PENALTY], [n_kinds, n_classes])

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            truth = softmax((parameters[:n_kinds] @ flat).reshape(n_classes, -1) + parameters[n_kinds:, None], axis=0)
            joint = truth * chance_of_label
            likelihood = joint.sum(axis=0) + 1e-12
            pull = truth - joint / likelihood
            gradient = np.concatenate([flat @ pull.ravel(), pull.sum(axis=1)]) + penalty * parameters
            return penalty @ parameters**2 / 2 - np.log(likelihood).sum(), gradient

        start = np.repeat([3 / n_kinds, 0], [n_kinds, n_classes])
        bounds = [(0, None)] * n_kinds + [(None, None)] * n_classes
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 60, "ftol": 1e-6})
        return cls(found.x[:n_kinds], found.x[n_kinds:])

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return softmax(np.tensordot(self.slopes, scores, axes=1) + self.offsets, axis=1)

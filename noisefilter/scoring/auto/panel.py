"""Unlike learners fitted side by side. Their mistakes differ, so their blend beats each of them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls

from noisefilter.preparing.rows import Rows
from noisefilter.scoring.auto.ridges import KernelRidge, Ridge
from noisefilter.scoring.auto.targets import Targets
from noisefilter.scoring.auto.trees import Boosting, Forest

MOST_LINEAR_COLUMNS = 500


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows with their smooth view and their folds."""

    rows: Rows
    smooth: np.ndarray
    folds: np.ndarray


@dataclass(frozen=True)
class Recipe:
    """How much effort each learner gets. No boosting rounds means no boosting."""

    n_trees: int
    leaf_rows: int
    column_share: float
    n_landmarks: int
    sharpness: float
    boosting_rounds: int = 0
    learning_rate: float = 0.2
    max_depth: int = 4
    follow_gradients: bool = False


@dataclass(frozen=True, eq=False)
class Panel:
    forest: Forest
    kernel: KernelRidge
    linear: Ridge
    linear_columns: np.ndarray
    boosting: Boosting | None

    @classmethod
    def fit(cls, sample: Sample, targets: Targets, recipe: Recipe, seed: int) -> Self:
        smooth = sample.smooth
        forest = Forest.fit(smooth, targets, recipe.n_trees, recipe.leaf_rows, recipe.column_share, seed)
        kernel = KernelRidge.fit(
            smooth,
            targets,
            forest.importance,
            recipe.n_landmarks,
            recipe.sharpness,
            seed,
            follow_gradients=recipe.follow_gradients,
        )
        columns = np.sort(np.argsort(-forest.importance, kind="stable")[:MOST_LINEAR_COLUMNS])
        boosting = None
        if recipe.boosting_rounds:
            settings: dict[str, Any] = {"learning_rate": recipe.learning_rate, "max_depth": recipe.max_depth}
            settings |= {"subsample": 0.8, "colsample_bynode": 0.6, "min_child_weight": 2, "max_bin": 96, "seed": seed}
            boosting = Boosting.fit(sample.rows.features, targets, settings, recipe.boosting_rounds)
        return cls(forest, kernel, Ridge.fit(smooth[:, columns], targets), columns, boosting)

    def predict(self, sample: Sample) -> np.ndarray:
        """Out-of-fold predictions, as (learners, rows, target columns)."""
        each = [
            self.forest.predict(sample.smooth, sample.folds),
            self.kernel.predict(sample.smooth, sample.folds),
            self.linear.predict(sample.smooth[:, self.linear_columns], sample.folds),
        ]
        if self.boosting:
            each.append(self.boosting.predict(sample.rows.features, sample.folds))
        return np.array(each)


def blend_weights(predictions: np.ndarray, targets: Targets) -> np.ndarray:
    """The weight of each learner in the best blend, by non-negative least squares."""
    mean, root_weights = np.average(targets.values, axis=0, weights=targets.weights), np.sqrt(targets.weights)[:, None]
    design = ((predictions - mean) * root_weights).reshape(len(predictions), -1).T
    return nnls(design, ((targets.values - mean) * root_weights).ravel())[0] + 1e-6

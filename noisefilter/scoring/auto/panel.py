"""Unlike learners fitted side by side. Their mistakes differ, so their blend beats each of them."""

import operator
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.optimize import nnls

from noisefilter.parallel import fit_in_threads
from noisefilter.preparing.chunks import ROWS_PER_CHUNK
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

    def take(self, positions: np.ndarray) -> "Sample":
        return Sample(self.rows.take(positions), self.smooth[positions], self.folds[positions])


@dataclass(frozen=True)
class Recipe:
    """How much effort each learner gets. No boosting rounds means no boosting.

    Boosting takes five folds, three above the first of `most_rows_for_folds` and two above the second: on a large
    table, half the rows teach nearly as much as four fifths.
    """

    n_trees: int
    leaf_rows: int
    column_share: float
    n_landmarks: int
    sharpness: float
    boosting_rounds: int = 0
    learning_rate: float = 0.2
    max_depth: int = 4
    follow_gradients: bool = False
    rows_per_tree: int = 8000
    most_rows_for_folds: tuple[int, int] = (40_000, 40_000)


@dataclass(frozen=True, eq=False)
class Panel:
    forest: Forest
    kernel: KernelRidge
    linear: Ridge
    linear_columns: np.ndarray
    boosting: Boosting | None

    @classmethod
    def fit(cls, sample: Sample, targets: Targets, recipe: Recipe, seed: int) -> Self:
        jobs: list[Any] = [
            partial(_fit_boosting, sample, targets, recipe, seed),
            partial(_fit_others, sample, targets, recipe, seed),
        ]
        # Together, since each has steps that use only one core.
        boosting, (forest, kernel, linear, columns) = fit_in_threads(operator.call, jobs)
        return cls(forest, kernel, linear, columns, boosting)

    def predict(self, sample: Sample) -> np.ndarray:
        """Out-of-fold predictions, as (learners, rows, target columns)."""
        if len(sample.folds) <= ROWS_PER_CHUNK:
            return self._predict(sample)
        chunks = np.array_split(np.arange(len(sample.folds)), 2 * -(-len(sample.folds) // ROWS_PER_CHUNK))
        return np.concatenate(fit_in_threads(lambda at: self._predict(sample.take(at)), chunks, "batches"), axis=1)

    def _predict(self, sample: Sample) -> np.ndarray:
        each = [
            self.forest.predict(sample.smooth, sample.folds),
            self.kernel.predict(sample.smooth, sample.folds),
            self.linear.predict(sample.smooth[:, self.linear_columns], sample.folds),
        ]
        if self.boosting:
            each.append(self.boosting.predict(sample.rows.features, sample.folds))
        return np.array(each)


def fit_forest(sample: Sample, targets: Targets, recipe: Recipe, seed: int) -> Forest:
    shape = recipe.n_trees, recipe.leaf_rows, recipe.column_share
    return Forest.fit(sample.smooth, targets, *shape, seed, recipe.rows_per_tree)


def _fit_others(
    sample: Sample, targets: Targets, recipe: Recipe, seed: int
) -> tuple[Forest, KernelRidge, Ridge, np.ndarray]:
    smooth, forest = sample.smooth, fit_forest(sample, targets, recipe, seed)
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
    return forest, kernel, Ridge.fit(smooth[:, columns], targets), columns


def _fit_boosting(sample: Sample, targets: Targets, recipe: Recipe, seed: int) -> Boosting | None:
    if not recipe.boosting_rounds:
        return None
    settings: dict[str, Any] = {"learning_rate": recipe.learning_rate, "max_depth": recipe.max_depth, "seed": seed}
    settings |= {"subsample": 0.8, "colsample_bynode": 0.6, "min_child_weight": 2, "max_bin": 96}
    n_folds = (5, 3, 2)[np.searchsorted(recipe.most_rows_for_folds, len(sample.rows))]
    return Boosting.fit(sample.rows.features, targets, settings, recipe.boosting_rounds, n_folds)


def blend_weights(predictions: np.ndarray, targets: Targets) -> np.ndarray:
    """The weight of each learner in the best blend, by non-negative least squares."""
    mean, root_weights = np.average(targets.values, axis=0, weights=targets.weights), np.sqrt(targets.weights)[:, None]
    design = ((predictions - mean) * root_weights).reshape(len(predictions), -1).T
    return nnls(design, ((targets.values - mean) * root_weights).ravel())[0] + 1e-6

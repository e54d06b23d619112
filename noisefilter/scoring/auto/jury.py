"""Out-of-fold opinions on classes and grades."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator

from noisefilter.preparing.rows import Rows
from noisefilter.scoring.auto.own_model import OwnPanel
from noisefilter.scoring.auto.panel import Panel, Recipe, Sample, blend_weights
from noisefilter.scoring.auto.targets import Targets

CLASS_RECIPE = Recipe(n_trees=80, leaf_rows=4, column_share=0.4, n_landmarks=400, sharpness=2, boosting_rounds=100)
MANY_CLASS_RECIPE = Recipe(n_trees=80, leaf_rows=3, column_share=0.4, n_landmarks=600, sharpness=2)
GRADE_RECIPE = Recipe(n_trees=60, leaf_rows=4, column_share=0.6, n_landmarks=300, sharpness=2)
RANK_RECIPE = Recipe(n_trees=40, leaf_rows=5, column_share=0.6, n_landmarks=300, sharpness=1, boosting_rounds=100)
# Boosting grows a tree per class in every round, and adds little once there are many.
MOST_CLASSES_TO_BOOST = 10
# On a larger table, boosting and the kernel gain from every row, while each tree of the forest sees only some.
MOST_ROWS_FOR_A_FULL_FOREST = 8000
LARGE_CLASS_RECIPE = replace(CLASS_RECIPE, n_trees=30, leaf_rows=10)
ROWS_TO_JUDGE_A_LEARNER = 4000


@dataclass(frozen=True, eq=False)
class Opinion:
    """A blended score per class, each learner's own as (learners, rows, classes) and, for grades, a rank."""

    scores: np.ndarray
    each: np.ndarray
    ranks: np.ndarray | None

    def features(self) -> np.ndarray:
        """What the calibration sees, as (kinds, rows, classes)."""
        kinds = [self.scores, np.log(self.scores + 0.03) / 4]
        if self.ranks is not None:
            distance = np.abs(self.ranks[:, None] - np.arange(self.scores.shape[1]))
            kinds += [-distance, -(distance**2) / 2]
        elif len(self.each) > 1:
            # The blend passes over a learner that orders the rows well but on the wrong scale.
            kinds += list(self.each)
        return np.array(kinds)


@dataclass(frozen=True, eq=False)
class Jury:
    """The panels that predict classes and ranks, and the weight of each learner in them."""

    class_panel: Panel | OwnPanel
    class_blend: np.ndarray
    rank_panel: Panel | None
    rank_blend: np.ndarray

    @classmethod
    def fit(cls, sample: Sample, estimator: BaseEstimator | None, seed: int) -> tuple[Self, Opinion]:
        """Also returns the jury's opinion of the sample."""
        rows, weights, alone = sample.rows, np.ones(len(sample.rows)), np.ones(1)
        if estimator is not None or rows.predictions is not None:
            jury = cls(OwnPanel.fit(estimator, sample, weights, seed), alone, None, alone)
            return jury, jury.opinion(sample)

        is_ordered = rows.coding.task == "ordinal"
        recipe = CLASS_RECIPE if len(rows) <= MOST_ROWS_FOR_A_FULL_FOREST else LARGE_CLASS_RECIPE
        recipe = GRADE_RECIPE if is_ordered else recipe
        if rows.n_classes > MOST_CLASSES_TO_BOOST:
            # Every leaf stores a score per class, so very many classes need fewer leaves.
            recipe = replace(MANY_CLASS_RECIPE, leaf_rows=max(MANY_CLASS_RECIPE.leaf_rows, rows.n_classes // 30))
        targets = Targets(np.eye(rows.n_classes)[rows.codes], weights, sample.folds)
        panel = Panel.fit(sample, targets, recipe, seed)
        scores = panel.predict(sample)
        # Up to a third of the say is shared evenly: on few rows, the learner that fits best may have had luck.
        fitted, even = blend_weights(scores.clip(0, 1), targets), min(1, ROWS_TO_JUDGE_A_LEARNER / len(rows)) / 3
        blend = (1 - even) * fitted / fitted.sum() + even / len(fitted)
        if not is_ordered:
            jury = cls(panel, blend, None, alone)
            return jury, jury._blended(rows, scores, None)

        targets = Targets(rows.labels[:, None], weights, sample.folds)
        rank_panel = Panel.fit(sample, targets, RANK_RECIPE, seed)
        ranks = rank_panel.predict(sample)
        fitted = blend_weights(ranks, targets)
        jury = cls(panel, blend, rank_panel, fitted / fitted.sum())
        return jury, jury._blended(rows, scores, ranks)

    def opinion(self, sample: Sample) -> Opinion:
        ranks = None if self.rank_panel is None else self.rank_panel.predict(sample)
        return self._blended(sample.rows, self.class_panel.predict(sample), ranks)

    def _blended(self, rows: Rows, scores: np.ndarray, ranks: np.ndarray | None) -> Opinion:
        grades = np.arange(rows.n_classes)
        if scores.shape[2] == 1:  # the user's model is a regressor on grades
            scores, ranks = softmax(-((scores - grades) ** 2), axis=2), scores
        blended = np.tensordot(self.class_blend, scores.clip(0, 1), axes=1)
        if ranks is not None:
            return Opinion(blended, scores, self.rank_blend @ ranks[:, :, 0])
        return Opinion(blended, scores, blended @ grades if rows.coding.task == "ordinal" else None)

"""The noise model for numeric labels."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator

from noisefilter.scoring.auto.evidence import shown_noise
from noisefilter.scoring.auto.findings import Findings, beats_chance
from noisefilter.scoring.auto.mixture import KINDS, Mixture
from noisefilter.scoring.auto.own_model import OwnPanel
from noisefilter.scoring.auto.panel import Panel, Recipe, Sample
from noisefilter.scoring.auto.predictor import Predictor
from noisefilter.scoring.auto.residuals import Residuals
from noisefilter.scoring.auto.ridges import KernelRidge
from noisefilter.scoring.auto.scales import Scale, candidate_scales, fenced
from noisefilter.scoring.auto.targets import Targets
from noisefilter.scoring.auto.trees import Forest

# Each round trains on the labels that the one before believed. The early ones only have to find the gross errors.
_FULL = Recipe(40, leaf_rows=2, column_share=0.7, n_landmarks=400, sharpness=1, most_rows_for_folds=(4000, 16_000))
_QUICK = replace(_FULL, n_trees=20, leaf_rows=4, n_landmarks=200, rows_per_tree=4000, most_rows_for_folds=(4000, 4000))
ROUNDS = (
    _QUICK,
    replace(_QUICK, leaf_rows=3, boosting_rounds=40, learning_rate=0.3, max_depth=5, follow_gradients=True),
    replace(_FULL, boosting_rounds=120, learning_rate=0.15, max_depth=6, follow_gradients=True),
)
RANKING_FREEDOM = 8


@dataclass(frozen=True, eq=False)
class NumberNoise:
    """`shown` holds the kinds of noise for which there is evidence, and is None if the features carry no signal.

    `possible` holds every kind, and ranks the rows.
    """

    predictor: Predictor
    shown: Mixture | None
    possible: Mixture

    # A surprising number is often a right one from a thin part of the table, which the model can least afford to lose.
    # Below this chance of being wrong, a row only loses weight.
    sure_enough_to_drop: ClassVar[float] = 0.75
    is_proven: ClassVar[bool] = True

    @classmethod
    def fit(cls, sample: Sample, estimator: BaseEstimator | None, seed: int) -> tuple[Self, Findings]:
        """Also returns the findings on the sample."""
        rows = sample.rows
        scale, weights, importance = _first_look(sample, seed)
        values = scale.forward(rows.labels)
        believed = np.zeros(len(rows), dtype=bool)
        is_own = estimator is not None or rows.predictions is not None
        for recipe in ROUNDS:
            targets = Targets(np.where(believed, values, fenced(values, weights))[:, None], weights, sample.folds)
            panel = (
                OwnPanel.fit(estimator, sample, weights, seed) if is_own else Panel.fit(sample, targets, recipe, seed)
            )
            predictor, residuals = Predictor.fit(sample, panel, targets, scale, importance, seed)
            possible = Mixture.fit(residuals.sample, tuple(KINDS), RANKING_FREEDOM)
            weights = possible.chance_right(residuals).clip(min=1e-3)
            if rows.trusted is not None:
                weights[rows.trusted] = 1
            believed = weights > 0.5
            if recipe is ROUNDS[0]:  # later rounds have seen each row's label through the weights
                has_signal = beats_chance(*(stats.rankdata(side)[:, None] for side in (residuals.predicted, values)))
        model = cls(predictor, shown_noise(residuals) if has_signal else None, possible)
        return model, model._findings(residuals)

    @property
    def has_signal(self) -> bool:
        return self.shown is not None

    def assess(self, sample: Sample) -> Findings:
        return self._findings(self.predictor.residuals(sample))

    def _findings(self, residuals: Residuals) -> Findings:
        chance_right = np.ones(len(residuals.labels)) if self.shown is None else self.shown.chance_right(residuals)
        chance_wrong = (1 - chance_right).clip(min=0)
        error = residuals.labels - residuals.suggested
        far = np.abs(residuals.scale.forward(residuals.labels) - residuals.opinions) > 3 * residuals.error_size
        return Findings(
            chance_wrong=chance_wrong,
            suspicion=-np.log2(self.possible.chance_right(residuals).clip(min=1e-300)),
            weight=1 - chance_wrong,
            suggested=residuals.suggested,
            expected_error=chance_wrong * np.abs(error),
            expected_squared_error=chance_wrong * error**2,
            squared_residual=error**2,
            evidence={
                "residual": error,
                "usual_error": np.sqrt(residuals.own_variance) * residuals.spread.range,
                "learners_against": far.mean(axis=0),
            },
        )


def _first_look(sample: Sample, seed: int) -> tuple[Scale, np.ndarray, np.ndarray]:
    """From a quick fit to the labels' ranks: the scale to learn on, first weights, and each column's importance."""
    labels, n_rows = sample.rows.labels, len(sample.folds)
    ranks = stats.rankdata(labels)[:, None] / n_rows
    forest = Forest.fit(sample.smooth, Targets(ranks, np.ones(n_rows), sample.folds), 10, 8, 0.7, seed)
    misses = np.abs(ranks - forest.predict(sample.smooth, sample.folds))[:, 0]
    weights = 1 / (1 + (misses / (3 * np.median(misses) + 0.01)) ** 2)

    scales = candidate_scales(labels, weights**2)
    values = np.column_stack([scale.forward(labels) for scale in scales])
    targets = Targets(np.apply_along_axis(fenced, 0, values, weights**2), weights, sample.folds)
    kernel = KernelRidge.fit(sample.smooth, targets, forest.importance, 150, 1, seed)
    errors = values - kernel.predict(sample.smooth, sample.folds)
    sizes = 1.2 * np.median(np.abs(errors), axis=0) + 1e-9
    slopes = np.column_stack([scale.slope(labels) for scale in scales])
    fit = np.average(stats.t.logpdf(errors, 3, scale=sizes) + np.log(slopes), axis=0, weights=weights)
    fit[0] += 0.02  # a near tie goes to the labels as they are
    return scales[int(np.argmax(fit))], weights, forest.importance

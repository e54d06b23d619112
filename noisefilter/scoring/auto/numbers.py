"""The noise model for numeric labels."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import stats
from sklearn.base import BaseEstimator

from noisefilter.scoring.auto.clues import Clues, Witnesses
from noisefilter.scoring.auto.findings import Findings, beats_chance
from noisefilter.scoring.auto.first_look import first_look
from noisefilter.scoring.auto.mixture import HEAVY_TAILS, LIGHT_TAILS, Mixture
from noisefilter.scoring.auto.neighbours import Neighbours
from noisefilter.scoring.auto.number_reader import NumberReader
from noisefilter.scoring.auto.own_model import OwnPanel
from noisefilter.scoring.auto.panel import Panel, Recipe, Sample, fit_forest
from noisefilter.scoring.auto.predictor import Predictor
from noisefilter.scoring.auto.residuals import Residuals
from noisefilter.scoring.auto.scales import fenced
from noisefilter.scoring.auto.targets import Targets

# Each round trains on the labels that the one before believed. The early ones only have to find the gross errors.
_FULL = Recipe(40, leaf_rows=2, column_share=0.7, n_landmarks=400, sharpness=1, most_rows_for_folds=(4000, 16_000))
_QUICK = replace(_FULL, n_trees=20, leaf_rows=4, n_landmarks=200, rows_per_tree=4000, most_rows_for_folds=(4000, 4000))
ROUNDS = (
    _QUICK,
    replace(_QUICK, leaf_rows=3, boosting_rounds=40, learning_rate=0.3, max_depth=5, follow_gradients=True),
    replace(_FULL, boosting_rounds=120, learning_rate=0.15, max_depth=6, follow_gradients=True),
)


@dataclass(frozen=True, eq=False)
class Examination:
    """All that is learned from the table itself.

    `heavy_tailed` explains the labels without noise. `gain` is the log-likelihood per row by which noise beats any
    such account.
    """

    predictor: Predictor
    witnesses: Witnesses
    heavy_tailed: Mixture
    gain: float
    has_signal: bool

    @classmethod
    def fit(cls, sample: Sample, estimator: BaseEstimator | None, seed: int) -> tuple[Self, Residuals]:
        """Also returns the sample's residuals."""
        rows, first = sample.rows, first_look(sample, seed)
        values, weights = first.scale.forward(rows.labels), first.weights
        believed = np.zeros(len(rows), dtype=bool)
        is_own = estimator is not None or rows.predictions is not None
        for recipe in ROUNDS:
            targets = Targets(np.where(believed, values, fenced(values, weights))[:, None], weights, sample.folds)
            panel = (
                OwnPanel.fit(estimator, sample, weights, seed) if is_own else Panel.fit(sample, targets, recipe, seed)
            )
            predictor, residuals = Predictor.fit(sample, panel, targets, first, seed)
            mixture = Mixture.fit(residuals.sample, LIGHT_TAILS, with_noise=True)
            weights = mixture.chance_right(residuals).clip(min=1e-3)
            if rows.trusted is not None:
                weights[rows.trusted] = 1
            believed = weights > 0.5
            if recipe is ROUNDS[0]:  # later rounds have seen each row's label through the weights
                has_signal = beats_chance(*(stats.rankdata(side)[:, None] for side in (residuals.predicted, values)))
        forest = panel.forest if isinstance(panel, Panel) else fit_forest(sample, targets, ROUNDS[-1], seed)
        neighbours = Neighbours.learn(forest, sample.smooth, sample.folds, seed)
        witnesses = Witnesses.learn(residuals, mixture, weights, neighbours)
        heavy, light = (Mixture.fit(residuals.sample, tails, with_noise=False) for tails in (HEAVY_TAILS, LIGHT_TAILS))
        gain = mixture.log_likelihood(residuals) - max(clean.log_likelihood(residuals) for clean in (heavy, light))
        return cls(predictor, witnesses, heavy, gain, has_signal), residuals


@dataclass(frozen=True, eq=False)
class NumberNoise:
    examination: Examination
    is_noisy: bool

    # A surprising number is often a right one from a thin part of the table, which the model can least afford to lose.
    # Below this chance of being wrong, a row only loses weight.
    sure_enough_to_drop: ClassVar[float] = 0.75
    is_proven: ClassVar[bool] = True

    @classmethod
    def fit(cls, sample: Sample, estimator: BaseEstimator | None, seed: int) -> tuple[Self, Findings]:
        """Also returns the findings on the sample."""
        examination, residuals = Examination.fit(sample, estimator, seed)
        clues = examination.witnesses.clues(residuals, sample)
        model = cls(examination, NumberReader.load().proves_noise(clues, examination.gain))
        return model, model._findings(residuals, clues)

    @property
    def has_signal(self) -> bool:
        return self.examination.has_signal

    def assess(self, sample: Sample) -> Findings:
        residuals = self.examination.predictor.residuals(sample)
        return self._findings(residuals, self.examination.witnesses.clues(residuals, sample))

    def _findings(self, residuals: Residuals, clues: Clues) -> Findings:
        surprise_if_wild = -np.log(self.examination.heavy_tailed.chance_right(residuals).clip(1e-300, 1))
        surprise = np.maximum(np.logaddexp(0, NumberReader.load().log_odds_wrong(clues)), surprise_if_wild)
        # A wild label needs no evidence from the rest of the table.
        chance_wrong = -np.expm1(-surprise) * (self.is_noisy | (residuals.wild_density > 0)) * self.has_signal
        error = residuals.labels - residuals.suggested
        far = np.abs(residuals.values - residuals.opinions) > 3 * residuals.error_size
        return Findings(
            chance_wrong=chance_wrong,
            suspicion=surprise / np.log(2),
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

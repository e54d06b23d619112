"""The user's own model, or their own out-of-fold predictions, in place of the panel."""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator

from noisefilter.parallel import fit_in_threads
from noisefilter.scoring.auto.panel import Sample
from noisefilter.training.own_estimator import OwnLearner

logger = logging.getLogger(__name__)

OWN_FOLDS = 5


@dataclass(frozen=True, eq=False)
class OwnPanel:
    """One learner per fold. With none, the predictions come with the rows."""

    learners: list[OwnLearner]

    @classmethod
    def fit(cls, estimator: BaseEstimator | None, sample: Sample, weights: np.ndarray, seed: int) -> Self:
        if estimator is None:
            return cls([])
        folds = sample.folds % OWN_FOLDS

        def fit_without(fold: int) -> OwnLearner:
            # A model that takes no weights must still be spared the rows that are probably wrong.
            chosen = (folds != fold) & (weights >= np.minimum(0.5, np.median(weights[folds != fold])))
            return OwnLearner.fit(estimator, sample.rows.take(chosen), weights[chosen], seed=seed)

        logger.info("  fitting %d copies of %s", folds.max() + 1, type(estimator).__name__)
        return cls(fit_in_threads(fit_without, range(folds.max() + 1)))

    def predict(self, sample: Sample) -> np.ndarray:
        """As (1, rows, columns): one column of numbers or ranks, or one column per class."""
        rows, folds = sample.rows, sample.folds % OWN_FOLDS
        predicted = rows.predictions
        if self.learners:
            parts = [(self.learners[fold], rows.take(folds == fold)) for fold in np.unique(folds)]
            by_fold = np.concatenate([learner.outputs(part.features, part.as_given()) for learner, part in parts])
            predicted = by_fold[np.argsort(np.argsort(folds, kind="stable"))]
        assert predicted is not None
        return predicted.reshape(1, len(rows), -1)

"""DENOISE: Pereira Barata, PhD thesis, Leiden University, chapter 4."""

import logging
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Literal

import numpy as np
import xgboost as xgb
from scipy.special import expit
from sklearn.base import BaseEstimator, is_classifier

from noisefilter.errors import InputError
from noisefilter.parallel import fit_in_threads
from noisefilter.preparing.folds import assign_folds
from noisefilter.preparing.rows import Rows
from noisefilter.scoring.protocol import Scores
from noisefilter.training.boosting import BoostedLearner, booster_matrix, class_objective
from noisefilter.training.own_estimator import OwnLearner

logger = logging.getLogger(__name__)

XGBOOST_DEFAULT_ROUNDS = 100
SMALLEST_POSTERIOR = 1e-6  # keeps the log-odds finite

Calibration = Callable[[np.ndarray], np.ndarray]


def platt_parameters(outputs: np.ndarray, is_class: np.ndarray) -> np.ndarray:
    """Fit the slope and offset of Platt's sigmoid, with his smoothed targets, by Newton's method."""
    positives, negatives = is_class.sum(), (~is_class).sum()
    targets = np.where(is_class, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    design = np.column_stack([outputs, np.ones(len(outputs))])

    def loss(parameters: np.ndarray) -> float:
        logits = design @ parameters
        return float((np.logaddexp(0, logits) - targets * logits).sum())

    parameters = np.array([0.0, np.log((positives + 1) / (negatives + 1))])
    for _ in range(100):
        fitted = expit(design @ parameters)
        curvature = (design.T * (fitted * (1 - fitted))) @ design + 1e-9 * np.eye(2)
        step = np.linalg.solve(curvature, design.T @ (fitted - targets))
        current = loss(parameters)
        while loss(parameters - step) > current and np.abs(step).max() > 1e-8:
            step /= 2
        parameters -= step
        if np.abs(step).max() < 1e-6:
            break
    return parameters


def _calibrated(sigmoids: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    probabilities = expit(outputs * sigmoids[:, 0] + sigmoids[:, 1])
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def platt_scaling(outputs: np.ndarray, codes: np.ndarray) -> Calibration:
    """One sigmoid per class against the rest, normalised. With two classes that is a single sigmoid."""
    sigmoids = np.array([platt_parameters(column, codes == code) for code, column in enumerate(outputs.T)])
    return partial(_calibrated, sigmoids)


def log_odds_weights(posteriors: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Equation 4.4, with the likeliest other class as the opposite label."""
    given = np.eye(posteriors.shape[1], dtype=bool)[codes]
    bounded = np.maximum(posteriors, SMALLEST_POSTERIOR)
    return np.log(bounded[given] / np.where(given, 0, bounded).max(axis=1))


def detection_scores(posterior_of_label: np.ndarray) -> np.ndarray:
    """Section 4.4.2: the information content of the given label, in bits."""
    return -np.log2(np.clip(posterior_of_label, SMALLEST_POSTERIOR, 1))


class DenoiseScorer(BaseEstimator):
    """Score classes by posteriors from nested cross-validation with Platt scaling, and weight by log-odds.

    Parameters
    ----------
    estimator : classifier, default=None
        The learner; None means XGBoost with its default settings.
    n_folds : int, default=10
        The chapter's K.
    negative_weights : {"drop", "flip"}, default="drop"
        "drop" removes rows with a negative weight, which is what the published figures reflect. "flip" gives them
        the opposite label and the absolute weight, which is what the text describes.

    Notes
    -----
    The inner folds are the other outer folds (L = K - 1), so the model that leaves out two folds serves both:
    45 fits instead of 100. With more than two classes, the odds are those against the likeliest other class.
    New rows are scored by the calibrated models of the first outer fold.
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        n_folds: int = 10,
        negative_weights: Literal["drop", "flip"] = "drop",
    ) -> None:
        self.estimator = estimator
        self.n_folds = n_folds
        self.negative_weights = negative_weights

    @property
    def relabels(self) -> bool:
        return self.negative_weights == "flip"

    def fit_score(self, rows: Rows, seed: int) -> Scores:
        self._check(rows)
        folds = assign_folds(rows.units, self.n_folds, seed, strata=rows.codes)
        n_folds = folds.max() + 1

        def fit_without(pair: tuple[int, int]) -> tuple[list[np.ndarray], object]:
            learner = self._fit_learner(rows.take(~np.isin(folds, pair)), seed)
            sides = [rows.take(folds == fold) for fold in pair]
            outputs = [learner.outputs(side.features, side.as_given()) for side in sides]
            sigmoids = [platt_scaling(output, side.codes) for output, side in zip(outputs, sides, strict=True)]
            # Each fold of the pair is calibrated on the other.
            calibrated = [sigmoids[1](outputs[0]), sigmoids[0](outputs[1])]
            return calibrated, (learner, sigmoids[1]) if pair[0] == 0 else None

        pairs = list(combinations(range(n_folds), 2))
        logger.info("  fitting %d models", len(pairs))
        posteriors = np.zeros((len(rows), rows.n_classes))
        self.calibrated_learners_: list = []
        for pair, (calibrated, kept) in zip(pairs, fit_in_threads(fit_without, pairs), strict=True):
            for fold, probabilities in zip(pair, calibrated, strict=True):
                posteriors[folds == fold] += probabilities / (n_folds - 1)
            if kept:
                self.calibrated_learners_.append(kept)
        return _scores(posteriors, rows.codes)

    def score_new(self, rows: Rows) -> Scores:
        table = rows.as_given()
        each = [calibrate(learner.outputs(rows.features, table)) for learner, calibrate in self.calibrated_learners_]
        return _scores(np.mean(each, axis=0), rows.codes)

    def _check(self, rows: Rows) -> None:
        if rows.coding.task == "regression":
            raise InputError(
                f"DENOISE needs classes or grades, but the task is regression ({rows.coding.reason}). "
                "Set the task to 'classification', or use the method 'auto' or 'cdf'."
            )
        if self.estimator is not None and not is_classifier(self.estimator):
            raise InputError(f"DENOISE needs a classifier, and {type(self.estimator).__name__} is not one.")
        if self.negative_weights not in ("drop", "flip"):
            raise InputError(f"negative_weights must be 'drop' or 'flip', not {self.negative_weights!r}.")
        if min(self.n_folds, len(np.unique(rows.units))) < 3:
            raise InputError("DENOISE's nested cross-validation needs at least 3 folds, and so at least 3 groups.")

    def _fit_learner(self, rows: Rows, seed: int) -> BoostedLearner | OwnLearner:
        if self.estimator is not None:
            return OwnLearner.fit(self.estimator, rows, seed=seed)
        settings = {**class_objective(rows.n_classes), "seed": seed}
        booster = xgb.train(settings, booster_matrix(rows.features, rows.labels), XGBOOST_DEFAULT_ROUNDS)
        return BoostedLearner(booster, rows.n_classes)


def _scores(posteriors: np.ndarray, codes: np.ndarray) -> Scores:
    of_label = posteriors[np.arange(len(codes)), codes]
    log_odds = log_odds_weights(posteriors, codes)
    outweighed = log_odds <= 0
    return Scores(
        noise_score=detection_scores(of_label),
        noise_estimate=1 - of_label,
        # A class is right or wrong, so its expected squared error is the chance that it is wrong.
        squared_noise=1 - of_label,
        model_error=float(((1 - of_label) ** 2).mean()),
        always_kept=~outweighed,
        suggested=posteriors.argmax(axis=1).astype(np.float64),
        # A row that must be kept against the evidence has no odds to be weighted by.
        weight=np.where(outweighed, 1.0, log_odds),
        relabel_weight=np.abs(log_odds),
        own_cut=outweighed,
        noise_rate=float(outweighed.mean()),
        evidence={"posterior": of_label, "log_odds": log_odds},
    )

"""Covering distance filtering: Jiang, Wang, Qian and Liang, JMLR 22 (2021), section 3."""

from typing import Literal

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

from noisefilter.errors import InputError
from noisefilter.parallel import fit_in_threads
from noisefilter.preparing.folds import assign_folds
from noisefilter.preparing.rows import Rows
from noisefilter.preparing.scaling import dense_transformer
from noisefilter.scoring.protocol import Scores
from noisefilter.training.own_estimator import OwnLearner, seeded_clone


def covering_interval(predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Equation 31: the lowest and highest of each row's predictions, given as (models, rows)."""
    return predictions.min(axis=0), predictions.max(axis=0)


def absolute_covering_distance(labels: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Equation 37: the distance to the interval's centre."""
    return np.abs(labels - (low + high) / 2)


def covering_distance(labels: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Equation 36: the mean of the least and greatest distance to a point of the interval."""
    to_centre = absolute_covering_distance(labels, low, high)
    return np.where(is_covered(labels, low, high), (to_centre + (high - low) / 2) / 2, to_centre)


def is_covered(labels: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    # The mean of three neighbours that all say 0.1 is not exactly 0.1.
    rounding = 1e-12 * np.abs(labels)
    return (low - rounding <= labels) & (labels <= high + rounding)


class CDFScorer(BaseEstimator):
    """Score numbers or grades by their distance from the predictions of models trained on disjoint subsets.

    Parameters
    ----------
    estimator : regressor, default=None
        The base model; None means three nearest neighbours. It sees numbers scaled to [-1, 1] and one-hot
        categories, unless it is a Pipeline, which gets the table as given.
    n_subsets : int, default=5
        The paper's J.
    distance : {"cd", "acd"}, default="cd"
        The covering distance, or the absolute covering distance, which removes more rows.

    Notes
    -----
    The paper's subsets are purely random. Here rows of one group, and identical rows, share a subset.
    Grades are scored as their ranks.
    """

    def __init__(
        self, estimator: BaseEstimator | None = None, *, n_subsets: int = 5, distance: Literal["cd", "acd"] = "cd"
    ) -> None:
        self.estimator = estimator
        self.n_subsets = n_subsets
        self.distance = distance

    def fit_score(self, rows: Rows, seed: int) -> Scores:
        self._check(rows)
        self.scaling_ = dense_transformer(rows.features.is_category, MinMaxScaler((-1, 1)))
        scaled = self.scaling_.fit_transform(rows.features.values)
        subsets = assign_folds(rows.units, self.n_subsets, seed)

        def fit_subset(subset: int) -> BaseEstimator | OwnLearner:
            chosen = subsets == subset
            if isinstance(self.estimator, Pipeline):
                return OwnLearner.fit(self.estimator, rows.take(chosen), seed=seed)
            base = KNeighborsRegressor(min(3, chosen.sum())) if self.estimator is None else self.estimator
            return seeded_clone(base, seed).fit(
                scaled[chosen], rows.labels[chosen], **rows.take(chosen).own_fit_params()
            )

        self.models_ = fit_in_threads(fit_subset, range(subsets.max() + 1))
        return self._score(rows, scaled)

    def score_new(self, rows: Rows) -> Scores:
        return self._score(rows, self.scaling_.transform(rows.features.values))

    def _check(self, rows: Rows) -> None:
        if rows.coding.task == "classification":
            raise InputError(
                f"CDF needs numbers or grades, but the task is classification ({rows.coding.reason}). "
                "Set the task to 'regression' or 'ordinal', or use the method 'auto' or 'denoise'."
            )
        if self.estimator is not None and is_classifier(self.estimator):
            raise InputError(f"CDF needs a regressor, and {type(self.estimator).__name__} is a classifier.")
        if self.distance not in ("cd", "acd"):
            raise InputError(f"distance must be 'cd' or 'acd', not {self.distance!r}.")
        if self.n_subsets < 2:
            raise InputError(f"n_subsets must be at least 2, not {self.n_subsets}.")

    def _score(self, rows: Rows, scaled: np.ndarray) -> Scores:
        def predict(model: BaseEstimator | OwnLearner) -> np.ndarray:
            if isinstance(model, OwnLearner):
                return model.outputs(rows.features, rows.as_given())
            return np.ravel(model.predict(scaled))

        predictions = np.array(fit_in_threads(predict, self.models_), dtype=np.float64)
        low, high = covering_interval(predictions)
        centre = (low + high) / 2
        measure = covering_distance if self.distance == "cd" else absolute_covering_distance
        distance = measure(rows.labels, low, high)
        covered = is_covered(rows.labels, low, high)
        return Scores(
            noise_estimate=distance,
            squared_noise=distance**2,
            model_error=float(((predictions - rows.labels) ** 2).mean(axis=1).max()),  # equation 41
            always_kept=covered,
            suggested=centre,
            evidence={
                "interval_low": low,
                "interval_high": high,
                "covered": covered,
                "bias": np.array(["too low", "none", "too high"])[np.where(covered, 1, 2 * (rows.labels > centre))],
            },
        )

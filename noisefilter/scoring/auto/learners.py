"""Learners that predict each row only from models that never saw its fold.

Each is fitted to weighted targets with one or more columns, and keeps its fold models, so that it can predict any
row whose fold is known. Rows that were not there at fitting may be put in any fold.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost as xgb
from scipy import linalg
from sklearn.tree import ExtraTreeRegressor

from noisefilter.parallel import fit_in_threads
from noisefilter.preparing.features import Features
from noisefilter.training.boosting import booster_matrix, class_objective, class_probabilities

FOLDS = 10
BOOSTING_FOLDS = 5
SHARE_LEFT_OUT_OF_A_TREE = 0.3
MOST_ROWS_PER_TREE = 8000


@dataclass(frozen=True, eq=False)
class Targets:
    values: np.ndarray
    weights: np.ndarray
    folds: np.ndarray

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1


@dataclass(frozen=True, eq=False)
class Ridge:
    """Ridge regression. Each fold's model comes from subtracting that fold's share of the normal equations."""

    coefficients: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(cls, design: np.ndarray, targets: Targets, penalty: np.ndarray | None = None) -> Self:
        width = design.shape[1]
        moments = []
        for fold in range(targets.n_folds):
            at = np.flatnonzero(targets.folds == fold)
            columns = np.hstack([np.ones((len(at), 1)), design[at], targets.values[at]])
            columns *= np.sqrt(targets.weights[at])[:, None]
            moments.append(columns.T @ columns)
        total = np.sum(moments, axis=0)
        penalty = np.eye(width) if penalty is None else penalty
        penalty = penalty * _best_strength(_centred(total)[1], penalty, targets.weights)

        def solve(left_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            means, gram = _centred(total - left_out)
            factor = linalg.cho_factor(gram[:width, :width] + penalty, overwrite_a=True, check_finite=False)
            coefficients = linalg.cho_solve(factor, gram[:width, width:], check_finite=False)
            return coefficients, means[width:] - means[:width] @ coefficients

        return cls(*map(np.array, zip(*map(solve, moments), strict=True)))

    def predict(self, design: np.ndarray, folds: np.ndarray) -> np.ndarray:
        predicted = np.empty((len(design), self.intercepts.shape[1]))
        for fold, (coefficients, intercept) in enumerate(zip(self.coefficients, self.intercepts, strict=True)):
            predicted[folds == fold] = design[folds == fold] @ coefficients + intercept
        return predicted


def _centred(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means, and the sums of products about them, from sums of products with a column of ones first."""
    means = moments[0, 1:] / moments[0, 0]
    return means, moments[1:, 1:] - np.outer(means, moments[0, 1:])


def _best_strength(gram: np.ndarray, penalty: np.ndarray, weights: np.ndarray) -> float:
    """Choose the ridge's strength by generalised cross-validation."""
    width = len(penalty)
    eigenvalues, vectors = linalg.eigh(gram[:width, :width], penalty)
    eigenvalues = eigenvalues.clip(min=0)
    explained = ((vectors.T @ gram[:width, width:]) ** 2).sum(axis=1)
    strengths = np.logspace(-7, 0, 29)[:, None] * max(eigenvalues.sum(), 1e-6)
    errors = np.trace(gram[width:, width:]) - (
        explained * (eigenvalues + 2 * strengths) / (eigenvalues + strengths) ** 2
    ).sum(axis=1)
    # A fold's model has fewer rows than these, and the criterion is known to smooth too little on small tables.
    used = 1.2 * (eigenvalues / (eigenvalues + strengths)).sum(axis=1) / (weights.sum() ** 2 / (weights**2).sum())
    return float(strengths[np.argmin(errors / (1 - used).clip(min=1e-6) ** 2), 0])


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Ridge on similarities to landmark rows (Nystroem's method), with columns stretched by their importance."""

    stretch: np.ndarray
    landmarks: np.ndarray
    ridge: Ridge

    @classmethod
    def fit(
        cls, inputs: np.ndarray, targets: Targets, importance: np.ndarray, n_landmarks: int, sharpness: float, seed: int
    ) -> Self:
        variance = inputs.var(axis=0)
        stretch = np.sqrt(importance / np.maximum(variance, 0.3))
        # Scaled so that the mean squared distance between two rows equals the sharpness.
        stretch = (stretch * np.sqrt(sharpness / max(2 * stretch**2 @ variance, 1e-12))).astype(np.float32)
        chosen = np.random.default_rng(seed).permutation(len(inputs))[:n_landmarks]
        landmarks = np.unique(inputs[chosen] * stretch, axis=0)
        penalty = _similarities(landmarks.astype(np.float64), landmarks) + 1e-5 * np.eye(len(landmarks))
        return cls(stretch, landmarks, Ridge.fit(_similarities(inputs * stretch, landmarks), targets, penalty))

    def predict(self, inputs: np.ndarray, folds: np.ndarray) -> np.ndarray:
        return self.ridge.predict(_similarities(inputs * self.stretch, self.landmarks), folds)


def _similarities(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    landmarks = landmarks.astype(points.dtype)
    exponent = points @ (2 * landmarks.T)
    exponent -= (points**2).sum(axis=1)[:, None]
    exponent -= (landmarks**2).sum(axis=1)
    return np.exp(exponent, out=exponent)


@dataclass(frozen=True, eq=False)
class Forest:
    """Extremely randomised trees. Each leaves out a few folds, and predicts only those."""

    trees: list[Any]
    left_out: np.ndarray
    importance: np.ndarray

    @classmethod
    def fit(
        cls, inputs: np.ndarray, targets: Targets, n_trees: int, leaf_rows: int, column_share: float, seed: int
    ) -> Self:
        rng, n_folds = np.random.default_rng(seed), targets.n_folds
        window = np.arange(n_folds) < max(1, round(SHARE_LEFT_OUT_OF_A_TREE * n_folds))
        # Sliding a window round a shuffled circle of folds leaves each one out equally often.
        circles = [rng.permutation(n_folds) for _ in range(-(-n_trees // n_folds))]
        left_out = np.array([np.roll(window, shift)[circle] for circle in circles for shift in range(n_folds)])
        by_column, values = np.asfortranarray(inputs), np.ascontiguousarray(targets.values)

        def grow(number: int) -> Any:
            weights = targets.weights * ~left_out[number][targets.folds]
            if len(weights) > MOST_ROWS_PER_TREE:
                weights *= np.random.default_rng([seed, number]).random(len(weights)) < MOST_ROWS_PER_TREE / len(
                    weights
                )
            tree = ExtraTreeRegressor(
                min_samples_leaf=leaf_rows, max_features=column_share, random_state=(seed + number) % 2**32
            )
            return tree.fit(by_column, values, sample_weight=weights, check_input=False).tree_

        trees = fit_in_threads(grow, range(len(left_out)))
        gains = np.sum([tree.compute_feature_importances(normalize=False) for tree in trees], axis=0).clip(min=1e-12)
        return cls(trees, left_out, gains / gains.sum())

    def predict(self, inputs: np.ndarray, folds: np.ndarray) -> np.ndarray:
        predicted = np.empty((len(inputs), self.trees[0].n_outputs))
        for fold, unseen_by in enumerate(self.left_out.T):
            rows = np.ascontiguousarray(inputs[folds == fold])
            trees = [self.trees[at] for at in np.flatnonzero(unseen_by)]
            predicted[folds == fold] = sum(tree.value[tree.apply(rows), :, 0] for tree in trees) / len(trees)
        return predicted


@dataclass(frozen=True, eq=False)
class Boosting:
    """XGBoost on the encoded features, for one numeric target or for classes."""

    boosters: list[xgb.Booster]
    n_classes: int | None

    @classmethod
    def fit(cls, features: Features, targets: Targets, settings: dict[str, Any], most_rounds: int) -> Self:
        n_classes = targets.values.shape[1] if targets.values.shape[1] > 1 else None
        labels = targets.values.argmax(axis=1) if n_classes else targets.values[:, 0]
        settings = settings | (class_objective(n_classes) if n_classes else {})
        folds = targets.folds % BOOSTING_FOLDS

        def matrix(chosen: np.ndarray, **options: Any) -> xgb.DMatrix:
            at = np.flatnonzero(chosen)
            options |= {"weight": targets.weights[at], "max_bin": settings["max_bin"]}
            return booster_matrix(features.take(at), labels[at], **options)

        def train(fold: int) -> xgb.Booster:
            training = matrix(folds != fold)
            watch = [(matrix(folds == fold, ref=training), "unseen")]
            return xgb.train(settings, training, most_rounds, evals=watch, early_stopping_rounds=8, verbose_eval=False)

        boosters = fit_in_threads(train, range(folds.max() + 1))
        # One length for all folds, so that no fold's own labels choose the model that judges them.
        rounds = int(np.median([booster.best_iteration for booster in boosters])) + 1
        return cls([booster[: min(rounds, booster.num_boosted_rounds())] for booster in boosters], n_classes)

    def predict(self, features: Features, folds: np.ndarray) -> np.ndarray:
        predicted = np.empty((len(folds), self.n_classes or 1))
        for fold, booster in enumerate(self.boosters):
            if len(at := np.flatnonzero(folds % BOOSTING_FOLDS == fold)):
                rows = features.take(at)
                if self.n_classes:
                    predicted[at] = class_probabilities(booster, rows, self.n_classes)
                else:
                    predicted[at, 0] = booster.inplace_predict(rows.values)
        return predicted

"""What noisefilter is compared with. Each contender proposes a score, a weight and a label per row."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from benchmarks.cases import Problem
from noisefilter import NoiseFilter
from noisefilter.preparing.features import FeatureEncoder
from noisefilter.preparing.scaling import dense_transformer
from noisefilter.selection.decisions import training_labels

PEER_XGBOOST: dict[str, Any] = {"n_estimators": 60, "learning_rate": 0.1, "max_depth": 5, "random_state": 0}


@dataclass(frozen=True, eq=False)
class Proposal:
    """Labels are encoded. `facts` are further figures for the record."""

    labels: np.ndarray
    weights: np.ndarray
    scores: np.ndarray | None = None
    facts: dict[str, Any] = field(default_factory=dict)


Contender = Callable[[Problem], Proposal]


def no_filter(problem: Problem) -> Proposal:
    return Proposal(problem.coding.encode(problem.y), np.ones(len(problem.y)))


def oracle(problem: Problem) -> Proposal:
    return Proposal(problem.coding.encode(problem.y), 1.0 - problem.wrong, problem.wrong.astype(float))


def noise_filter(problem: Problem, method: str) -> Proposal:
    fitted = NoiseFilter(task=problem.coding.task, method=method).fit(problem.X, problem.y)
    decisions = fitted.decisions_
    labels = training_labels(decisions, problem.coding)
    facts = {"noise_rate": fitted.noise_rate_}
    return Proposal(labels, decisions["weight"].to_numpy(), decisions["noise_score"].to_numpy(), facts)


def dense_features(problem: Problem) -> np.ndarray:
    """cleanlab takes only a numeric matrix without gaps."""
    encoder = FeatureEncoder.learn(problem.X, problem.coding.encode(problem.y), problem.coding.has_classes)
    return dense_transformer(encoder.is_category, StandardScaler()).fit_transform(encoder.encode(problem.X).values)


def cleanlab_numbers(problem: Problem, model: BaseEstimator) -> Proposal:
    from cleanlab.regression.learn import CleanLearning

    labels = problem.coding.encode(problem.y)
    issues = CleanLearning(model, seed=0).find_label_issues(dense_features(problem), labels)
    return Proposal(labels, 1.0 - issues["is_label_issue"].to_numpy(), 1 - issues["label_quality"].to_numpy())


def cleanlab_classes(problem: Problem, model: BaseEstimator) -> Proposal:
    from cleanlab.classification import CleanLearning

    labels = problem.coding.encode(problem.y)
    codes = np.unique(labels, return_inverse=True)[1]
    features = dense_features(problem)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    probabilities = cross_val_predict(model, features, codes, cv=folds, method="predict_proba")
    # Only cleanlab's removals and weights are wanted, so its own final model is a dummy.
    cleaner = CleanLearning(DummyClassifier(), seed=0, find_label_issues_kwargs={"n_jobs": 1})
    issues = cleaner.fit(features, codes, pred_probs=probabilities).label_issues_df
    return Proposal(labels, issues["sample_weight"].to_numpy(), 1 - issues["label_quality"].to_numpy())


_CDF = partial(noise_filter, method="cdf")
_XGBOOST_FOR_NUMBERS = partial(cleanlab_numbers, model=XGBRegressor(**PEER_XGBOOST))
_FOR_CLASSES: dict[str, Contender] = {
    "cleanlab, XGBoost": partial(cleanlab_classes, model=XGBClassifier(**PEER_XGBOOST)),
    "cleanlab, forest": partial(cleanlab_classes, model=RandomForestClassifier(random_state=0)),
    "denoise": partial(noise_filter, method="denoise"),
}
PEERS: dict[str, dict[str, Contender]] = {
    "regression": {
        "cleanlab, XGBoost": _XGBOOST_FOR_NUMBERS,
        # Breiman's settings for regression: leaves of five rows, a third of the columns per split.
        "cleanlab, forest": partial(
            cleanlab_numbers, model=RandomForestRegressor(min_samples_leaf=5, max_features=1 / 3, random_state=0)
        ),
        "cdf": _CDF,
    },
    "classification": _FOR_CLASSES,
    "ordinal": {**_FOR_CLASSES, "cleanlab, XGBoost on ranks": _XGBOOST_FOR_NUMBERS, "cdf": _CDF},
}

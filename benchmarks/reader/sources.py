"""What drawn tables are made of: real tables, and synthetic columns and functions."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from noisefilter.errors import InputError
from noisefilter.estimators.eligibility import table_obstacle
from noisefilter.preparing.features import FeatureEncoder
from noisefilter.preparing.folds import assign_folds, feature_digests, fold_units
from noisefilter.preparing.labels import LabelCoding, Task
from noisefilter.preparing.rows import Rows
from noisefilter.scoring.auto.panel import Sample
from noisefilter.scoring.auto.smooth_view import SmoothView
from noisefilter.scoring.auto.targets import FOLDS

SYNTHETIC = "synthetic"
# Tables that are other views of the same rows. Testing keeps them on one side.
SAME_SOURCE = {
    "calhousing5": "california_housing",
    "housing5": "housing",
    "boston_corrected": "housing",
    "bank5_32": "bank5",
    "steel_plates_fault": "steel_plates",
    "income94_single": "adult",
    "income94_majority": "adult",
    "movie_reviews_single": "movie_reviews_mean",
}


def sample_of(X: pd.DataFrame, labels: np.ndarray, task: Task) -> Sample | None:
    """The table as `auto` would get it, if at all. Classes are given as their codes."""
    coding, has_classes = LabelCoding.learn(pd.Series(labels), task), task != "regression"
    try:
        features = FeatureEncoder.learn(X, labels.astype(float), has_classes).encode(X)
    except InputError:  # the few columns drawn are all constant, or identifiers
        return None
    digests = feature_digests(features)
    units = fold_units(digests, None, None)
    if table_obstacle(labels, units, digests):
        return None
    rows = Rows(features, labels.astype(float), coding, units, X, np.arange(len(labels)))
    folds = assign_folds(units, FOLDS, 0, strata=labels if has_classes else None)
    return Sample(rows, SmoothView.learn(features).transform(features), folds)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@cache
def read_with_true_labels(path: Path) -> pd.DataFrame:
    table = pd.read_parquet(path)
    return table.assign(target=table.pop("true_target")) if "true_target" in table else table


def mixed_columns(n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """Normal, skewed, bounded, yes-or-no and rounded columns, at times correlated."""
    width = rng.integers(3, 20)
    X = rng.normal(size=(n_rows, width))
    X = _standardised(X + rng.choice([0, 0.5]) * X @ rng.normal(size=(width, width)) / np.sqrt(width))
    forms = [X, np.exp(0.7 * X), np.tanh(X), rng.normal(0, 0.6, width) < X, X.round()]
    return np.choose(rng.choice(len(forms), width, p=rng.dirichlet([3, 0.6, 0.4, 0.6, 0.3])), forms)


def random_function(X: np.ndarray, n_outputs: int, rng: np.random.Generator) -> np.ndarray:
    """A line, a small network or a sum of rules, in columns of uneven importance."""
    n_units = 8
    importance = rng.exponential(size=X.shape[1]) ** rng.choice([0.5, 1, 1.5])
    inputs = _standardised(X) * importance / np.linalg.norm(importance)
    sums = 1.5 * inputs @ rng.normal(size=(X.shape[1], n_units)) + rng.normal(size=n_units)
    is_high = inputs > np.quantile(inputs, rng.uniform(0.2, 0.8), axis=0)
    rules = is_high[:, rng.integers(X.shape[1], size=(2, n_units))].prod(axis=1)
    units, bend = [np.tanh(sums), sums.clip(min=0), rules][rng.integers(3)], rng.choice([0, 0.5, 1])
    curved, straight = (_standardised(each @ rng.normal(size=(each.shape[1], n_outputs))) for each in (units, inputs))
    return _standardised(bend * curved + (1 - bend) * straight)


def _standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-9)

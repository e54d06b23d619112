"""Draw classification and ordinal tables whose labels are right: parts of real tables, and synthetic ones."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.datasets import make_classification

from benchmarks.reader.sources import (
    SAME_SOURCE,
    SYNTHETIC,
    log_uniform,
    mixed_columns,
    random_function,
    read_with_true_labels,
)
from noisefilter.estimators.eligibility import FEWEST_ROWS_IN_A_CLASS

MOST_COLUMNS = 50


@dataclass(frozen=True, eq=False)
class CleanTable:
    source: str
    X: pd.DataFrame
    codes: np.ndarray
    is_ordered: bool

    def weakened(self, rng: np.random.Generator) -> "CleanTable":
        """The same labels with few columns, some blurred: overlap that is as heavy as noise."""
        X, blur = self.X[rng.permutation(self.X.columns)[: rng.integers(1, 9)]].copy(), rng.choice([0, 0, 0.5, 1, 2])
        for name in X.select_dtypes("floating"):
            X[name] += blur * X[name].std() * rng.normal(size=len(X))
        return replace(self, X=X)


def draw_table(paths: list[Path], rng: np.random.Generator) -> CleanTable:
    """Two in three come from `paths`, if there are any."""
    is_ordered = bool(rng.random() < 0.25)
    n_rows = int(rng.choice([log_uniform(rng, 120, 3000), 3000, 12_000], p=[0.78, 0.2, 0.02]))
    paths = [path for path in paths if not is_ordered or path.parent.name in ("regression", "ordinal")]
    if paths and rng.random() < 2 / 3:
        path = paths[rng.integers(len(paths))]
        source, (X, y) = SAME_SOURCE.get(path.stem, path.stem), _real(path, n_rows, is_ordered, rng)
    else:
        source, (X, y) = SYNTHETIC, _synthetic(n_rows, is_ordered, rng)
    codes = np.unique(y, return_inverse=True)[1]
    kept = np.bincount(codes)[codes] >= FEWEST_ROWS_IN_A_CLASS
    classes, codes = np.unique(codes[kept], return_inverse=True)
    codes = codes if is_ordered else rng.permutation(len(classes))[codes]
    X = X[kept].reset_index(drop=True).set_axis([f"x{at}" for at in range(X.shape[1])], axis=1)
    return CleanTable(source, X, codes, is_ordered)


def _shares(rng: np.random.Generator) -> np.ndarray:
    if rng.random() < 0.58:
        smaller = rng.choice([0.5, rng.uniform(0.25, 0.5), rng.uniform(0.02, 0.25)], p=[0.2, 0.4, 0.4])
        return rng.permutation([smaller, 1 - smaller])
    return rng.dirichlet(np.full(rng.choice([3, 3, 3, 4, 4, 5, 6, 7, 10]), rng.choice([1, 2, 6, 100])))


def _binned(values: np.ndarray, is_ordered: bool, rng: np.random.Generator) -> np.ndarray:
    n_grades = rng.choice([3, 4, 5, 5, 5, 6, 7, 10])
    shares = rng.dirichlet(np.full(n_grades, rng.choice([5, 200]))) if is_ordered else _shares(rng)
    edges = np.quantile(values, np.cumsum(shares)[:-1])
    if is_ordered and rng.random() < 1 / 3:
        edges = np.linspace(*np.quantile(values, [0.005, 0.995]), n_grades + 1)[1:-1]
    return np.searchsorted(edges, values)


def _real(path: Path, n_rows: int, is_ordered: bool, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Some rows and columns. The label is the table's own or another column, cut into classes or with some merged."""
    table = read_with_true_labels(path)
    label = "target" if is_ordered or rng.random() < 0.6 else rng.choice(table.columns)
    table = table.dropna(subset=label)
    table = table.sample(min(len(table), n_rows), random_state=rng)
    y = table.pop(label)
    n_columns = min(MOST_COLUMNS, int(np.ceil(rng.choice([1, 1, 1, 0.7, 0.4]) * table.shape[1])))
    X = table[rng.permutation(table.columns)[:n_columns]]
    if y.dtype.kind in "fiu" and y.nunique() > (26 if label == "target" else 3):
        return X, _binned(y.to_numpy(float), is_ordered, rng)
    codes, classes = pd.factorize(y, sort=True)
    if is_ordered or len(classes) <= 3 or (len(classes) <= 26 and rng.random() < 0.4):
        return X, codes
    if rng.random() < 0.5:
        return X, rng.integers(rng.choice([2, 2, 3, 4]), size=len(classes))[codes]
    chosen = np.isin(codes, rng.permutation(len(classes))[: rng.integers(2, 8)])
    return X[chosen], codes[chosen]


def _synthetic(n_rows: int, is_ordered: bool, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    shares = _shares(rng)
    if not is_ordered and rng.random() < 0.25:
        return _clusters(n_rows, shares, rng)
    X = mixed_columns(n_rows, rng)
    n_outputs = 1 if is_ordered else len(shares)
    chance = rng.gumbel(size=(n_rows, n_outputs)) if rng.random() < 0.6 else rng.normal(0, 1.3, (n_rows, n_outputs))
    utility = random_function(X, n_outputs, rng) * log_uniform(rng, 0.25, 12) + chance
    if is_ordered:
        return pd.DataFrame(X), _binned(utility[:, 0], is_ordered, rng)
    for _ in range(60):
        utility += 0.7 * np.log(shares / (softmax(3 * utility, axis=1).mean(axis=0) + 1e-4))
    return pd.DataFrame(X), utility.argmax(axis=1)


def _clusters(n_rows: int, shares: np.ndarray, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    if n_rows >= 1000 and rng.random() < 0.4:
        shares = rng.dirichlet(np.full(rng.integers(11, 60), rng.choice([1.5, 6, 100])))
    n_informative = int(rng.integers(3, 8) + np.log2(len(shares)))
    X, y = make_classification(
        n_rows,
        n_informative + rng.integers(2, 12),
        n_informative=n_informative,
        n_classes=len(shares),
        n_clusters_per_class=rng.integers(1, 3),
        weights=shares,
        flip_y=0,
        class_sep=rng.uniform(0.4, 2.5),
        random_state=rng.integers(2**31),
    )
    return pd.DataFrame(X), y

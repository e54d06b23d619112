"""Draw tables whose numeric labels are right: parts of real tables, and synthetic ones with awkward labels."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.reader.sources import (
    SAME_SOURCE,
    SYNTHETIC,
    log_uniform,
    mixed_columns,
    random_function,
    read_with_true_labels,
)

MOST_COLUMNS = 25
FEWEST_VALUES = 12


def draw_table(paths: list[Path], rng: np.random.Generator) -> tuple[str, pd.DataFrame, np.ndarray]:
    """The source, the features and the labels. Three in five come from `paths`, if there are any."""
    n_rows = int(rng.choice([log_uniform(rng, 100, 3000), 3000, 10_000], p=[0.87, 0.11, 0.02]))
    paths = [path for path in paths if _numeric_columns(read_with_true_labels(path))]
    if not paths or rng.random() < 0.4:
        X = mixed_columns(n_rows, rng)[:, : rng.choice([rng.integers(2, 7), MOST_COLUMNS], p=[0.3, 0.7])]
        X = X.round() if rng.random() < 0.2 else X
        return SYNTHETIC, pd.DataFrame(X).add_prefix("x"), _synthetic_labels(X, rng)

    chances = np.array([5 if path.parent.name == "regression" else 1 for path in paths])
    path = paths[rng.choice(len(paths), p=chances / chances.sum())]
    table = read_with_true_labels(path)
    columns = _numeric_columns(table)
    label = "target" if "target" in columns and rng.random() < 0.5 else rng.choice(columns)
    table = table.dropna(subset=label)
    table = table.sample(min(len(table), n_rows), random_state=rng, ignore_index=True)
    y = table.pop(label).to_numpy(float)
    n_columns = min(MOST_COLUMNS, int(np.ceil(rng.choice([1, 1, 1, 0.7, 0.4]) * table.shape[1])))
    return SAME_SOURCE.get(path.stem, path.stem), table[rng.permutation(table.columns)[:n_columns]], y


def _numeric_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, count in table[:1000].select_dtypes("number").nunique().items() if count > FEWEST_VALUES]


def _synthetic_labels(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    n_rows, (level, other) = len(X), random_function(X, 2, rng).T
    errors = [
        rng.normal(size=n_rows),
        rng.standard_t(rng.uniform(2.5, 6), n_rows),
        rng.gumbel(size=n_rows),
        rng.exponential(size=n_rows),
    ][rng.choice(4, p=[0.45, 0.3, 0.15, 0.1])]
    y = level + errors * log_uniform(rng, 0.02, 1.5) * np.exp(rng.choice([0, 0.3, 0.6]) * other.clip(-3, 3))
    if rng.random() < 0.35:
        y += _second_hump(other, rng)
    y = ((y - y.mean()) / y.std() * rng.choice([1, -1], p=[0.8, 0.2])).clip(-8, 8)
    skewed = np.exp(y.clip(max=5) * rng.uniform(0.3, 1.3))
    forms = [
        (0.2, y),
        (0.22, y + log_uniform(rng, 3, 50)),
        (0.25, skewed),
        (0.09, rng.poisson(skewed * log_uniform(rng, 0.7, 150))),
        (0.1, skewed * (rng.random(n_rows) < expit(rng.uniform(0.5, 3) * (level + rng.normal())))),
        (0.05, (y + rng.uniform(-0.5, 1.5)).clip(min=0)),
        (0.05, y.clip(-rng.uniform(0.7, 3), rng.uniform(0.7, 2)) + 3),
        (0.04, (skewed * log_uniform(rng, 2, 10)).round()),
    ]
    return forms[rng.choice(len(forms), p=[chance for chance, _ in forms])][1].astype(float)


def _second_hump(risk: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As of claims or delays. If it is both rare and far out, it follows the features, or it would be noise."""
    draws, kind = rng.random(len(risk)), rng.choice(["common", "foreseeable", "near"], p=[0.25, 0.25, 0.5])
    if kind == "common":
        return (draws < rng.uniform(0.2, 0.5)) * rng.uniform(2, 10)
    if kind == "foreseeable":
        return (draws < expit(2 * risk - rng.uniform(1, 4))) * rng.uniform(1, 6)
    return (draws < log_uniform(rng, 0.02, 0.2)) * rng.uniform(0.7, 2.5) * rng.gamma(6, 1 / 6, len(risk))

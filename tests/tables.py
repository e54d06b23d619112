"""Small seeded tables whose true labels are known."""

import numpy as np
import pandas as pd

from noisefilter.reading.dataset import Dataset
from noisefilter.settings import Settings

GRADES = ["poor", "fair", "good", "great"]


def mixed_features(n_rows, seed):
    """Returns a frame as users have it, and a signal that depends on it."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": rng.normal(size=n_rows),
            "age": rng.uniform(-2, 2, n_rows),
            "colour": rng.choice(["red", "green", "blue"], n_rows),
            "visits": pd.array(rng.integers(0, 9, n_rows), dtype="Int64"),
            "seen": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, n_rows), unit="D"),
        }
    )
    X.loc[rng.random(n_rows) < 0.1, "visits"] = pd.NA
    signal = 2 * X["size"] + np.sin(2 * X["age"]) + X["colour"].map({"red": 1.0, "green": 0.0, "blue": -1.0})
    return X, signal + rng.normal(0, 0.1, n_rows)


def numbers(n_rows=600, seed=0):
    X, signal = mixed_features(n_rows, seed)
    return X, (20 + signal).rename("label")


def classes(n_rows=600, seed=0, names=("cat", "dog")):
    X, signal = mixed_features(n_rows, seed)
    edges = {2: [0], 3: [-1, 1], 4: [-1.5, 0, 1.5]}[len(names)]
    return X, pd.Series(np.array(names)[np.digitize(signal, edges)], name="label")


def grades(n_rows=600, seed=0):
    return classes(n_rows, seed, GRADES)


def dataset(X, y, test=None, **settings):
    """A table with its settings, as the ingest step would give it."""
    table = X.assign(label=y)
    if "id" in settings:
        table = table.set_axis(table[settings["id"]].to_numpy())
    return Dataset(Settings(source="table.csv", target="label", **settings), table, test)

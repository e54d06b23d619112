"""Draw wrong numeric labels. Together they are what the reader expects of noise."""

import numpy as np

from benchmarks.reader.sources import log_uniform
from noisefilter.simulation.numbers import DISTRIBUTIONS


def corrupted(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Mostly one kind of error, at times two."""
    labels = y.copy()
    for _ in range(rng.choice([1, 2], p=[0.88, 0.12])):
        wrong, most_share = _wrong_labels(y, rng)
        share = most_share * (rng.uniform(0.1, 1) if rng.random() < 0.88 else log_uniform(rng, 0.002, 0.1))
        chosen = rng.permutation(np.flatnonzero(labels == y))[: int(np.ceil(share * np.sum(labels == y)))]
        labels[chosen] = wrong[chosen]
    # Where all labels are whole, a fraction gives a wrong one away, but real errors are mostly whole too.
    return labels.round() if (y == y.round()).all() and rng.random() < 0.6 else labels


def _wrong_labels(y: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """A wrong label for every row, and the highest share of rows that such errors strike."""
    n_rows, (low, high) = len(y), np.quantile(y, [0.005, 0.995])
    shifts = DISTRIBUTIONS[rng.choice(list(DISTRIBUTIONS))](rng, n_rows) * (high - low) / 2
    displaced = y + shifts * rng.choice([1, log_uniform(rng, 0.4, 3)], p=[0.7, 0.3])
    one_way = rng.choice([-1, 1]) * (high - low) * log_uniform(rng, 0.6, 3) * rng.normal(1, rng.uniform(0, 0.3), n_rows)
    kinds = [
        (0.42, displaced, 0.38),
        (0.04, displaced.clip(y.min(), y.max()), 0.3),
        (0.22, rng.permutation(y), 0.38),
        (0.05, rng.uniform(low, high, n_rows), 0.3),
        (0.13, y * rng.choice([10, 0.1], n_rows), 0.1),
        (0.05, y * rng.choice([-1, 0.001, 0.01, 0.1, 2.54, 10, 100, 1000]), 0.1),
        (0.04, y + one_way, 0.15),
        (0.05, np.full(n_rows, rng.choice([-1, 1]) * np.abs(y).max() * log_uniform(rng, 1.5, 1000)), 0.08),
    ]
    return kinds[rng.choice(len(kinds), p=[chance for chance, *_ in kinds])][1:]

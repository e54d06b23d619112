"""Draw flip matrices, as chances of (true class, given label). Together they are what the reader expects of noise."""

import numpy as np

from noisefilter.scoring.auto.curves import steps_between


def draw_scatter(shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Wrong labels land on many classes: evenly, by frequency, at a rate per class, or anyhow."""
    n_classes, rate = len(shares), rng.uniform(0.03, 0.42)
    others = (1 - np.eye(n_classes)) / (n_classes - 1)
    kind = rng.choice(["even", "by frequency", "by class", "anyhow"], p=[0.55, 0.2, 0.18, 0.07])
    if kind == "by frequency":
        lost = (others > 0) * shares
        lost *= min(rate / (1 - shares @ shares), 0.6) if rng.random() < 0.5 else rate / (1 - shares[:, None])
    else:
        lost = others * rate * (1 if kind == "even" else rng.lognormal(-0.1, 0.5, (n_classes, 1)))
        lost *= rng.exponential(size=lost.shape) if kind == "anyhow" else 1
    if n_classes > 2 and rng.random() < 0.15:
        spared = np.argsort(shares)[: rng.integers(1, n_classes // 3 + 1)]
        lost[spared] = lost[:, spared] = 0
    return _as_chances(lost)


def draw_confusion(shares: np.ndarray, is_ordered: bool, rng: np.random.Generator) -> np.ndarray:
    """Wrong labels land on one class or on the nearest grades, at times on top of some scatter."""
    n_classes = len(shares)
    steps = steps_between(n_classes)
    if is_ordered and rng.random() < 0.85:
        lost = (steps > 0) * rng.choice([0, 0.4], p=[0.8, 0.2]) ** (steps - 1).clip(min=0)
        lost /= lost.sum(axis=1, keepdims=True)
    elif is_ordered:
        lost = np.eye(n_classes, k=rng.choice([-1, 1]))
    else:
        lost = np.zeros((n_classes, n_classes))
        n_confused = 1 if n_classes == 2 else rng.choice([1, 2, -(-n_classes // 2), n_classes], p=[0.2, 0.2, 0.4, 0.2])
        confused = rng.permutation(n_classes)[:n_confused]
        lost[confused, (confused + rng.integers(1, n_classes, n_confused)) % n_classes] = 1
    scatter = (steps > 0) / (n_classes - 1) * rng.uniform(0.03, 0.12) * (rng.random() < 0.1)
    return _as_chances(lost * rng.uniform(0.1, 0.4) + scatter)


def flipped(truth: np.ndarray, flips: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random((len(truth), 1)) > flips.cumsum(axis=1)[truth, :-1]).sum(axis=1)


def _as_chances(lost: np.ndarray) -> np.ndarray:
    """No class loses more than 45% of its rows."""
    lost = lost * 0.45 / lost.sum(axis=1, keepdims=True).clip(min=0.45)
    return lost + np.diag(1 - lost.sum(axis=1))

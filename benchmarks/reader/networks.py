"""Fit one of the reader's networks."""

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from noisefilter.scoring.auto.networks import Network


def fit_network(
    model: MLPClassifier | MLPRegressor, X: np.ndarray, y: np.ndarray, weights: np.ndarray, penalty: float, epochs: int
) -> Network:
    """The weights are averaged over the later epochs, which steadies them. The scaling joins the first layer."""
    centre, spread = X.mean(axis=0), X.std(axis=0) + 0.01
    X, classes = (X - centre) / spread, {"classes": [False, True]} if y.dtype == bool else {}
    model.set_params(
        hidden_layer_sizes=(48, 24), alpha=penalty, batch_size=min(128, len(X)), random_state=np.random.RandomState(0)
    )
    history = []
    for _ in range(epochs):
        model.partial_fit(X, y, sample_weight=weights / weights.mean(), **classes)
        history.append([np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)])
    first, *rest = (np.mean(layer, axis=0) for layer in zip(*history[epochs // 2 :], strict=True))
    slopes = first[:-1] / spread[:, None]
    return [layer.astype(np.float32) for layer in (np.vstack([slopes, first[-1] - centre @ slopes]), *rest)]

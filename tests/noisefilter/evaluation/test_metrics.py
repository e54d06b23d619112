import numpy as np
import pandas as pd
import pytest

from noisefilter.evaluation.metrics import error_metrics
from noisefilter.preparing.labels import LabelCoding


def metrics(task, labels, outputs):
    coding = LabelCoding(task, "", pd.Index(sorted(set(labels))))
    return error_metrics(np.array(labels, dtype=float), np.array(outputs), np.ones(len(labels)), coding)


def test_each_tasks_errors_by_hand():
    assert metrics("regression", [1, 2], [2, 5]) == {"mse": 5, "mae": 2}
    assert metrics("ordinal", [0, 1, 2, 2], [-3, 1.4, 0.2, 1.2]) == {"mae": 0.75, "mze": 0.5}
    # Three of the four pairs of a positive and a negative row are in the right order.
    probabilities = [[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]]
    assert metrics("classification", [0, 0, 1, 1], probabilities) == pytest.approx({"error_rate": 0.5, "auc": 0.75})

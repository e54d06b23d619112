"""The familiar errors. The first of each task is the one reported as `error_before` and `error_after`."""

import numpy as np
from sklearn.metrics import roc_auc_score

from noisefilter.preparing.labels import LabelCoding


def predicted_codes(outputs: np.ndarray, coding: LabelCoding) -> np.ndarray:
    return coding.nearest_code(outputs) if outputs.ndim == 1 else outputs.argmax(axis=1)


def error_metrics(
    labels: np.ndarray, outputs: np.ndarray, weights: np.ndarray, coding: LabelCoding
) -> dict[str, float]:
    def mean(values: np.ndarray) -> float:
        return float(np.average(values, weights=weights))

    if coding.task == "regression":
        return {"mse": mean((outputs - labels) ** 2), "mae": mean(np.abs(outputs - labels))}
    predicted = predicted_codes(outputs, coding)
    if coding.task == "ordinal":
        return {"mae": mean(np.abs(predicted - labels)), "mze": mean(predicted != labels)}
    metrics = {"error_rate": mean(predicted != labels)}
    if len(present := np.unique(labels).astype(int)) > 1:
        each = [roc_auc_score(labels == code, outputs[:, code], sample_weight=weights) for code in present]
        metrics["auc"] = float(np.mean(each))
    return metrics

"""Train the fixed learner on a contender's proposal and test it on clean rows."""

from typing import Any

import numpy as np
import xgboost as xgb
from sklearn.metrics import average_precision_score

from benchmarks.cases import Problem
from benchmarks.peers import Proposal
from noisefilter.preparing.features import FeatureEncoder
from noisefilter.training.boosting import (
    DEFAULT_ROUNDS,
    DEFAULT_SETTINGS,
    BoostedLearner,
    booster_matrix,
    class_objective,
)
from noisefilter.training.model import TableModel

RARE_CLASS_SHARE = 0.1


def clean_error(problem: Problem, outputs: np.ndarray) -> float:
    """MSE for numbers, error rate for classes, rank MAE for grades."""
    truth = problem.coding.encode(problem.y_test)
    if problem.coding.task == "regression":
        return float(((outputs - truth) ** 2).mean())
    if problem.coding.task == "ordinal":
        return float(np.abs(problem.coding.nearest_code(outputs) - truth).mean())
    return float((outputs.argmax(axis=1) != truth).mean())


def measure(problem: Problem, proposal: Proposal) -> dict[str, Any]:
    given = problem.coding.encode(problem.y)
    removed = (proposal.weights == 0) | (proposal.labels != given)
    figures = {"removed": float(removed.mean()), "true_rate": float(problem.wrong.mean()), **proposal.facts}
    if proposal.scores is not None and problem.wrong.any():
        figures["precision"] = float(average_precision_score(problem.wrong, proposal.scores))
    if problem.coding.has_classes:
        figures |= _class_figures(given.astype(int), removed, problem.wrong)
    if len(problem.y_test):
        outputs = TableModel.fit(problem.X, proposal.labels, proposal.weights, problem.coding).outputs(problem.X_test)
        figures["error"] = clean_error(problem, outputs)
        if problem.coding.task == "regression":
            figures["mean_prediction"] = float(outputs.mean())
    return figures


def _class_figures(codes: np.ndarray, removed: np.ndarray, wrong: np.ndarray) -> dict[str, Any]:
    present = np.unique(codes)
    # Classes that lost no row to the noise and gained none keep a share that can be held to a promise.
    kept = [1 - removed[codes == code].mean() for code in present if not wrong.any()]
    rare = [share for share, code in zip(kept, present, strict=False) if (codes == code).mean() < RARE_CLASS_SHARE]
    return {
        "emptied_classes": int(sum(removed[codes == code].all() for code in present)),
        "worst_class_kept": float(min(kept)) if kept else None,
        "worst_rare_class_kept": float(min(rare)) if rare else None,
    }


def measure_clean_training(problem: Problem) -> dict[str, Any]:
    labels = problem.coding.encode(problem.y_clean)
    model = TableModel.fit(problem.X_clean, labels, np.ones(len(labels)), problem.coding)
    return {"error": clean_error(problem, model.outputs(problem.X_test))}


def measure_early_stopping(problem: Problem) -> dict[str, Any]:
    """No filter, but the number of trees is chosen on a fifth of the noisy training rows."""
    labels = problem.coding.encode(problem.y)
    n_classes = len(problem.coding.classes) if problem.coding.task == "classification" else None
    settings = DEFAULT_SETTINGS | (class_objective(n_classes) if n_classes else {})
    encoder = FeatureEncoder.learn(problem.X, labels, problem.coding.has_classes)
    features = encoder.encode(problem.X)
    watched, rest = np.split(np.arange(len(labels)), [len(labels) // 5])
    training = booster_matrix(features.take(rest), labels[rest])
    watch = [(booster_matrix(features.take(watched), labels[watched], ref=training), "watched")]
    trial = xgb.train(settings, training, DEFAULT_ROUNDS, evals=watch, early_stopping_rounds=20, verbose_eval=False)
    booster = xgb.train(settings, booster_matrix(features, labels), trial.best_iteration + 1)
    outputs = BoostedLearner(booster, n_classes).outputs(encoder.encode(problem.X_test), problem.X_test)
    return {"error": clean_error(problem, outputs)}

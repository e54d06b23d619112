"""Fit the same learner with and without filtering."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from noisefilter.reading.dataset import Dataset
from noisefilter.selection.decisions import training_labels
from noisefilter.training.model import TableModel
from noisefilter.training.own_estimator import check_suits_task, estimator_by_name


@dataclass(frozen=True, eq=False)
class ModelPair:
    before: TableModel
    after: TableModel

    @property
    def differ(self) -> bool:
        return self.before is not self.after


def configured_estimator(dataset: Dataset) -> BaseEstimator | None:
    settings = dataset.settings
    if settings.estimator is None:
        return None
    estimator = estimator_by_name(settings.estimator, settings.estimator_params)
    check_suits_task(estimator, dataset.coding.task)
    return estimator


def train_both(dataset: Dataset, training: np.ndarray, decisions: pd.DataFrame) -> ModelPair:
    """`decisions` covers the training rows."""
    features, estimator = dataset.features[training], configured_estimator(dataset)

    def fit(labels: np.ndarray, weights: np.ndarray) -> TableModel:
        return TableModel.fit(
            features, labels, weights, dataset.coding, estimator=estimator, seed=dataset.settings.seed
        )

    given, user_weights = dataset.encoded_labels[training], dataset.weights[training]
    labels, weights = training_labels(decisions, dataset.coding), decisions["weight"].to_numpy()
    before = fit(given, user_weights)
    unchanged = (np.isnan(given) | ((labels == given) & (weights == user_weights))).all()
    return ModelPair(before, before if unchanged else fit(labels, weights))

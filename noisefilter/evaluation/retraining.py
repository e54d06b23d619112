"""Fit the same learner with and without filtering."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from noisefilter.errors import InputError
from noisefilter.estimators.noise_filter import NoiseFilter
from noisefilter.preparing.features import Table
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

    def outputs(self, table: Table) -> tuple[np.ndarray, np.ndarray]:
        before = self.before.outputs(table)
        return before, self.after.outputs(table) if self.differ else before


def configured_estimator(dataset: Dataset) -> BaseEstimator | None:
    settings = dataset.settings
    if settings.estimator is None:
        return None
    estimator = estimator_by_name(settings.estimator, settings.estimator_params)
    check_suits_task(estimator, dataset.coding.task)
    return estimator


def train_both(dataset: Dataset, training: np.ndarray, noise_filter: NoiseFilter) -> ModelPair:
    """`noise_filter` was fitted on the training rows."""
    decisions = noise_filter.decisions_
    features, estimator = dataset.features[training], configured_estimator(dataset)

    def fit(labels: np.ndarray, weights: np.ndarray) -> TableModel:
        options: dict[str, Any] = {
            "encoder": noise_filter.encoder_,
            "estimator": estimator,
            "seed": dataset.settings.seed,
        }
        try:
            return TableModel.fit(features, labels, weights, dataset.coding, **options)
        except (ValueError, TypeError) as error:
            if estimator is None:
                raise
            raise InputError(f"{dataset.settings.estimator} could not be fitted: {error}") from error

    given, user_weights = dataset.encoded_labels[training], dataset.weights[training]
    labels, weights = training_labels(decisions, dataset.coding), decisions["weight"].to_numpy()
    before = fit(given, user_weights)
    unchanged = (np.isnan(given) | ((labels == given) & (weights == user_weights))).all()
    return ModelPair(before, before if unchanged else fit(labels, weights))

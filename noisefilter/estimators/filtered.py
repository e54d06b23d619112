"""Estimators that filter the training rows, then fit on what is kept, with its weights."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from noisefilter.errors import InputError
from noisefilter.estimators.noise_filter import NoiseFilter, accept_raw_tables
from noisefilter.preparing.inputs import check_labels, check_table, draw_seed
from noisefilter.preparing.labels import Task, guess_task
from noisefilter.selection.decisions import training_labels
from noisefilter.training.boosting import BoostedLearner
from noisefilter.training.model import TableModel


class _FilteredEstimator(BaseEstimator):
    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        noise_filter: NoiseFilter | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.noise_filter = noise_filter
        self.random_state = random_state

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn; `noise_filter__...` also works when the default filter is in use."""
        if self.noise_filter is None and any(name.startswith("noise_filter__") for name in params):
            params.setdefault("noise_filter", NoiseFilter())
        return super().set_params(**params)

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        trusted: Any = None,
        predictions: Any = None,
        **fit_params: Any,
    ) -> Self:
        """Filter, then fit. The arguments are those of `NoiseFilter.fit`.

        `fit_params` go to the estimator; any with one entry per row are cut down to the rows kept.
        """
        table = check_table(self, X, reset=True)
        labels = check_labels(y, table)
        noise_filter = NoiseFilter() if self.noise_filter is None else clone(self.noise_filter)
        noise_filter.set_params(task=self._task(noise_filter, labels))
        if self.random_state is not None:
            noise_filter.set_params(random_state=self.random_state)
        per_row_facts = {"groups": groups, "time": time, "trusted": trusted, "predictions": predictions}
        self.noise_filter_ = noise_filter.fit(table, labels, sample_weight, **per_row_facts)
        self.decisions_ = noise_filter.decisions_
        self.model_ = TableModel.fit(
            table,
            training_labels(self.decisions_, noise_filter.coding_),
            self.decisions_["weight"].to_numpy(),
            noise_filter.coding_,
            encoder=noise_filter.encoder_,
            estimator=self.estimator,
            grades_as_classes=True,
            seed=draw_seed(noise_filter.random_state),
            fit_params=fit_params,
        )
        learner = self.model_.learner
        self.estimator_ = learner.booster if isinstance(learner, BoostedLearner) else learner.estimator
        self.used_weights_ = self.model_.took_weights
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        return self.model_.predict(check_table(self, X, reset=False))

    def _task(self, noise_filter: NoiseFilter, labels: pd.Series) -> Task:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        return accept_raw_tables(super().__sklearn_tags__())


class FilteredRegressor(RegressorMixin, _FilteredEstimator):
    """Filter a table with numeric labels, then fit a regressor on the rows kept.

    Parameters
    ----------
    estimator : regressor, default=None
        None means XGBoost. It gets the table as given, or encoded if it rejects text, dates or gaps.
    noise_filter : NoiseFilter, default=None
        None means `NoiseFilter()`.
    random_state : int or RandomState, default=None
        Overrides the filter's seed.

    Attributes
    ----------
    noise_filter_, decisions_, estimator_
        The fitted filter, its decisions, and the fitted estimator.
    used_weights_ : bool
        False when the estimator takes no weights, so that filtering only removed rows.
    """

    def _task(self, noise_filter: NoiseFilter, labels: pd.Series) -> Task:
        if noise_filter.task not in ("auto", "regression"):
            raise InputError(
                f"FilteredRegressor predicts numbers. For the task {noise_filter.task!r}, use FilteredClassifier."
            )
        return "regression"


class FilteredClassifier(ClassifierMixin, _FilteredEstimator):
    """Filter a table with classes or grades, then fit a classifier on the rows kept.

    It has the parameters and attributes of `FilteredRegressor`, and `classes_`. For grades, give a filter with
    `task="ordinal"` or an `order`; the estimator may then be a regressor, whose predictions are rounded.
    """

    def _task(self, noise_filter: NoiseFilter, labels: pd.Series) -> Task:
        task, reason = guess_task(labels, noise_filter.task, noise_filter.order)
        if task != "regression":
            return task
        if noise_filter.task == "regression" or reason == "the labels have fractions":
            raise InputError("Unknown label type: continuous. FilteredClassifier needs classes; use FilteredRegressor.")
        return "classification"

    @property
    def classes_(self) -> np.ndarray:
        """Sorted, as scikit-learn's metrics expect, even for grades."""
        return self.model_.coding.classes.to_numpy()[self._class_order()]

    @available_if(lambda self: self.estimator is None or hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """One column per entry of `classes_`."""
        check_is_fitted(self, "model_")
        return self.model_.predict_proba(check_table(self, X, reset=False)).to_numpy()[:, self._class_order()]

    def _class_order(self) -> np.ndarray:
        coding = self.model_.coding
        return coding.classes.argsort() if coding.task == "ordinal" else np.arange(len(coding.classes))

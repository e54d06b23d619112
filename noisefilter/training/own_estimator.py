"""Fit a user's own scikit-learn estimator: route the weights, and encode the table if it needs that."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn import get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBModel

from noisefilter.errors import InputError
from noisefilter.preparing.features import Features, Table
from noisefilter.preparing.labels import Task
from noisefilter.preparing.names import match_names
from noisefilter.preparing.rows import Rows
from noisefilter.preparing.scaling import dense_transformer


def estimator_by_name(dotted_name: str, parameters: Mapping[str, Any]) -> BaseEstimator:
    """Build an estimator from a name like `sklearn.ensemble.RandomForestRegressor`."""
    module, _, name = dotted_name.rpartition(".")
    try:
        kind = getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"Cannot find the estimator {dotted_name!r} ({error}). Give its full name, "
            "such as sklearn.ensemble.RandomForestRegressor."
        ) from error
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator) and hasattr(kind, "predict")):
        raise InputError(f"{dotted_name!r} is not a scikit-learn estimator that predicts.")
    try:
        return kind(**parameters)
    except TypeError as error:
        raise InputError(f"The parameters do not suit {dotted_name}: {error}.") from error


def check_suits_task(estimator: BaseEstimator, task: Task) -> None:
    """Grades can be learned either way; classes need a classifier and numbers a regressor."""
    if task != "ordinal" and is_classifier(estimator) != (task == "classification"):
        needed = "a classifier" if task == "classification" else "a regressor"
        raise InputError(f"The task is {task}, which needs {needed}, and {type(estimator).__name__} is not one.")


def seeded_clone(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """Clone, and seed every `random_state` that the user left open."""
    copy = clone(estimator)
    open_seeds = [name for name, value in copy.get_params().items() if name.endswith("random_state") and value is None]
    return copy.set_params(**dict.fromkeys(open_seeds, seed))


@dataclass(frozen=True, eq=False)
class OwnLearner:
    """A fitted estimator. `encoding` is None when it takes the table as the user gave it.

    In that case `columns` are those of a frame that it was given, and `fills` stand in for gaps that it cannot take.
    """

    estimator: BaseEstimator
    encoding: BaseEstimator | None
    class_codes: np.ndarray | None
    n_classes: int
    took_weights: bool
    columns: list[Any] | None
    fills: dict[Any, float]

    @classmethod
    def fit(
        cls,
        estimator: BaseEstimator,
        rows: Rows,
        weights: np.ndarray | None = None,
        *,
        seed: int,
    ) -> Self:
        """Offer the table as given; if the estimator rejects its text, dates or gaps, encode it."""
        check_suits_task(estimator, rows.coding.task)
        params = rows.own_fit_params()
        weight_name = _weight_parameter(estimator)
        if weights is not None and weight_name and (weights != 1).any():
            params[weight_name] = weights
        target = _target(estimator, rows)

        table, encoding, columns = rows.as_given(), None, None
        fills: dict[Any, float] = {}
        if isinstance(table, pd.DataFrame):
            # A pipeline chooses its own columns, and may well want the free text.
            if not any(isinstance(part, Pipeline) for part in (estimator, *estimator.get_params().values())):
                table = table[[name for name in table.columns if str(name) not in rows.set_aside]]
                fills = {} if get_tags(estimator).input_tags.allow_nan else table.median(numeric_only=True).to_dict()
            columns = list(table.columns)
        try:
            fitted = seeded_clone(estimator, seed).fit(table, target, **params)
        except (ValueError, TypeError):
            encoding = dense_transformer(rows.features.is_category, StandardScaler())
            fitted = seeded_clone(estimator, seed).fit(encoding.fit_transform(rows.features.values), target, **params)

        class_codes = None
        if is_classifier(fitted):
            _, first_row = np.unique(target, return_index=True)
            code_of = dict(zip(target[first_row].tolist(), rows.codes[first_row], strict=True))
            class_codes = np.array([code_of[label] for label in np.asarray(fitted.classes_).tolist()])
        return cls(fitted, encoding, class_codes, rows.n_classes, weight_name is not None, columns, fills)

    def outputs(self, features: Features, table: Table) -> np.ndarray:
        """Numbers from a regressor. From a classifier, one column per class, absent ones included."""
        inputs = self._inputs(features, table)
        if self.class_codes is None:
            return np.asarray(self.estimator.predict(inputs), dtype=np.float64).ravel()
        probabilities = np.zeros((len(features.values), self.n_classes))
        if hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.class_codes] = self.estimator.predict_proba(inputs)
        elif hasattr(self.estimator, "decision_function"):
            margins = self.estimator.decision_function(inputs)
            margins = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
            probabilities[:, self.class_codes] = softmax(margins, axis=1)
        else:
            probabilities[np.arange(len(probabilities)), self.predicted_codes(features, table)] = 1
        return probabilities

    def predicted_codes(self, features: Features, table: Table) -> np.ndarray:
        """The classifier's own choice, which need not be its likeliest class (a tuned threshold, say)."""
        assert self.class_codes is not None
        predicted = np.ravel(self.estimator.predict(self._inputs(features, table)))
        return self.class_codes[pd.Index(self.estimator.classes_).get_indexer(predicted)]

    def _inputs(self, features: Features, table: Table) -> Table:
        if self.encoding is not None:
            return self.encoding.transform(features.values)
        if self.columns is None or not isinstance(table, pd.DataFrame):
            return table
        found = match_names(list(map(str, self.columns)), list(map(str, table.columns)))
        names = [name for name in self.columns if str(name) in found]
        table = table.rename(columns=str)[[found[str(name)] for name in names]].set_axis(names, axis=1)
        with_gaps = [name for name in self.fills if table[name].hasnans]
        return table.astype(dict.fromkeys(with_gaps, float)).fillna({name: self.fills[name] for name in with_gaps})


def _final_step(estimator: BaseEstimator) -> BaseEstimator:
    if isinstance(estimator, Pipeline):
        return _final_step(estimator[-1])
    return _final_step(estimator.estimator) if hasattr(estimator, "refit") else estimator


def _weight_parameter(estimator: BaseEstimator) -> str | None:
    """The keyword under which `fit` passes weights on to the model, if it takes any."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _weight_parameter(last)
        return inner if inner is None or get_config()["enable_metadata_routing"] else f"{name}__{inner}"
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    wrapped = getattr(estimator, "estimator", None) or getattr(estimator, "regressor", None)
    return None if wrapped is None else _weight_parameter(wrapped)


def _target(estimator: BaseEstimator, rows: Rows) -> np.ndarray:
    if not is_classifier(estimator):
        return rows.labels
    # The user's own labels keep settings such as class_weight meaningful, but XGBoost insists on 0, 1, 2...
    usable = rows.coding.classes.inferred_type in ("string", "integer", "boolean")
    if usable and not isinstance(_final_step(estimator), XGBModel):
        return rows.coding.decode(rows.labels)
    return np.unique(rows.codes, return_inverse=True)[1]

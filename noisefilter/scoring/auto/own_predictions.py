"""Take the user's own out-of-fold predictions, and say when they look like something else."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, listing
from noisefilter.preparing.labels import LabelCoding
from noisefilter.scoring.auto.findings import beats_chance
from noisefilter.scoring.auto.panel import Sample
from noisefilter.scoring.auto.targets import Targets
from noisefilter.scoring.auto.trees import Forest

ROUNDING_TOLERANCE = 0.02


def encode_predictions(predictions: Any, n_rows: int, coding: LabelCoding) -> np.ndarray:
    """Return one number or rank per row, or one probability per class.

    A frame's columns are matched to the classes by name, and may include classes that these labels lack.
    An array's columns follow the sorted classes, as scikit-learn's do.
    """
    try:
        values = np.asarray(predictions, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"predictions must be numbers or probabilities: {error}.") from error
    if values.ndim not in (1, 2) or len(values) != n_rows or not np.isfinite(values).all():
        raise InputError(f"predictions must be finite, with one entry for each of the {n_rows:,} rows.")
    values = values.reshape(n_rows, -1)
    if values.shape[1] == 1 and coding.task == "regression":
        return values[:, 0]
    if values.shape[1] == 1 and coding.task == "ordinal":
        grades = pd.to_numeric(coding.classes, errors="coerce")
        on_their_scale = grades.is_monotonic_increasing and not grades.hasnans
        return np.interp(values[:, 0], grades, np.arange(len(grades))) if on_their_scale else values[:, 0]
    if coding.task == "regression":
        raise InputError(f"predictions has {values.shape[1]} columns, but a numeric label needs one.")
    if values.shape[1] == 1 and len(coding.classes) == 2:
        return _by_class(np.hstack([1 - values, values]), None, coding)
    return _by_class(values, predictions.columns if isinstance(predictions, pd.DataFrame) else None, coding)


def _by_class(values: np.ndarray, names: pd.Index | None, coding: LabelCoding) -> np.ndarray:
    if values.min() < -ROUNDING_TOLERANCE or np.abs(values.sum(axis=1) - 1).max() > 5 * ROUNDING_TOLERANCE:
        raise InputError("predictions must be probabilities: not negative, and adding up to 1 in each row.")
    codes = np.empty(0) if names is None else coding.encode(pd.Series(names))
    if np.isnan(codes).all():
        if values.shape[1] != len(coding.classes):
            raise InputError(
                f"predictions has {values.shape[1]} columns for the {len(coding.classes)} classes "
                f"{listing(coding.classes)}. Pass a DataFrame whose columns are named after the classes."
            )
        codes = coding.classes.argsort() if coding.task == "ordinal" else np.arange(len(coding.classes))
    known = ~np.isnan(codes)
    aligned = np.zeros((len(values), len(coding.classes)))
    aligned[:, codes[known].astype(np.intp)] = values[:, known].clip(0, 1)
    return aligned


def doubts_about_predictions(sample: Sample, seed: int) -> list[str]:
    """Warn of predictions that oppose the labels, or that fit them far better than an honest model does."""
    rows = sample.rows
    if rows.predictions is None:
        return []
    given = rows.predictions.reshape(len(rows), -1)
    truth = rows.labels[:, None] if given.shape[1] == 1 else np.eye(rows.n_classes)[rows.codes]
    forest = Forest.fit(sample.smooth, Targets(truth, np.ones(len(rows)), sample.folds), 30, 3, 0.7, seed)
    honest_error = ((forest.predict(sample.smooth, sample.folds) - truth) ** 2).mean()
    doubts = []
    if beats_chance(-given, truth):
        doubts.append("The predictions run against the labels. Are their columns reversed?")
    elif ((given - truth) ** 2).mean() < honest_error / 4:
        doubts.append("The predictions look memorised: a model that trained on these rows hides their errors.")
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return doubts

"""Choose the rows that judge the two models, and turn their errors into a verdict."""

import logging
from dataclasses import dataclass, fields
from typing import Literal

import numpy as np

from noisefilter.errors import InputError, listing
from noisefilter.evaluation.filtering import score_rows
from noisefilter.evaluation.metrics import error_metrics
from noisefilter.evaluation.retraining import ModelPair, train_both
from noisefilter.evaluation.split import Split
from noisefilter.evaluation.verdict import Comparison, HeldOut, compare, should_apply
from noisefilter.preparing.folds import assign_folds
from noisefilter.reading.dataset import Dataset

logger = logging.getLogger(__name__)

Basis = Literal["noisy labels", "trusted rows", "clean test table"]
FEWEST_ROWS_FOR_ONE_HOLDOUT = 400
FEWEST_TRUSTED_JUDGES = 30
FURTHER_FOLDS = 4


@dataclass(frozen=True)
class Evaluation:
    comparison: Comparison
    applied: bool
    basis: Basis
    rows: int
    cross_fitted: bool
    before: dict[str, float]
    after: dict[str, float]

    @property
    def metric(self) -> str:
        return next(iter(self.before))


def evaluate_models(dataset: Dataset, split: Split, models: ModelPair) -> Evaluation:
    settings = dataset.settings
    usable = ~np.isnan(dataset.encoded_labels) & (dataset.weights > 0)
    judges = usable & split.held_out
    basis: Basis = "noisy labels"
    cross_fitted = False
    if dataset.test is not None:
        basis, rows = "clean test table", _test_table(dataset, models)
    elif settings.trusted_at_random and (judges & dataset.trusted).sum() >= FEWEST_TRUSTED_JUDGES:
        basis, rows = "trusted rows", _predict(dataset, split, judges & dataset.trusted, models)
    else:
        parts = [_predict(dataset, split, judges, models)] if judges.any() else []
        # Cross-fitting would let the future judge the past, so a split by time stays as it is.
        too_few = judges.sum() < FEWEST_ROWS_FOR_ONE_HOLDOUT and settings.time is None and models.differ
        if cross_fitted := bool(too_few or not parts):
            parts += _further_folds(dataset, split, usable)
        rows = HeldOut(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(HeldOut)))

    comparison = compare(rows, dataset.coding, labels_are_trusted=basis != "noisy labels")
    # A fixed count or share is cut whether or not there is evidence of noise.
    applied = models.differ and should_apply(comparison, settings.method if settings.drop is None else "fixed")
    before, after = (error_metrics(rows.labels, out, rows.weights, dataset.coding) for out in (rows.before, rows.after))
    return Evaluation(comparison, applied, basis, len(rows.labels), cross_fitted, before, after)


def _predict(dataset: Dataset, split: Split, chosen: np.ndarray, models: ModelPair) -> HeldOut:
    # Blocks of time are too few to count as the observations.
    units = split.units if dataset.settings.time is None else np.arange(len(chosen))
    outputs = models.outputs(dataset.features[chosen])
    return HeldOut(dataset.encoded_labels[chosen], *outputs, dataset.weights[chosen], units[chosen])


def _further_folds(dataset: Dataset, split: Split, usable: np.ndarray) -> list[HeldOut]:
    """Let the training rows judge too, each part by a filter and two models that never saw it."""
    folds = np.full(len(usable), -1)
    judges = usable & split.training
    folds[judges] = assign_folds(split.units[judges], FURTHER_FOLDS, dataset.settings.seed)
    parts = []
    for fold in range(folds.max() + 1):
        logger.info("  cross-fitting, part %d of %d", fold + 1, folds.max() + 1)
        training = folds != fold
        models = train_both(dataset, training, score_rows(dataset, training).select())
        parts.append(_predict(dataset, split, folds == fold, models))
    return parts


def _test_table(dataset: Dataset, models: ModelPair) -> HeldOut:
    assert dataset.test is not None
    if dataset.test.reset_index(drop=True).equals(dataset.table.reset_index(drop=True)):
        raise InputError("The test table is the source itself. It needs rows that the models are not trained on.")
    test = dataset.test.dropna(subset=dataset.settings.target)
    given = test[dataset.settings.target]
    labels = dataset.coding.encode(given)
    if not len(test):
        raise InputError("The test table has no labelled rows.")
    if np.isnan(labels).any():
        raise InputError(
            f"The test table has labels that the source lacks: {listing(given[np.isnan(labels)].unique())}."
        )
    return HeldOut(labels, *models.outputs(test), np.ones(len(test)), np.arange(len(test)))

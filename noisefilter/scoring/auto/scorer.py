"""The `auto` scorer."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if

from noisefilter.errors import listing
from noisefilter.parallel import single_threaded_blas
from noisefilter.preparing.chunks import map_chunks, rows_in_memory
from noisefilter.preparing.folds import assign_folds
from noisefilter.preparing.rows import Rows
from noisefilter.scoring.auto.classes import ClassNoise
from noisefilter.scoring.auto.findings import Findings
from noisefilter.scoring.auto.jury import MOST_CLASSES_TO_BOOST
from noisefilter.scoring.auto.numbers import NumberNoise
from noisefilter.scoring.auto.own_predictions import doubts_about_predictions
from noisefilter.scoring.auto.panel import Sample
from noisefilter.scoring.auto.smooth_view import SmoothView
from noisefilter.scoring.auto.targets import FOLDS
from noisefilter.scoring.protocol import Scores
from noisefilter.scoring.sampling import training_sample
from noisefilter.selection.cuts import best_row_of_each_class
from noisefilter.selection.oss import VC_DIMENSION

# The paper's h = 100 lets OSS remove almost nothing from a few hundred rows, however blatant the errors.
ROWS_PER_VC_DIMENSION = 20
SMALLEST_WEIGHT = 1e-3
UNPROVEN = (
    "The label noise is likely but not proven: classes that overlap this much would look much the same. "
    "Doubtful rows count for less, and none is dropped unless you fix a count."
)
NO_EVIDENCE = (
    "No evidence of label noise: the surprises look like ordinary overlap or scatter, though noise can hide in those. "
    "The scores still rank the rows, for a check by hand."
)


class AutoScorer(BaseEstimator):
    """Estimate each label's chance of being wrong, and act only on noise for which there is evidence.

    Parameters
    ----------
    estimator : estimator, default=None
        Your own model, fitted on five folds in place of the built-in learners.
    most_training_rows : int, default=None
        On a larger table the learners and the noise model are fitted to a random sample of this size, and then
        applied to every row. None means 30,000. For up to 10 classes and 100 features it means a third of the rows,
        but at least 80,000 and at most 300,000.

    Attributes
    ----------
    model_ : ClassNoise or NumberNoise
        For classes, `model_.flips.shown[i, j]` is the chance that a row of class i is labelled j.
    """

    model_: ClassNoise | NumberNoise

    def __init__(
        self, estimator: BaseEstimator | None = None, *, most_training_rows: Annotated[int, Field(ge=100)] | None = None
    ) -> None:
        self.estimator = estimator
        self.most_training_rows = most_training_rows

    def fit_score(self, rows: Rows, seed: int) -> Scores:
        has_classes = rows.coding.has_classes
        folds = assign_folds(rows.units, FOLDS, seed, strata=rows.codes if has_classes else None)
        chosen = training_sample(rows, self.most_training_rows or _affordable_rows(rows), seed, folds)
        training = rows_in_memory(rows.take(chosen))
        self.view_ = SmoothView.learn(training.features)
        self.has_own_predictions_ = rows.predictions is not None
        sample = Sample(training, self.view_.transform(training.features), folds[chosen])
        with single_threaded_blas():
            self.model_, found = (ClassNoise if has_classes else NumberNoise).fit(sample, self.estimator, seed)
            notes = doubts_about_predictions(sample, seed)
        if not chosen.all():
            notes = [*notes, f"The filter learned from a sample of {len(training):,} rows, and scored every row."]
            rest = np.flatnonzero(~chosen)
            positions = np.concatenate([np.flatnonzero(chosen), rest])
            found = Findings.gather([found, *map_chunks(self._assess, rows, rest, folds)], positions)
        if isinstance(self.model_, ClassNoise):
            self.balance_ = self.model_.balance(_weights(rows, found), rows.codes, _trusted(rows))
        return self._scores(rows, found, notes, spare_each_class=has_classes)

    @available_if(lambda self: not self.has_own_predictions_)
    def score_new(self, rows: Rows) -> Scores:
        # Any one fold's models will do, and give scores distributed like those of the training rows.
        everyone = np.arange(len(rows))
        found = Findings.gather(map_chunks(self._assess, rows, everyone, np.zeros_like(everyone)), everyone)
        return self._scores(rows, found, [], spare_each_class=False)

    def _assess(self, chunk: Rows, folds: np.ndarray) -> Findings:
        return self.model_.assess(Sample(chunk, self.view_.transform(chunk.features), folds))

    def _scores(self, rows: Rows, found: Findings, notes: list[str], *, spare_each_class: bool) -> Scores:
        doubted = 1.0 - _trusted(rows)
        chance_wrong = found.chance_wrong * doubted
        is_proven = self.model_.is_proven
        always_kept = (chance_wrong <= self.model_.sure_enough_to_drop) | (not is_proven)
        weight = _weights(rows, found)
        if spare_each_class:
            last_of_class = best_row_of_each_class(chance_wrong, rows.codes)
            always_kept |= last_of_class
            weight[last_of_class] = weight[last_of_class].clip(min=0.5)
            notes = notes + (_mostly_wrong_labels(rows, chance_wrong) if is_proven else [])
        if not self.model_.has_signal:
            notes = [*notes, "No signal: the features do not predict the label, so wrong labels cannot be told apart."]
        elif chance_wrong.max() < 0.01:
            notes = [*notes, NO_EVIDENCE]
        elif not is_proven:
            notes = [*notes, UNPROVEN]
        return Scores(
            noise_score=found.suspicion * doubted,
            noise_estimate=found.expected_error * doubted,
            squared_noise=found.expected_squared_error * doubted,
            # The bound is about true labels, so the model's error is taken where the labels are believed.
            model_error=float(np.average(found.squared_residual, weights=1 - chance_wrong + SMALLEST_WEIGHT)),
            always_kept=always_kept,
            suggested=found.suggested,
            weight=weight,
            balance=self.balance_[rows.codes] if rows.coding.has_classes else None,
            surprising=found.suspicion > 1,
            relabel_weight=chance_wrong,
            noise_rate=float(chance_wrong.mean()) if self.model_.has_signal else None,
            is_proven=is_proven,
            vc_dimension=min(VC_DIMENSION, len(rows) / ROWS_PER_VC_DIMENSION),
            floor_alone=True,
            evidence={"chance_wrong": chance_wrong, **found.evidence},
            notes=notes,
        )


def _trusted(rows: Rows) -> np.ndarray:
    return np.zeros(len(rows), dtype=bool) if rows.trusted is None else rows.trusted


def _weights(rows: Rows, found: Findings) -> np.ndarray:
    return np.where(_trusted(rows), 1.0, found.weight.clip(min=SMALLEST_WEIGHT))


def _affordable_rows(rows: Rows) -> int:
    """A class says less than a number, and its learners are fitted only once."""
    has_few_classes = rows.coding.task == "classification" and rows.n_classes <= MOST_CLASSES_TO_BOOST
    if has_few_classes and len(rows.features.is_category) <= 100:
        return int(np.clip(len(rows) // 3, 80_000, 300_000))
    return 30_000


def _mostly_wrong_labels(rows: Rows, chance_wrong: np.ndarray) -> list[str]:
    by_label = pd.Series(chance_wrong).groupby(rows.codes).mean()
    names = rows.coding.classes[by_label.index[by_label > 0.5]]
    return [f"Most rows labelled {listing(names)} look wrong. Check where that label comes from."] if len(names) else []

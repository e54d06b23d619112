"""The noise model for classes and grades."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from noisefilter.scoring.auto.calibration import Calibration
from noisefilter.scoring.auto.findings import Findings, beats_chance
from noisefilter.scoring.auto.flips import Flips, estimate_flips
from noisefilter.scoring.auto.jury import Jury, Opinion
from noisefilter.scoring.auto.panel import Sample

# Assumed when ranking, so that rows are ordered even where no noise was shown.
RANKING_NOISE = 0.02
# The calibration is least reliable among the tiniest chances, so there the uncalibrated score orders the rows.
RAW_SCORE_SAY = 0.3
# Assumed when calibrating, so that one blatant error cannot flatten every probability.
CALIBRATION_NOISE = 0.002
# A wrong class does more harm than a right one does good, so doubt counts more than once.
CLASS_WEIGHT_POWER = 3
SMALLEST_UNPROVEN_WEIGHT = 0.03


@dataclass(frozen=True, eq=False)
class ClassNoise:
    jury: Jury
    calibration: Calibration
    flips: Flips
    has_signal: bool

    sure_enough_to_drop: ClassVar[float] = 0.5

    @classmethod
    def fit(cls, sample: Sample, estimator: BaseEstimator | None, seed: int) -> tuple[Self, Findings]:
        """Also returns the findings on the sample."""
        codes, flips = sample.rows.codes, Flips.none(sample.rows.n_classes)
        jury, opinion = Jury.fit(sample, estimator, seed)
        if has_signal := beats_chance(opinion.scores, flips.shown[codes]):
            flips = estimate_flips(merged_scores(opinion, codes), codes, is_ordered=opinion.ranks is not None)
        calibration = Calibration.fit(opinion.features(), codes, _with_some_noise(flips.shown, CALIBRATION_NOISE))
        model = cls(jury, calibration, flips, has_signal)
        return model, model._findings(opinion, codes)

    def assess(self, sample: Sample) -> Findings:
        return self._findings(self.jury.opinion(sample), sample.rows.codes)

    @property
    def is_proven(self) -> bool:
        return self.flips.proven

    def balance(self, weights: np.ndarray, codes: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        """For each label, a factor on the weights of its rows."""
        flips = self.flips.shown
        counts, n_trusted, totals = (np.bincount(codes, each, len(flips)) for each in (None, trusted, weights))
        if self.is_proven:
            # A class that loses more rows than others do counts for more, as far as those rows may be doubted.
            kept, lost = flips.diagonal(), flips - np.diag(flips.diagonal())
            doubted = lost @ (1 - n_trusted / counts.clip(min=1)) / lost.sum(axis=1).clip(min=1e-12)
            return 1 + (kept[counts > 0].max() / kept - 1).clip(min=0) * doubted
        # In case the labels are right after all, each keeps its share of the total weight.
        factors = np.divide(weights.mean() * counts, totals, out=np.ones(len(flips)), where=counts > 0)
        return factors / factors[n_trusted > 0].min(initial=1)

    def _findings(self, opinion: Opinion, codes: np.ndarray) -> Findings:
        at_label, is_ordered = (np.arange(len(codes)), codes), opinion.ranks is not None
        truth = self.calibration.predict(opinion.features()).clip(min=1e-12)
        posterior = true_class_chances(truth, self.flips.shown, codes)
        lenient = truth * _with_some_noise(self.flips.possible, RANKING_NOISE)[:, codes].T
        if not is_ordered:
            lenient[at_label] += RAW_SCORE_SAY * opinion.scores[at_label]
        steps = np.abs(np.arange(truth.shape[1]) - codes[:, None])
        distance = steps if is_ordered else steps > 0
        worth = posterior[at_label] ** (1 if is_ordered else CLASS_WEIGHT_POWER)
        return Findings(
            chance_wrong=1 - posterior[at_label],
            suspicion=np.log2(lenient.sum(axis=1) / lenient[at_label]),
            weight=worth.clip(min=0 if self.is_proven else SMALLEST_UNPROVEN_WEIGHT),
            suggested=np.where(posterior[at_label] < 0.5, posterior.argmax(axis=1), truth.argmax(axis=1)).astype(float),
            expected_error=(posterior * distance).sum(axis=1),
            expected_squared_error=(posterior * distance**2).sum(axis=1),
            squared_residual=(truth * distance).sum(axis=1) ** 2,
            evidence={
                "label_probability": truth[at_label],
                "learners_against": (opinion.each.argmax(axis=2) != codes).mean(axis=0),
            },
        )


def merged_scores(opinion: Opinion, codes: np.ndarray) -> np.ndarray:
    """One score per class. For grades, a calibration merges the predicted rank into them."""
    if opinion.ranks is None:
        return opinion.scores
    features = opinion.features()
    return Calibration.fit(features, codes, np.eye(features.shape[2])).predict(features)


def true_class_chances(truth: np.ndarray, flips: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Bayes' rule: the chance of each true class, given the features and the label."""
    joint = truth * flips[:, codes].T
    return joint / joint.sum(axis=1, keepdims=True)


def _with_some_noise(flips: np.ndarray, share: float) -> np.ndarray:
    return (1 - share) * flips + share / len(flips)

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
# Assumed when calibrating, so that one blatant error cannot flatten every probability.
CALIBRATION_NOISE = 0.002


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
        features = opinion.features()
        if has_signal := beats_chance(opinion.scores, flips.shown[codes]):
            scores = opinion.scores
            if opinion.ranks is not None:  # the calibration merges ranks and class scores into one ordering
                scores = Calibration.fit(features, codes, flips.shown).predict(features)
            flips = estimate_flips(scores, codes, opinion.ranks)
        calibration = Calibration.fit(features, codes, _with_some_noise(flips.possible, CALIBRATION_NOISE))
        model = cls(jury, calibration, flips, has_signal)
        return model, model._findings(opinion, codes)

    def assess(self, sample: Sample) -> Findings:
        return self._findings(self.jury.opinion(sample), sample.rows.codes)

    def _findings(self, opinion: Opinion, codes: np.ndarray) -> Findings:
        at_label = (np.arange(len(codes)), codes)
        truth = self.calibration.predict(opinion.features()).clip(min=1e-12)
        posterior = _posterior(truth, self.flips.shown, codes)
        lenient = _posterior(truth, _with_some_noise(self.flips.possible, RANKING_NOISE), codes)
        steps = np.abs(np.arange(truth.shape[1]) - codes[:, None])
        distance = steps if opinion.ranks is not None else steps > 0
        return Findings(
            chance_wrong=1 - posterior[at_label],
            suspicion=-np.log2(lenient[at_label]),
            suggested=np.where(posterior[at_label] < 0.5, posterior.argmax(axis=1), truth.argmax(axis=1)).astype(float),
            expected_error=(posterior * distance).sum(axis=1),
            expected_squared_error=(posterior * distance**2).sum(axis=1),
            squared_residual=(truth * distance).sum(axis=1) ** 2,
            evidence={
                "label_probability": truth[at_label],
                "learners_against": (opinion.favourites != codes).mean(axis=0),
            },
        )


def _posterior(truth: np.ndarray, flips: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Bayes' rule: the chance of each true class, given the features and the label."""
    joint = truth * flips[:, codes].T
    return joint / joint.sum(axis=1, keepdims=True)


def _with_some_noise(flips: np.ndarray, share: float) -> np.ndarray:
    return (1 - share) * flips + share / len(flips)

"""Predict a numeric label, and how large that prediction's error is when the label is right."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from noisefilter.scoring.auto.first_look import FirstLook
from noisefilter.scoring.auto.own_model import OwnPanel
from noisefilter.scoring.auto.panel import Panel, Sample, blend_weights
from noisefilter.scoring.auto.residuals import LabelSpread, Residuals
from noisefilter.scoring.auto.scales import Scale, quantiles, single_precision
from noisefilter.scoring.auto.targets import Targets
from noisefilter.scoring.auto.trees import Forest

MAIN_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class Blend:
    """Mixes the learners' predictions, given as (learners, rows)."""

    mean: float
    weights: np.ndarray
    main_columns: np.ndarray

    def apply(self, sample: Sample, each: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The prediction, and the clues to its error: the main features, its level, and the learners' disagreement."""
        predicted = self.mean + self.weights @ (each - self.mean)
        disagreement = np.sqrt(np.average((each - predicted) ** 2, axis=0, weights=self.weights + 0.05))
        # Twice each, so that the trees try them more often.
        clues = np.column_stack([sample.smooth[:, self.main_columns], *[predicted, disagreement] * 2])
        return predicted, single_precision(clues)


@dataclass(frozen=True, eq=False)
class Predictor:
    scale: Scale
    spread: LabelSpread
    panel: Panel | OwnPanel
    blend: Blend
    size_model: Forest
    usual_size: float

    @classmethod
    def fit(
        cls, sample: Sample, panel: Panel | OwnPanel, targets: Targets, first: FirstLook, seed: int
    ) -> tuple[Self, Residuals]:
        """Build on a fitted panel. Also returns the sample's residuals."""
        labels, weights, scale = sample.rows.labels, targets.weights, first.scale
        each = _opinions(panel, scale, sample)
        blend = Blend(
            float(np.average(targets.values[:, 0], weights=weights)),
            blend_weights(each[:, :, None], targets) if len(each) > 1 else np.ones(1),
            np.argsort(-first.importance, kind="stable")[:MAIN_COLUMNS],
        )
        predicted, clues = blend.apply(sample, each)
        errors = np.abs(scale.forward(labels) - predicted)
        errors = np.minimum(errors, quantiles(errors, weights, [0.99]))
        size_model = Forest.fit(clues, Targets(errors[:, None], weights, sample.folds), 20, 20, 0.7, seed)
        usual_error = float(np.median(np.abs(labels - scale.backward(predicted))))
        spread = LabelSpread.learn(labels, weights, usual_error, first.code)
        predictor = cls(scale, spread, panel, blend, size_model, float(np.average(errors, weights=weights)))
        return predictor, predictor._residuals(sample, each)

    def residuals(self, sample: Sample) -> Residuals:
        return self._residuals(sample, _opinions(self.panel, self.scale, sample))

    def _residuals(self, sample: Sample, each: np.ndarray) -> Residuals:
        predicted, clues = self.blend.apply(sample, each)
        size = 0.9 * self.size_model.predict(clues, sample.folds)[:, 0] + 0.1 * self.usual_size
        # A label cannot be predicted more finely than it is recorded.
        finest = self.spread.step / 4 * self.scale.slope(self.scale.backward(predicted))
        return Residuals(sample.rows.labels, predicted, np.maximum(size, finest), each, self.scale, self.spread)


def _opinions(panel: Panel | OwnPanel, scale: Scale, sample: Sample) -> np.ndarray:
    """Each learner's predictions on the learning scale. The user's model works in the label's own units."""
    each = panel.predict(sample)[:, :, 0]
    return scale.forward(each) if isinstance(panel, OwnPanel) else each

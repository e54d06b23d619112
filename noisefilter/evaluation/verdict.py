"""Whether filtering helped: a paired comparison of two models on rows that neither trained on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import stats

from noisefilter.evaluation.metrics import predicted_codes
from noisefilter.preparing.labels import LabelCoding

Verdict = Literal["helped", "hurt", "inconclusive"]
CONFIDENCE = 0.95
# Shares of the interval's margin. A lean against overrules evidence of noise, so it takes more.
LEAN_FOR, LEAN_AGAINST = 0.5, 0.75


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Encoded labels, and each model's outputs for those rows. Rows of one unit are not independent."""

    labels: np.ndarray
    before: np.ndarray
    after: np.ndarray
    weights: np.ndarray
    units: np.ndarray


@dataclass(frozen=True)
class Gain:
    """The share of the unfiltered model's loss that filtering removes, with its interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    measure: str
    gain: Gain
    lean: Literal["for", "against", "neither"]
    shifted_mean: bool = False


def paired_gain(loss_before: np.ndarray, loss_after: np.ndarray, weights: np.ndarray, units: np.ndarray) -> Gain:
    """A t interval for the mean difference in loss, with each unit as one observation."""
    level = np.average(loss_before, weights=weights) or np.average(loss_after, weights=weights) or 1.0
    difference = (loss_before - loss_after) / level
    estimate = float(np.average(difference, weights=weights))
    unit_of_row = np.unique(units, return_inverse=True)[1]
    if unit_of_row.max() == 0:
        unit_of_row = np.arange(len(units))
    deviations = np.bincount(unit_of_row, weights=weights * (difference - estimate)) / weights.sum()
    freedom = max(1, len(deviations) - 1)
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, freedom) * np.sqrt((deviations**2).sum() * len(deviations) / freedom)
    return Gain(estimate, estimate - float(margin), estimate + float(margin))


def unexplained_error(labels: np.ndarray, predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Squared errors after the best rising straight-line correction; their mean is variance x (1 - correlation²).

    Swapped labels pull the best-looking prediction towards the mean, so plain squared error favours the model that
    learned the noise. The correction takes that advantage away.
    """
    labels = labels - np.average(labels, weights=weights)
    predictions = predictions - np.average(predictions, weights=weights)
    spread = np.average(predictions**2, weights=weights)
    slope = max(0.0, np.average(labels * predictions, weights=weights) / spread) if spread else 0.0
    return (labels - slope * predictions) ** 2


def bias_cost(labels: np.ndarray, predictions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's part in the squared bias, which the straight-line correction hides."""
    residuals = labels - predictions
    bias = np.average(residuals, weights=weights)
    return bias * (2 * residuals - bias)


def compare(rows: HeldOut, coding: LabelCoding, *, labels_are_trusted: bool) -> Comparison:
    def gain(loss: Callable[[np.ndarray], np.ndarray]) -> Gain:
        return paired_gain(loss(rows.before), loss(rows.after), rows.weights, rows.units)

    labels, weights = rows.labels, rows.weights
    if coding.task == "classification":
        return _judged("error rate", gain(lambda out: 1.0 * (predicted_codes(out, coding) != labels)))
    if coding.task == "ordinal":
        return _judged("MAE in grades", gain(lambda out: np.abs(predicted_codes(out, coding) - labels)))
    if labels_are_trusted:
        return _judged("MSE", gain(lambda out: (out - labels) ** 2))

    comparison = _judged("unexplained variance", gain(lambda out: unexplained_error(labels, out, weights)))
    with_bias = gain(lambda out: unexplained_error(labels, out, weights) + bias_cost(labels, out, weights))
    if comparison.lean == "for" and with_bias.high < 0:
        # Noisy labels cannot say whether the filter removed a bias or brought one in.
        return replace(comparison, verdict="inconclusive", lean="neither", shifted_mean=True)
    return comparison


def _judged(measure: str, gain: Gain) -> Comparison:
    verdict: Verdict = "helped" if gain.low > 0 else "hurt" if gain.high < 0 else "inconclusive"
    # A lean is an estimate most of the way to a verdict. Anything less is a coin toss.
    margin = (gain.high - gain.low) / 2
    if -LEAN_AGAINST * margin <= gain.estimate <= LEAN_FOR * margin:
        return Comparison(verdict, measure, gain, "neither")
    return Comparison(verdict, measure, gain, "for" if gain.estimate > 0 else "against")


def should_apply(comparison: Comparison, method: str) -> bool:
    """`auto` acts only on evidence of noise, so it gets the benefit of the doubt. Other methods do not."""
    if comparison.verdict != "inconclusive":
        return comparison.verdict == "helped"
    return comparison.lean != "against" if method == "auto" else comparison.lean == "for"

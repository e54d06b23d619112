"""The scale on which a numeric label is learned: as it is, or roughly logarithmic."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Scale:
    """arcsinh(label / knee) is logarithmic beyond the knee, but is defined at 0 and below. No knee means linear.

    The result is shifted and stretched so that the middle 90% of the labels span about 10 units around 0.
    """

    knee: float | None
    centre: float = 0.0
    unit: float = 1.0

    @classmethod
    def fitted(cls, labels: np.ndarray, weights: np.ndarray, knee: float | None) -> Self:
        bent = cls(knee).forward(labels)
        return cls(knee, float(np.median(bent)), usual_range(bent, weights) / 10)

    def forward(self, labels: np.ndarray) -> np.ndarray:
        return ((labels if self.knee is None else np.arcsinh(labels / self.knee)) - self.centre) / self.unit

    def backward(self, values: np.ndarray) -> np.ndarray:
        bent = values * self.unit + self.centre
        return bent if self.knee is None else np.sinh(bent.clip(-600, 600)) * self.knee

    def slope(self, labels: np.ndarray) -> np.ndarray:
        return (np.ones(len(labels)) if self.knee is None else 1 / np.hypot(labels, self.knee)) / self.unit


def quantiles(values: np.ndarray, weights: np.ndarray, levels: list[float]) -> np.ndarray:
    return np.quantile(values, levels, weights=weights, method="inverted_cdf")


def usual_range(values: np.ndarray, weights: np.ndarray) -> float:
    """The span of the middle 90%, or of all values if nearly all are equal."""
    low, high = quantiles(values, weights, [0.05, 0.95])
    return float(high - low or np.ptp(values) or 1.0)


def candidate_scales(labels: np.ndarray, weights: np.ndarray) -> list[Scale]:
    """The linear scale first. Labels on both sides of zero are no magnitudes, and get no other."""
    knees: list[float | None] = [None]
    if min((labels < 0).mean(), (labels > 0).mean()) < 0.25 and labels.any():
        small = float(np.quantile(np.abs(labels[labels != 0]), 0.1))
        knees += [small / 2, small * 4]
    return [Scale.fitted(labels, weights, knee) for knee in knees]


def fenced(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Pull wild values in, so that they cannot drag a least-squares fit."""
    low, high = quantiles(values, weights, [0.03, 0.97])
    margin = 0.3 * (high - low) or np.inf
    return values.clip(low - margin, high + margin)


def single_precision(values: np.ndarray) -> np.ndarray:
    """For values on a learning scale. Absurd ones are cut short, so that their squares stay finite."""
    return values.clip(-1e9, 1e9).astype(np.float32)

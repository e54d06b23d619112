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
    def fitted(cls, labels: np.ndarray, knee: float | None) -> Self:
        bent = cls(knee).forward(labels)
        return cls(knee, float(np.median(bent)), usual_range(bent) / 10)

    def forward(self, labels: np.ndarray) -> np.ndarray:
        return ((labels if self.knee is None else np.arcsinh(labels / self.knee)) - self.centre) / self.unit

    def backward(self, values: np.ndarray) -> np.ndarray:
        bent = values * self.unit + self.centre
        return bent if self.knee is None else np.sinh(bent.clip(-600, 600)) * self.knee

    def slope(self, labels: np.ndarray) -> np.ndarray:
        return (np.ones(len(labels)) if self.knee is None else 1 / np.hypot(labels, self.knee)) / self.unit


def usual_range(values: np.ndarray) -> float:
    """The span of the middle 90%, or of all values if nearly all are equal."""
    low, high = np.quantile(values, [0.05, 0.95])
    return float(high - low or np.ptp(values) or 1.0)


def candidate_scales(labels: np.ndarray) -> list[Scale]:
    sizes = np.abs(labels[labels != 0])
    small = float(np.quantile(sizes, 0.1)) if len(sizes) else 1.0
    return [Scale.fitted(labels, knee) for knee in (None, small / 2, small * 4)]


def fenced(values: np.ndarray) -> np.ndarray:
    """Pull wild values in, so that they cannot drag a least-squares fit."""
    low, high = np.quantile(values, [0.03, 0.97])
    margin = 0.3 * (high - low) or np.inf
    return values.clip(low - margin, high + margin)

"""Numeric labels beside their predictions, in the forms that the mixture's densities need."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from noisefilter.scoring.auto.scales import Scale, fenced, quantiles, usual_range

SNAP_RADIUS = 1.5  # in expected errors
DENSITY_AT_A_CODE = 1e6  # enough to outweigh every other explanation
SURPRISES_IN_A_SAMPLE = 500
OTHERS_IN_A_SAMPLE = 2500


@dataclass(frozen=True, eq=False)
class LabelSpread:
    """What the believed labels look like as a whole. A label beyond `reach` on either side of `middle` is wild.

    So is the `code` for a missing label, if there is one.
    """

    grid: np.ndarray
    density: np.ndarray
    range: float
    step: float
    middle: float
    reach: np.ndarray
    has_common_value: bool
    code: float | None

    @classmethod
    def learn(cls, labels: np.ndarray, weights: np.ndarray, usual_error: float, code: float | None) -> Self:
        inner, span = fenced(labels, weights), usual_range(labels, weights)
        distinct = np.unique(inner)
        has_common_value = bool(np.unique(labels, return_counts=True)[1].max() > max(5, 0.03 * len(labels)))
        step = float(np.median(np.diff(distinct))) if len(distinct) > 1 else span
        # No sharper than a prediction, or a value that many rows share would look likelier when redrawn than right.
        width = max(span / 40, 0.6 * step, usual_error)
        counts, edges = np.histogram(labels, 512, (inner.min() - 3 * width, inner.max() + 3 * width))
        cell = edges[1] - edges[0]
        density = gaussian_filter1d(counts / (len(labels) * cell), width / cell, mode="constant")

        # Doubted labels count towards the tails, or a real second hump would be wild. But only up to a point, or a
        # code such as -999 in one row of twenty would not be.
        middle = float(np.median(labels))
        of_all, of_believed = (_reach(labels - middle, each, span, step) for each in (np.ones(len(labels)), weights))
        reach = np.minimum(of_all, 4 * of_believed)
        return cls(edges[:-1] + cell / 2, density, span, step, middle, reach, has_common_value, code)


def _reach(deviations: np.ndarray, weights: np.ndarray, span: float, step: float) -> np.ndarray:
    """Extend each tail at the pace it grows: to 6 deviations for normal labels, and far more for skewed ones."""
    near, far = np.abs(quantiles(deviations, weights, [0.12, 0.88, 0.03, 0.97])).reshape(2, 2)
    growth = (far + step) / np.maximum(near, 1e-9 * span)
    return np.maximum(far, span / 2) * np.maximum(3, growth**2.5)


@dataclass(frozen=True, eq=False)
class Residuals:
    """Labels with, on the learning scale, their prediction, the expected size of its error, and each learner's own."""

    labels: np.ndarray
    predicted: np.ndarray
    error_size: np.ndarray
    opinions: np.ndarray
    scale: Scale
    spread: LabelSpread
    stands_for: np.ndarray | float = 1.0  # how many of the table's rows, in a sample

    @cached_property
    def sample(self) -> "Residuals":
        """Enough rows to fit a mixture's few parameters: the most surprising ones, and some of the others."""
        if len(self.labels) <= SURPRISES_IN_A_SAMPLE + OTHERS_IN_A_SAMPLE:
            return self
        order = np.argsort(-np.abs(self.readings[0][0]), kind="stable")
        others = np.linspace(SURPRISES_IN_A_SAMPLE, len(order) - 1, OTHERS_IN_A_SAMPLE).astype(np.intp)
        at = order[np.append(np.arange(SURPRISES_IN_A_SAMPLE), others)]
        each = (len(order) - SURPRISES_IN_A_SAMPLE) / OTHERS_IN_A_SAMPLE
        stands_for = np.repeat([1, each], [SURPRISES_IN_A_SAMPLE, OTHERS_IN_A_SAMPLE])
        per_row = self.labels[at], self.predicted[at], self.error_size[at], self.opinions[:, at]
        return Residuals(*per_row, self.scale, self.spread, stands_for)

    @cached_property
    def values(self) -> np.ndarray:
        return self.scale.forward(self.labels)

    @cached_property
    def suggested(self) -> np.ndarray:
        return self.scale.backward(self.predicted)

    @cached_property
    def displacement(self) -> np.ndarray:
        """Label minus prediction, in usual ranges of the label."""
        return (self.labels - self.suggested) / self.spread.range

    @cached_property
    def own_variance(self) -> np.ndarray:
        return (self.error_size / self.scale.slope(self.suggested) / self.spread.range) ** 2

    @cached_property
    def readings(self) -> tuple[np.ndarray, np.ndarray]:
        """Standardised residuals and their Jacobians, for the label as it is, over ten, and times ten."""
        factors = (1, 0.1, 10)
        residuals = [self.scale.forward(self.labels * factor) - self.predicted for factor in factors]
        slopes = [factor * self.scale.slope(self.labels * factor) * self.spread.range for factor in factors]
        return np.array(residuals) / self.error_size, np.array(slopes) / self.error_size

    @cached_property
    def redrawn_density(self) -> np.ndarray:
        return np.interp(self.labels, self.spread.grid, self.spread.density, left=0, right=0) * self.spread.range

    @cached_property
    def wild_density(self) -> np.ndarray:
        spread = self.spread
        distance, reach = np.abs(self.labels - spread.middle), spread.reach[(self.labels > spread.middle).astype(int)]
        density = (distance > reach) * (reach / np.maximum(distance, reach)) ** 2 * spread.range / (2 * reach)
        return np.where(self.labels == spread.code, DENSITY_AT_A_CODE, density)

    @cached_property
    def snapped_density(self) -> np.ndarray:
        """The labels' own distribution, narrowed to the neighbourhood of the prediction."""
        spread = self.spread
        values = spread.grid.reshape(-1, 8).mean(axis=1)
        masses = spread.density.reshape(-1, 8).sum(axis=1) * (spread.grid[1] - spread.grid[0])
        radius = np.maximum(SNAP_RADIUS * np.sqrt(self.own_variance) * spread.range, values[1] - values[0])
        nearby = _pull((values - self.suggested[:, None]) / radius[:, None]) @ masses
        return self.redrawn_density * _pull((self.labels - self.suggested) / radius) / (nearby + 1e-3)


def _pull(distance: np.ndarray) -> np.ndarray:
    base = 1 + distance**2 / 5
    return 1 / (base * base * base)

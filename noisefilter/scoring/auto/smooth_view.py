"""The features as a centred, gap-free matrix in which distances mean something."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from noisefilter.preparing.features import Features

MOST_LEVELS = 20
QUANTILES = 64
WIDEST_Z = 4


@dataclass(frozen=True, eq=False)
class SmoothView:
    """A number becomes the mean of its clipped z-score and its rank, which tames skew and keeps linear trends.

    A category becomes one column for each of its commonest values, and a column with many gaps gains a column that
    marks them.
    """

    curves: list[tuple[int, np.ndarray, np.ndarray]]
    level_columns: np.ndarray
    level_codes: np.ndarray
    gap_columns: np.ndarray

    @classmethod
    def learn(cls, features: Features) -> Self:
        curves, levels, gaps = [], [], []
        for at, cells in enumerate(features.values.T):
            filled = cells[~np.isnan(cells)].astype(np.float64)
            if len(filled) < 0.98 * len(cells):
                gaps.append(at)
            if features.is_category[at]:
                levels += [(at, code) for code in np.unique(filled)[:MOST_LEVELS]]
            elif len(filled):
                curves.append((at, *_curve(np.sort(filled))))
        columns, codes = np.array(levels).reshape(-1, 2).T
        return cls(curves, columns.astype(np.intp), codes.astype(np.float32), np.array(gaps, dtype=np.intp))

    def transform(self, features: Features) -> np.ndarray:
        values = features.values
        numbers = np.empty((len(self.curves), len(values)), dtype=np.float32)
        for row, (at, knots, heights) in zip(numbers, self.curves, strict=True):
            row[:] = np.interp(values[:, at], knots, heights)
        numbers[np.isnan(numbers)] = 0
        levels = (values[:, self.level_columns] == self.level_codes) * np.float32(np.sqrt(2))
        return np.hstack([numbers.T, levels, np.isnan(values[:, self.gap_columns])], dtype=np.float32)


def _curve(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    knots = np.unique(ordered[np.linspace(0, len(ordered) - 1, QUANTILES).round().astype(int)])
    ranks = (np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")) / (2 * len(ordered))
    z_scores = np.clip((knots - ordered.mean()) / (ordered.std() or 1.0), -WIDEST_Z, WIDEST_Z)
    return knots, (z_scores + (ranks - 0.5) * np.sqrt(12)) / 2

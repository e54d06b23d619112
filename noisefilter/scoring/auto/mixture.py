"""Explain each numeric label as right, or as wrong in one of a few ways, by expectation-maximisation."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import gammaln

from noisefilter.scoring.auto.scales import Scale, fenced, quantiles, usual_range

# The rows of a table of densities. A right label scatters smoothly round its prediction, or snaps to a common value
# near it, such as a zero or a cap. A displaced label lies too low or too high by an amount unrelated to the row; a
# redrawn one is any other row's; a slipped one has its decimal point in the wrong place; a wild one is off the scale.
SMOOTH, SNAPPED, LOW, HIGH, REDRAWN, SLIPPED, WILD = range(7)
RIGHT = [SMOOTH, SNAPPED]
KINDS = {"displaced": (LOW, HIGH), "redrawn": (REDRAWN,), "slipped": (SLIPPED,)}
WILD_SHARE = 1e-3
# In usual ranges of the label. Anything finer would only be a better account of the right labels.
SMALLEST_DISPLACEMENT = 0.2
NARROWEST_DISPLACEMENT = 0.12
SNAP_RADIUS = 1.5  # in expected errors
ITERATIONS = 25


@dataclass(frozen=True, eq=False)
class LabelSpread:
    """What the believed labels look like as a whole. A label beyond `reach` on either side of `middle` is wild."""

    grid: np.ndarray
    density: np.ndarray
    range: float
    step: float
    middle: float
    reach: np.ndarray

    @classmethod
    def learn(cls, labels: np.ndarray, weights: np.ndarray, usual_error: float) -> Self:
        inner, span = fenced(labels, weights), usual_range(labels, weights)
        distinct = np.unique(inner)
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
        return cls(edges[:-1] + cell / 2, density, span, step, middle, np.minimum(of_all, 4 * of_believed))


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
    def fixed_densities(self) -> np.ndarray:
        """Of a snapped label, a redrawn one and a wild one."""
        spread = self.spread
        redrawn = np.interp(self.labels, spread.grid, spread.density, left=0, right=0) * spread.range
        distance, reach = np.abs(self.labels - spread.middle), spread.reach[(self.labels > spread.middle).astype(int)]
        wild = (distance > reach) * (reach / np.maximum(distance, reach)) ** 2 * spread.range / (2 * reach)

        values = spread.grid.reshape(-1, 8).mean(axis=1)
        masses = spread.density.reshape(-1, 8).sum(axis=1) * (spread.grid[1] - spread.grid[0])
        radius = np.maximum(SNAP_RADIUS * np.sqrt(self.own_variance) * spread.range, values[1] - values[0])
        nearby = np.exp(-0.5 * ((values - self.suggested[:, None]) / radius[:, None]) ** 2) @ masses
        snapped = redrawn * np.exp(-0.5 * ((self.labels - self.suggested) / radius) ** 2) / (nearby + 1e-3)
        return np.array([snapped, redrawn, wild])


@dataclass(frozen=True, eq=False)
class Mixture:
    """A right label's residual follows a Student t whose two sides may differ in width."""

    shares: np.ndarray
    freedom: float
    centre: float = 0.0
    widths: tuple[float, float] = (1.0, 1.0)
    shifts: tuple[float, float] = (-0.3, 0.3)
    shift_widths: tuple[float, float] = (0.25, 0.25)

    @classmethod
    def fit(cls, residuals: Residuals, kinds: tuple[str, ...], freedom: float) -> Self:
        shares = np.array([0.7, 0.2, 0, 0, 0, 0, WILD_SHARE])
        shares[[part for kind in kinds for part in KINDS[kind]]] = 0.03
        mixture = cls(shares / shares.sum(), freedom)
        for _ in range(ITERATIONS):
            mixture = mixture._improved(residuals)
        return mixture

    def weighted_densities(self, residuals: Residuals) -> np.ndarray:
        """Each explanation's share times its density, as (explanations, rows)."""
        standardised, jacobians = residuals.readings
        densities = np.zeros((len(self.shares), len(residuals.labels)))
        densities[SMOOTH] = self._right_density(standardised[0]) * jacobians[0] + 1e-300
        if self.shares[SLIPPED]:
            densities[SLIPPED] = (self._right_density(standardised[1:]) * jacobians[1:]).mean(axis=0)
        for part, shift, width in zip((LOW, HIGH), self.shifts, self.shift_widths, strict=True):
            if self.shares[part]:
                variance = width**2 + residuals.own_variance
                squared = (residuals.displacement - shift) ** 2 / variance
                densities[part] = np.exp(-squared / 2) / np.sqrt(2 * np.pi * variance)
        densities[[SNAPPED, REDRAWN, WILD]] = residuals.fixed_densities
        return densities * self.shares[:, None]

    def log_likelihood(self, residuals: Residuals) -> float:
        return float(np.log(self.weighted_densities(residuals).sum(axis=0)).sum())

    def chance_right(self, residuals: Residuals) -> np.ndarray:
        densities = self.weighted_densities(residuals)
        return densities[RIGHT].sum(axis=0) / densities.sum(axis=0)

    def _sided(self, standardised: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deviation = standardised - self.centre
        return deviation, np.where(deviation < 0, *self.widths)

    def _right_density(self, standardised: np.ndarray) -> np.ndarray:
        deviation, width = self._sided(standardised)
        freedom = self.freedom
        peak = (
            np.exp(gammaln((freedom + 1) / 2) - gammaln(freedom / 2)) / np.sqrt(freedom * np.pi) / np.mean(self.widths)
        )
        return peak * (1 + (deviation / width) ** 2 / freedom) ** (-(freedom + 1) / 2)

    def _improved(self, residuals: Residuals) -> Self:
        memberships = self.weighted_densities(residuals)
        memberships /= memberships.sum(axis=0)
        shares = memberships.mean(axis=1)
        shares[WILD] = max(shares[WILD], WILD_SHARE)

        standardised = residuals.readings[0][0]
        deviation, width = self._sided(standardised)
        smooth = memberships[SMOOTH] + 1e-12
        pull = smooth * (self.freedom + 1) / (self.freedom + (deviation / width) ** 2)
        spreads = np.cbrt(np.bincount(deviation >= 0, weights=pull * deviation**2, minlength=2))
        widths = (spreads * np.sqrt(spreads.sum() / smooth.sum())).clip(min=0.2)
        mixture = replace(
            self,
            shares=shares / shares.sum(),
            centre=np.average(standardised, weights=pull / width**2),
            widths=tuple(widths),
        )
        if not shares[LOW]:
            return mixture
        displaced = memberships[[LOW, HIGH]] + 1e-100
        displaced /= displaced.sum(axis=1, keepdims=True)
        sides = np.array([-1, 1])
        shifts = sides * np.maximum(sides * (displaced @ residuals.displacement), SMALLEST_DISPLACEMENT)
        excess = (displaced * ((residuals.displacement - shifts[:, None]) ** 2 - residuals.own_variance)).sum(axis=1)
        return replace(
            mixture, shifts=tuple(shifts), shift_widths=tuple(np.sqrt(excess.clip(min=NARROWEST_DISPLACEMENT**2)))
        )

"""Explain each numeric label as right, or as wrong in one of a few ways, by expectation-maximisation."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import gammaln

from noisefilter.scoring.auto.residuals import Residuals

# The rows of a table of densities. A right label scatters smoothly round its prediction, or snaps to a common value
# near it, such as a zero or a cap. A displaced label lies too low or too high by an amount unrelated to the row; a
# redrawn one is any other row's; a slipped one has its decimal point in the wrong place; a wild one is off the scale.
SMOOTH, SNAPPED, LOW, HIGH, REDRAWN, SLIPPED, WILD = range(7)
RIGHT = [SMOOTH, SNAPPED]
PARTS = {"snapped": [SNAPPED], "displaced": [LOW, HIGH], "redrawn": [REDRAWN], "slipped": [SLIPPED], "wild": [WILD]}
WILD_SHARE = 1e-3
# In usual ranges of the label. Anything finer would only be a better account of the right labels.
SMALLEST_DISPLACEMENT = 0.2
NARROWEST_DISPLACEMENT = 0.12
ITERATIONS = 25
# Degrees of freedom.
LIGHT_TAILS, HEAVY_TAILS = 8, 3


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
    def fit(cls, residuals: Residuals, freedom: float, *, with_noise: bool) -> Self:
        """Without noise, the tails have to explain every label that is not wild."""
        shares = np.array([0.7, 0.2 * residuals.spread.has_common_value, *[0.03 * with_noise] * 4, WILD_SHARE])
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
            densities[SLIPPED, residuals.labels == 0] = 0
        for part, shift, width in zip((LOW, HIGH), self.shifts, self.shift_widths, strict=True):
            if self.shares[part]:
                variance = width**2 + residuals.own_variance
                squared = (residuals.displacement - shift) ** 2 / variance
                densities[part] = np.exp(-squared / 2) / np.sqrt(2 * np.pi * variance)
        if self.shares[SNAPPED]:
            densities[SNAPPED] = residuals.snapped_density
        densities[REDRAWN], densities[WILD] = residuals.redrawn_density, residuals.wild_density
        return densities * self.shares[:, None]

    def log_likelihood(self, residuals: Residuals) -> float:
        """Per row."""
        return float(np.log(self.weighted_densities(residuals).sum(axis=0)).mean())

    def chance_right(self, residuals: Residuals) -> np.ndarray:
        densities = self.weighted_densities(residuals)
        return densities[RIGHT].sum(axis=0) / densities.sum(axis=0)

    def _sided(self, standardised: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deviation = standardised - self.centre
        return deviation, np.take(self.widths, (deviation >= 0).view(np.uint8))

    def _right_density(self, standardised: np.ndarray) -> np.ndarray:
        deviation, width = self._sided(standardised)
        freedom = self.freedom
        peak = (
            np.exp(gammaln((freedom + 1) / 2) - gammaln(freedom / 2)) / np.sqrt(freedom * np.pi) / np.mean(self.widths)
        )
        return peak * (1 + (deviation / width) ** 2 / freedom) ** (-(freedom + 1) / 2)

    def _improved(self, residuals: Residuals) -> Self:
        memberships = self.weighted_densities(residuals)
        memberships *= residuals.stands_for / memberships.sum(axis=0)
        shares = memberships.sum(axis=1) / memberships.sum()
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

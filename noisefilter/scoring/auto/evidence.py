"""Decide which kinds of numeric noise the residuals really show."""

import numpy as np

from noisefilter.scoring.auto.learners import Forest, Targets
from noisefilter.scoring.auto.mixture import KINDS, RIGHT, SLIPPED, Mixture, Residuals
from noisefilter.scoring.auto.panel import Sample

# Noise must beat even a very heavy-tailed account of clean residuals.
CLEAN_FREEDOMS = (2.5, 4, 10)
NOISY_FREEDOMS = (4, 10)
# Gains in log-likelihood. No model fits real residuals exactly, so the gain needed grows with the table, unless the
# wrong rows are few and unmistakable.
LEAST_GAIN = 12
GAIN_PER_ROW = 0.012
GAIN_PER_WRONG_ROW = 1.5
MOST_NOISE = 0.55


def shown_noise(sample: Sample, residuals: Residuals, seed: int) -> Mixture:
    """Add kinds of noise while each clearly improves the fit, and keep them if they behave like noise."""
    n_rows = len(residuals.labels)
    likelihood, clean = _best_fit(residuals, (), CLEAN_FREEDOMS)
    kinds: tuple[str, ...] = ()
    mixture = clean
    while others := [kind for kind in KINDS if kind not in kinds]:
        fits = {kind: _best_fit(residuals, (*kinds, kind), NOISY_FREEDOMS) for kind in others}
        kind = max(others, key=lambda name: fits[name][0])
        better, candidate = fits[kind]
        share = candidate.shares[list(KINDS[kind])].sum()
        if better - likelihood < max(LEAST_GAIN, n_rows * min(GAIN_PER_ROW, GAIN_PER_WRONG_ROW * share)):
            break
        kinds, likelihood, mixture = (*kinds, kind), better, candidate
    if not kinds or 1 - mixture.shares[RIGHT] > MOST_NOISE:
        return clean
    chance_wrong = 1 - mixture.chance_right(residuals)
    is_hump = not mixture.shares[SLIPPED] and _is_second_hump(residuals, chance_wrong)
    return clean if is_hump or not _strikes_everywhere(sample, residuals, chance_wrong, seed) else mixture


def no_noise(residuals: Residuals) -> Mixture:
    return Mixture.fit(residuals, (), CLEAN_FREEDOMS[0])


def _best_fit(residuals: Residuals, kinds: tuple[str, ...], freedoms: tuple[float, ...]) -> tuple[float, Mixture]:
    fits = [Mixture.fit(residuals, kinds, freedom) for freedom in freedoms]
    return max(((fit.log_likelihood(residuals), fit) for fit in fits), key=lambda pair: pair[0])


def _is_second_hump(residuals: Residuals, chance_wrong: np.ndarray) -> bool:
    """Surprises on one side only are how claims, wages and delays behave, unless they are both few and far out."""
    sureness = chance_wrong**2
    upward = np.average(residuals.displacement > 0, weights=sureness)
    size = np.average(np.abs(residuals.displacement).clip(max=3), weights=sureness)
    return bool(not 0.12 < upward < 0.88 and (size < 0.55 or chance_wrong.mean() > 0.2))


def _strikes_everywhere(sample: Sample, residuals: Residuals, chance_wrong: np.ndarray, seed: int) -> bool:
    """Whether the third of the rows least prone to surprises has nearly its share. If not, they belong to the data."""
    clues = np.column_stack([sample.smooth, residuals.predicted, residuals.error_size]).astype(np.float32)
    targets = Targets(chance_wrong[:, None], np.ones(len(chance_wrong)), sample.folds)
    proneness = Forest.fit(clues, targets, 20, 15, 0.5, seed).predict(clues, sample.folds)[:, 0]
    safest = chance_wrong[proneness <= np.quantile(proneness, 1 / 3)]
    standard_error = chance_wrong.std() / np.sqrt(len(safest))
    return bool(safest.mean() + 2 * standard_error >= 0.7 * chance_wrong.mean())

"""Decide which kinds of numeric noise the residuals really show."""

import numpy as np

from noisefilter.scoring.auto.mixture import KINDS, RIGHT, Mixture
from noisefilter.scoring.auto.residuals import Residuals

# Noise must beat even a very heavy-tailed account of clean residuals.
CLEAN_FREEDOMS = (2.5, 4, 10)
NOISY_FREEDOMS = (4, 10)
# Gains in log-likelihood. No model fits real residuals exactly, so the gain needed grows with the table, unless the
# wrong rows are few and unmistakable.
LEAST_GAIN = 12
GAIN_PER_ROW = 0.012
GAIN_PER_WRONG_ROW = 1.5
# Beyond this error, in usual ranges of the label, residuals take on the label's own odd shape, so more gain is needed.
SHARP_PREDICTION = 0.07
MOST_NOISE = 0.5
END_SHARE = 0.15


def shown_noise(residuals: Residuals) -> Mixture:
    """Add kinds of noise, best first, while they clearly improve the fit and behave like noise."""
    likelihood, mixture = _best_fit(residuals, (), CLEAN_FREEDOMS)
    kinds: tuple[str, ...] = ()
    untried = list(KINDS)
    while untried:
        fits = {kind: _best_fit(residuals, (*kinds, kind), NOISY_FREEDOMS) for kind in untried}
        kind = max(untried, key=lambda name: fits[name][0])
        untried.remove(kind)
        better, candidate = fits[kind]
        share = candidate.shares[list(KINDS[kind])].sum()
        densities = candidate.weighted_densities(residuals)
        chance = densities[list(KINDS[kind])].sum(axis=0) / densities.sum(axis=0)
        if better - likelihood < _gain_needed(residuals, kind, chance):
            break
        is_natural = not _strikes_both_ends(residuals, chance, share) or 1 - candidate.shares[RIGHT].sum() > MOST_NOISE
        if is_natural or (kind != "slipped" and _is_second_hump(residuals, chance)):
            # What fits best belongs to the data. Displacing and redrawing can each mimic the other, so both are out.
            untried = [name for name in untried if name == "slipped"]
        else:
            kinds, likelihood, mixture = (*kinds, kind), better, candidate
    return Mixture.fit(residuals, kinds, mixture.freedom) if kinds else mixture


def _best_fit(residuals: Residuals, kinds: tuple[str, ...], freedoms: tuple[float, ...]) -> tuple[float, Mixture]:
    mixtures = (Mixture.fit(residuals.sample, kinds, freedom, sceptical=True) for freedom in freedoms)
    return max(((mixture.log_likelihood(residuals), mixture) for mixture in mixtures), key=lambda pair: pair[0])


def _gain_needed(residuals: Residuals, kind: str, chance: np.ndarray) -> float:
    vagueness = max(1.0, float(np.median(residuals.own_variance)) / SHARP_PREDICTION**2)
    # A label ten times too large stands out however vague the prediction is. One ten times too small does not.
    if (
        kind == "slipped"
        and np.average(np.abs(residuals.labels) > np.abs(residuals.suggested), weights=chance + 1e-12) > 0.3
    ):
        vagueness = 1.0
    return max(LEAST_GAIN, min(GAIN_PER_ROW * vagueness * len(chance), GAIN_PER_WRONG_ROW * chance.sum()))


def _is_second_hump(residuals: Residuals, chance_wrong: np.ndarray) -> bool:
    """Surprises on one side only are how claims, wages and delays behave, unless they are both few and far out."""
    sureness = chance_wrong**2
    upward = np.average(residuals.displacement > 0, weights=sureness)
    size = np.average(np.abs(residuals.displacement).clip(max=3), weights=sureness)
    return bool(not 0.12 < upward < 0.88 and (size < 0.6 or chance_wrong.mean() > 0.2))


def _strikes_both_ends(residuals: Residuals, chance: np.ndarray, share: float) -> bool:
    """Whether the rows with the lowest predictions, and those with the highest, may have nearly their share.

    Noise strikes them like any others. The surprises of counts, zeros and two-humped labels fade towards an end.
    """
    tried = share * np.array([0.02, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5])[:, None]
    # Each row's likelihood if the share were another, relative to its likelihood as fitted.
    relative = np.log(chance * tried / share + (1 - chance) * (1 - tried).clip(min=0.01) / (1 - share))
    order, size = np.argsort(residuals.predicted), max(1, round(END_SHARE * len(chance)))
    fits = [relative[:, end].sum(axis=1) for end in (order[:size], order[-size:])]
    return all(fit.max() - fit[tried[:, 0] >= 0.7 * share].max() < 2 for fit in fits)

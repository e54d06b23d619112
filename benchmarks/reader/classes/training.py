"""Fit the reader's networks to trials."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.neural_network import MLPClassifier, MLPRegressor

from benchmarks.reader.classes.examples import Example, faintly_flipped, redrawn, small_part
from benchmarks.reader.classes.trials import Trial
from benchmarks.reader.networks import fit_network
from noisefilter.scoring.auto.class_reader import ClassReader, PairReading

PAIRS_PER_TABLE = 16
STRENGTH_BINS = 50
# A noisy table counts by what a filter could mend in it. A clean one counts by the highest flip rate that a false alarm
# would claim for a class, within limits. The usual share and the upper limit count the same.
USUAL_SHARE_MENDABLE = 0.09
FALSE_ALARM_LIMITS = (0.01, 0.2)


def train_reader(trials: list[Trial]) -> ClassReader:
    rng, examples = np.random.default_rng(0), list(map(Example.of, trials))
    examples = examples + [faint for example in examples for faint in faintly_flipped(example, rng)]
    noisy = [example for example in examples if example.trial.noise_rate]
    noisy += [again for example in noisy for again in redrawn(example, rng)]
    features, odds, weights = map(np.concatenate, zip(*(_some_pairs(example, rng) for example in noisy), strict=True))
    is_swapped = odds > 0
    # The more rows a swap moves, the more it costs to miss.
    swapped = fit_network(MLPClassifier(), features, is_swapped, weights * np.sqrt((odds / 0.3).clip(min=1)), 0.03, 16)
    features, odds, weights = features[is_swapped], odds[is_swapped].clip(min=0.005), weights[is_swapped]
    sizes = fit_network(MLPRegressor(), features, np.log(odds), weights * odds.clip(max=2) ** 0.25, 0.01, 40)

    examples += [part for example in examples for part in small_part(example, rng)]
    reader = ClassReader(swapped, sizes, [])
    readings = [reader.read_pairs(example.curves) for example in examples]
    is_noisy = np.array([example.trial.noise_rate > 0 for example in examples])
    weights = _balanced(np.array(list(map(_stakes, examples, readings))), is_noisy, examples)
    summaries = np.array([reading.summary for reading in readings])
    return replace(reader, noisy=fit_network(MLPClassifier(), summaries, is_noisy, weights, 0.1, 60))


def _some_pairs(example: Example, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, odds and weights. Swapped pairs are likelier to be drawn, and the weights undo that."""
    flips, shares = example.trial.flips, example.curves.shares
    true, given = np.nonzero(1 - np.eye(len(flips)))
    odds = flips[true, given] / flips[true, true] * (len(flips) - 1)
    chance = np.minimum(1, PAIRS_PER_TABLE / 2 * (odds / odds.sum() + 1 / len(odds)))
    weights = (shares[true] + shares.mean()) / (len(flips) - 1) / chance
    drawn = rng.random(len(odds)) < chance
    return example.curves.of(np.arange(len(flips)))[true, given][drawn], odds[drawn], weights[drawn]


def _stakes(example: Example, reading: PairReading) -> float:
    if example.trial.noise_rate:
        return example.trial.share_mendable / USUAL_SHARE_MENDABLE
    odds = (reading.odds * reading.chance_swapped).sum(axis=1).max()
    return np.clip(odds / (1 + odds), *FALSE_ALARM_LIMITS) / max(FALSE_ALARM_LIMITS)


def _balanced(weights: np.ndarray, is_noisy: np.ndarray, examples: list[Example]) -> np.ndarray:
    """At every strength, clean tables weigh at least as much as noisy ones: weak features alone are no evidence."""
    bins = (np.sqrt([example.strength for example in examples]) * (STRENGTH_BINS - 1)).astype(int)
    kinds = np.array([example.kind for example in examples])
    for kind in np.unique(kinds):
        noisy, clean = (kinds == kind) & is_noisy, (kinds == kind) & ~is_noisy
        of_noisy, of_clean = (
            gaussian_filter1d(np.bincount(bins[side], weights[side], STRENGTH_BINS), 2) + 0.1 for side in (noisy, clean)
        )
        weights[clean] *= (of_noisy / of_clean).clip(min=1)[bins[clean]]
    return weights

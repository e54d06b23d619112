"""Fit the reader's networks to trials."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.neural_network import MLPClassifier, MLPRegressor

from benchmarks.reader.noises import draw_confusion, draw_scatter, flipped
from benchmarks.reader.trials import Trial
from noisefilter.estimators.eligibility import FEWEST_ROWS_IN_A_CLASS
from noisefilter.scoring.auto.classes import merged_scores
from noisefilter.scoring.auto.curves import Curves
from noisefilter.scoring.auto.jury import Opinion
from noisefilter.scoring.auto.reader import Network, PairReading, Reader

PAIRS_PER_TABLE = 16
REDRAWS = 3
STRENGTH_BINS = 50
# A noisy table counts by what a filter could mend in it. A clean one counts by the highest flip rate that a false alarm
# would claim for a class, within limits. The usual share and the upper limit count the same.
USUAL_SHARE_MENDABLE = 0.09
FALSE_ALARM_LIMITS = (0.01, 0.2)
STRONG_ENOUGH_FOR_FAINT_NOISE = 0.5
WEAKEST_TO_SHRINK = 0.25


@dataclass(frozen=True, eq=False)
class Example:
    """A trial as the reader meets it. `strength` is the share of the labels' variance that the learners explain."""

    trial: Trial
    scores: np.ndarray
    curves: Curves
    strength: float

    @classmethod
    def of(cls, trial: Trial, scores: np.ndarray | None = None) -> Self:
        scores = merged_scores(trial.opinion, trial.codes) if scores is None else scores
        given = np.eye(len(trial.flips))[trial.codes]
        strength = max(0.0, 1 - ((scores - given) ** 2).mean(axis=0).sum() / given.var(axis=0).sum())
        return cls(
            trial, scores, Curves.draw(scores, trial.codes, is_ordered=trial.opinion.ranks is not None), strength
        )

    @property
    def kind(self) -> str:
        if self.trial.opinion.ranks is not None:
            return "grades"
        return "two classes" if len(self.trial.flips) == 2 else "more classes"


def train_reader(examples: list[Example]) -> Reader:
    rng = np.random.default_rng(0)
    examples = examples + [faint for example in examples for faint in _faintly_flipped(example, rng)]
    noisy = [example for example in examples if example.trial.noise_rate]
    noisy += [again for example in noisy for again in _redrawn(example, rng)]
    features, odds, weights = map(np.concatenate, zip(*(_some_pairs(example, rng) for example in noisy), strict=True))
    is_swapped = odds > 0
    # The more rows a swap moves, the more it costs to miss.
    swapped = _fit(MLPClassifier(), features, is_swapped, weights * np.sqrt((odds / 0.3).clip(min=1)), 0.03, 16)
    features, odds, weights = features[is_swapped], odds[is_swapped].clip(min=0.005), weights[is_swapped]
    sizes = _fit(MLPRegressor(), features, np.log(odds), weights * odds.clip(max=2) ** 0.25, 0.01, 40)

    examples += [part for example in examples for part in _small_part(example, rng)]
    reader = Reader(swapped, sizes, [])
    readings = [reader.read_pairs(example.curves) for example in examples]
    is_noisy = np.array([example.trial.noise_rate > 0 for example in examples])
    weights = _balanced(np.array(list(map(_stakes, examples, readings))), is_noisy, examples)
    summaries = np.array([reading.summary for reading in readings])
    return replace(reader, noisy=_fit(MLPClassifier(), summaries, is_noisy, weights, 0.1, 60))


def _faintly_flipped(example: Example, rng: np.random.Generator) -> list[Example]:
    """A clean table with a few errors, if they would stand out. So few would hardly have changed the scores."""
    trial, shares = example.trial, example.curves.shares
    if trial.noise_rate or example.strength < STRONG_ENOUGH_FOR_FAINT_NOISE:
        return []
    is_ordered, none = example.curves.is_ordered, np.eye(len(shares))
    flips = draw_scatter(shares, rng) if rng.random() < 0.7 else draw_confusion(shares, is_ordered, rng)
    flips = none + (flips - none) * rng.uniform(0.05, 0.3)
    return _redrawn(replace(example, trial=replace(trial, flips=flips)), rng)[:1]


def _small_part(example: Example, rng: np.random.Generator) -> list[Example]:
    """A few rows of a larger table. They stand for a small table that is easy to learn, of which few are drawn."""
    trial, at = example.trial, rng.permutation(len(example.scores))[: rng.integers(100, 400)]
    counts = np.bincount(trial.codes[at], minlength=len(trial.flips))
    if example.strength < WEAKEST_TO_SHRINK or len(trial.codes) < 2 * len(at) or counts.min() < FEWEST_ROWS_IN_A_CLASS:
        return []
    opinion = trial.opinion
    opinion = Opinion(opinion.scores[at], opinion.each[:, at], None if opinion.ranks is None else opinion.ranks[at])
    part = replace(trial, opinion=opinion, codes=trial.codes[at], truth=trial.truth[at])
    return [Example.of(part, example.scores[at])]


def _redrawn(example: Example, rng: np.random.Generator) -> list[Example]:
    """Other draws of the same noise. The scores still serve, since none was fitted to its own row's label."""
    trial = example.trial
    draws = (replace(trial, codes=flipped(trial.truth, trial.flips, rng)) for _ in range(REDRAWS))
    return [Example.of(draw, example.scores) for draw in draws if len(np.unique(draw.codes)) == len(trial.flips)]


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


def _fit(
    model: MLPClassifier | MLPRegressor, X: np.ndarray, y: np.ndarray, weights: np.ndarray, penalty: float, epochs: int
) -> Network:
    """The weights are averaged over the later epochs, which steadies them. The scaling joins the first layer."""
    centre, spread = X.mean(axis=0), X.std(axis=0) + 0.01
    X, classes = (X - centre) / spread, {"classes": [False, True]} if y.dtype == bool else {}
    model.set_params(hidden_layer_sizes=(48, 24), alpha=penalty, batch_size=128, random_state=np.random.RandomState(0))
    history = []
    for _ in range(epochs):
        model.partial_fit(X, y, sample_weight=weights / weights.mean(), **classes)
        history.append([np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)])
    first, *rest = (np.mean(layer, axis=0) for layer in zip(*history[epochs // 2 :], strict=True))
    slopes = first[:-1] / spread[:, None]
    return [layer.astype(np.float32) for layer in (np.vstack([slopes, first[-1] - centre @ slopes]), *rest)]

"""Fit the reader's networks to trials."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.neural_network import MLPClassifier, MLPRegressor

from benchmarks.reader.noises import flipped
from benchmarks.reader.trials import Trial
from noisefilter.scoring.auto.classes import merged_scores
from noisefilter.scoring.auto.curves import Curves
from noisefilter.scoring.auto.reader import Network, Reader

PAIRS_PER_TABLE = 16
REDRAWS = 3
STRENGTH_BINS = 50
# A noisy table counts by what a filter could mend in it, and as much as a clean one at this share.
USUAL_SHARE_MENDABLE = 0.09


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
    noisy = [example for example in examples if example.trial.noise_rate]
    noisy += [again for example in noisy for again in _redrawn(example, rng)]
    features, odds, weights = map(np.concatenate, zip(*(_some_pairs(example, rng) for example in noisy), strict=True))
    is_swapped = odds > 0
    # The more rows a swap moves, the more it costs to miss.
    swapped = _fit(MLPClassifier(), features, is_swapped, weights * np.sqrt((odds / 0.3).clip(min=1)), 0.03, 16)
    features, odds, weights = features[is_swapped], odds[is_swapped].clip(min=0.02), weights[is_swapped]
    sizes = _fit(MLPRegressor(), features, np.log(odds), weights * odds.clip(max=2) ** 0.25, 0.01, 40)

    reader = Reader(swapped, sizes, [])
    summaries = np.array([reader.read_pairs(example.curves).summary for example in examples])
    rates = np.array([example.trial.noise_rate for example in examples])
    return replace(reader, noisy=_fit(MLPClassifier(), summaries, rates > 0, _table_weights(examples, rates), 0.1, 60))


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


def _table_weights(examples: list[Example], rates: np.ndarray) -> np.ndarray:
    """At every strength, clean tables weigh at least as much as noisy ones: weak features alone are no evidence."""
    weights = np.array(
        [each.trial.share_mendable / USUAL_SHARE_MENDABLE if each.trial.noise_rate else 1 for each in examples]
    )
    bins = (np.sqrt([example.strength for example in examples]) * (STRENGTH_BINS - 1)).astype(int)
    kinds = np.array([example.kind for example in examples])
    for kind in np.unique(kinds):
        noisy, clean = (kinds == kind) & (rates > 0), (kinds == kind) & (rates == 0)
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

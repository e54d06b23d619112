"""Trials as the reader meets them, and further ones that can be made without fitting the learners again."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from benchmarks.reader.classes.noises import draw_confusion, draw_scatter, flipped
from benchmarks.reader.classes.trials import Trial
from noisefilter.estimators.eligibility import FEWEST_ROWS_IN_A_CLASS
from noisefilter.scoring.auto.classes import merged_scores
from noisefilter.scoring.auto.curves import Curves
from noisefilter.scoring.auto.jury import Opinion

REDRAWS = 3
STRONG_ENOUGH_FOR_FAINT_NOISE = 0.5
WEAKEST_TO_SHRINK = 0.25


@dataclass(frozen=True, eq=False)
class Example:
    """`strength` is the share of the labels' variance that the learners explain."""

    trial: Trial
    scores: np.ndarray
    curves: Curves
    strength: float

    @classmethod
    def of(cls, trial: Trial, scores: np.ndarray | None = None) -> Self:
        scores = merged_scores(trial.opinion, trial.codes) if scores is None else scores
        given = np.eye(len(trial.flips))[trial.codes]
        strength = max(0.0, 1 - ((scores - given) ** 2).mean(axis=0).sum() / given.var(axis=0).sum())
        curves = Curves.draw(scores, trial.codes, is_ordered=trial.opinion.ranks is not None)
        return cls(trial, scores, curves, strength)

    @property
    def kind(self) -> str:
        if self.trial.opinion.ranks is not None:
            return "grades"
        return "two classes" if len(self.trial.flips) == 2 else "more classes"


def faintly_flipped(example: Example, rng: np.random.Generator) -> list[Example]:
    """A clean table with a few errors, if they would stand out. So few would hardly have changed the scores."""
    trial, shares = example.trial, example.curves.shares
    if trial.noise_rate or example.strength < STRONG_ENOUGH_FOR_FAINT_NOISE:
        return []
    is_ordered, none = example.curves.is_ordered, np.eye(len(shares))
    flips = draw_scatter(shares, rng) if rng.random() < 0.7 else draw_confusion(shares, is_ordered, rng)
    flips = none + (flips - none) * rng.uniform(0.05, 0.3)
    return redrawn(replace(example, trial=replace(trial, flips=flips)), rng)[:1]


def small_part(example: Example, rng: np.random.Generator) -> list[Example]:
    """A few rows of a larger table. They stand for a small table that is easy to learn, of which few are drawn."""
    trial, at = example.trial, rng.permutation(len(example.scores))[: rng.integers(100, 400)]
    counts = np.bincount(trial.codes[at], minlength=len(trial.flips))
    if example.strength < WEAKEST_TO_SHRINK or len(trial.codes) < 2 * len(at) or counts.min() < FEWEST_ROWS_IN_A_CLASS:
        return []
    opinion = trial.opinion
    opinion = Opinion(opinion.scores[at], opinion.each[:, at], None if opinion.ranks is None else opinion.ranks[at])
    part = replace(trial, opinion=opinion, codes=trial.codes[at], truth=trial.truth[at])
    return [Example.of(part, example.scores[at])]


def redrawn(example: Example, rng: np.random.Generator) -> list[Example]:
    """Other draws of the same noise. The scores still serve, since no learner saw its own row's label."""
    trial = example.trial
    draws = (replace(trial, codes=flipped(trial.truth, trial.flips, rng)) for _ in range(REDRAWS))
    return [Example.of(draw, example.scores) for draw in draws if len(np.unique(draw.codes)) == len(trial.flips)]

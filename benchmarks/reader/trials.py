"""What the learners make of a drawn table: as it is, weakened, and under two kinds of noise."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.reader.noises import draw_confusion, draw_scatter, flipped
from benchmarks.reader.tables import CleanTable, draw_table
from noisefilter.errors import InputError
from noisefilter.estimators.eligibility import table_obstacle
from noisefilter.preparing.features import FeatureEncoder
from noisefilter.preparing.folds import assign_folds, feature_digests, fold_units
from noisefilter.preparing.labels import LabelCoding
from noisefilter.preparing.rows import Rows
from noisefilter.scoring.auto.calibration import Calibration
from noisefilter.scoring.auto.classes import true_class_chances
from noisefilter.scoring.auto.findings import beats_chance
from noisefilter.scoring.auto.jury import Jury, Opinion
from noisefilter.scoring.auto.panel import Sample
from noisefilter.scoring.auto.smooth_view import SmoothView
from noisefilter.scoring.auto.targets import FOLDS

FEWEST_ROWS = 80


@dataclass(frozen=True, eq=False)
class Trial:
    """`codes` are the labels given, after the `flips` had their way with the `truth`."""

    seed: int
    source: str
    opinion: Opinion
    codes: np.ndarray
    truth: np.ndarray
    flips: np.ndarray

    @property
    def noise_rate(self) -> float:
        return float((self.codes != self.truth).mean())

    @cached_property
    def share_mendable(self) -> float:
        """How far the labels' mean error would fall under the weights of someone who knew the flips."""
        features = self.opinion.features()
        chances = Calibration.fit(features, self.codes, self.flips).predict(features).clip(min=1e-12)
        chance_right = true_class_chances(chances, self.flips, self.codes)[np.arange(len(chances)), self.codes]
        errors = np.abs(self.codes - self.truth).clip(max=1 if self.opinion.ranks is None else None)
        return max(float(errors.mean() - np.average(errors, weights=chance_right)), 0.0)


def run_trials(paths: list[Path], seed: int) -> list[Trial]:
    """Only those with some signal, since the others never reach the reader."""
    rng = np.random.default_rng(seed)
    table = draw_table(paths, rng)
    shares = np.bincount(table.codes) / len(table.codes)
    if len(table.codes) < FEWEST_ROWS or len(shares) < 2 + table.is_ordered:
        return []
    none, noises = np.eye(len(shares)), [draw_scatter(shares, rng), draw_confusion(shares, table.is_ordered, rng)]
    trials = []
    for version, flips in [(table, none), (table.weakened(rng), none), *((table, each) for each in noises)]:
        codes = flipped(table.codes, flips, rng)
        opinion = _opinion(version, codes) if len(np.unique(codes)) == len(shares) else None
        if opinion and beats_chance(opinion.scores, none[codes]):
            trials.append(Trial(seed, table.source, opinion, codes, table.codes, flips))
    return trials


def _opinion(table: CleanTable, codes: np.ndarray) -> Opinion | None:
    coding = LabelCoding.learn(pd.Series(codes), "ordinal" if table.is_ordered else "classification")
    labels = codes.astype(float)
    try:
        features = FeatureEncoder.learn(table.X, labels, True).encode(table.X)
    except InputError:  # the few columns drawn are all constant, or identifiers
        return None
    digests = feature_digests(features)
    units = fold_units(digests, None, None)
    if table_obstacle(labels, units, digests):
        return None
    rows = Rows(features, labels, coding, units, table.X, np.arange(len(codes)))
    folds = assign_folds(units, FOLDS, 0, strata=codes)
    return Jury.fit(Sample(rows, SmoothView.learn(features).transform(features), folds), None, 0)[1]

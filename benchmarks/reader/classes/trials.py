"""What the learners make of a drawn table: as it is, weakened, and under two kinds of noise."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.reader.classes.noises import draw_confusion, draw_scatter, flipped
from benchmarks.reader.classes.tables import CleanTable, draw_table
from benchmarks.reader.sources import sample_of
from noisefilter.scoring.auto.calibration import Calibration
from noisefilter.scoring.auto.classes import true_class_chances
from noisefilter.scoring.auto.findings import beats_chance
from noisefilter.scoring.auto.jury import Jury, Opinion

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
    sample = sample_of(table.X, codes, "ordinal" if table.is_ordered else "classification")
    return sample and Jury.fit(sample, None, 0)[1]

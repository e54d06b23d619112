"""The clues that a drawn table gives, as it is or with noise."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.reader.numbers.noises import corrupted
from benchmarks.reader.numbers.tables import draw_table
from benchmarks.reader.sources import sample_of
from noisefilter.scoring.auto.clues import Clues
from noisefilter.scoring.auto.numbers import Examination

SHARE_CLEAN = 0.35


@dataclass(frozen=True, eq=False)
class Trial:
    seed: int
    source: str
    clues: Clues
    gain: float
    labels: np.ndarray
    truth: np.ndarray
    suggested: np.ndarray

    @property
    def is_wrong(self) -> np.ndarray:
        return self.labels != self.truth


def run_trials(paths: list[Path], seed: int) -> list[Trial]:
    """Only those with some signal, since nothing is dropped from the others."""
    rng = np.random.default_rng(seed)
    source, X, truth = draw_table(paths, rng)
    labels = truth if rng.random() < SHARE_CLEAN else corrupted(truth, rng)
    if not (sample := sample_of(X, labels, "regression")):
        return []
    examination, residuals = Examination.fit(sample, None, 0)
    clues, gain = examination.witnesses.clues(residuals, sample), examination.gain
    return [Trial(seed, source, clues, gain, labels, truth, residuals.suggested)] if examination.has_signal else []

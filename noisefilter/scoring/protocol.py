"""What a scorer gives to selection."""

from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

import numpy as np

from noisefilter.preparing.rows import Rows
from noisefilter.selection.oss import VC_DIMENSION


@dataclass(frozen=True, eq=False)
class LabelRanges:
    """The range that each row's label lies in, and `Scores.model_error` within each."""

    numbers: np.ndarray
    model_errors: dict[int, float]


@dataclass(frozen=True, eq=False)
class Scores:
    """A scorer's findings. Every array has one entry per row.

    Attributes
    ----------
    noise_estimate : ndarray
        The size of the error in the label's units, or the chance that the class is wrong.
    squared_noise : ndarray
        The expected squared error of the label (e² in the OSS paper). OSS removes the largest first.
    model_error : float
        The mean squared residual of the scoring model, the numerator of OSS's C.
    always_kept : ndarray of bool
        The floor: rows that OSS never removes.
    suggested : ndarray
        The label that the evidence points to, encoded like `Rows.labels`.
    noise_score : ndarray, optional
        Ranks the rows, most suspect highest, never negative. By default, `noise_estimate`.
    weight : ndarray, optional
        The training weight of a row if it is kept. By default, 1.
    balance : ndarray, optional
        A factor on that weight which keeps the classes' shares right.
    surprising : ndarray of bool, optional
        Rows whose label is far from the evidence, even if it is kept in full.
    relabel_weight : ndarray, optional
        The training weight of a row if it is relabelled. By default, 1.
    own_cut : ndarray of bool, optional
        The rows to remove, for a method that has its own rule. OSS's rho* is then only reported.
    noise_rate : float, optional
        The estimated share of wrong labels.
    is_proven : bool, optional
        False if the noise that was found could be overlap between the classes.
    vc_dimension : float, optional
        The h that suits the method, used unless the user gives one.
    floor_alone : bool, optional
        Whether OSS may remove every row outside the floor. As published, it keeps at least one.
    oss_follows_score : bool, optional
        Whether OSS removes rows in the order of `noise_score`, and so chooses a threshold for that score.
    ranges : LabelRanges, optional
        Makes OSS choose within each range of the label. The whole table's rho* is then only reported.
    evidence : dict of ndarray
        Further columns for the decisions.
    notes : list of str
        What the user should know about the table as a whole.
    """

    noise_estimate: np.ndarray
    squared_noise: np.ndarray
    model_error: float
    always_kept: np.ndarray
    suggested: np.ndarray
    noise_score: np.ndarray | None = None
    weight: np.ndarray | None = None
    balance: np.ndarray | None = None
    surprising: np.ndarray | None = None
    relabel_weight: np.ndarray | None = None
    own_cut: np.ndarray | None = None
    noise_rate: float | None = None
    is_proven: bool = True
    vc_dimension: float = VC_DIMENSION
    floor_alone: bool = False
    oss_follows_score: bool = False
    ranges: LabelRanges | None = None
    evidence: dict[str, np.ndarray] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def ranking(self) -> np.ndarray:
        return self.noise_estimate if self.noise_score is None else self.noise_score

    @property
    def removal_order(self) -> np.ndarray:
        """OSS removes the rows with the highest values first."""
        return self.ranking if self.oss_follows_score else self.squared_noise

    def cut_by(self, rule: str) -> "Scores":
        """The same scores, with the cut left to the method's "own" rule or to "oss"."""
        return self if rule == "own" else replace(self, own_cut=None)


@runtime_checkable
class Scorer(Protocol):
    """Estimates the noise of each row. One that also has `score_new(rows) -> Scores` can judge held-out rows."""

    def fit_score(self, rows: Rows, seed: int) -> Scores: ...

"""Describe how labels disagree with the learners, from the rows they are surest of towards those they are less sure of.

Disagreement caused by overlap starts near nothing and keeps growing. Wrong labels strike sure and unsure rows alike, so
they put a floor under that curve. Scores are only compared with each other, so their scale does not matter.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# How far each point of a curve lies along the walk, as a share of the agreeing rows.
DEPTHS = np.array([0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])
# Odds are drawn on a scale that is linear below this, and logarithmic above.
SMALL_ODDS = 0.03
# The reader has met few larger tables, so these are described as the largest it knows.
MOST_ROWS, MOST_ROWS_IN_A_CLASS, MOST_CLASSES = 10_000, 4000, 60
RARE_SHARE_OF_EVEN = 0.2


@dataclass(frozen=True, eq=False)
class Curves:
    """What is known of each (true class, given label), in parts that broadcast to (classes, classes, some width)."""

    parts: list[np.ndarray]
    shares: np.ndarray
    is_ordered: bool

    @classmethod
    def draw(cls, scores: np.ndarray, codes: np.ndarray, *, is_ordered: bool) -> Self:
        """`scores` are out-of-fold, with a column for each class. Every class must have a row."""
        # Rows with tied scores must not be walked in the table's order, which may follow the label.
        shuffled = np.random.default_rng(0).permutation(len(codes))
        scores, codes, counts = scores[shuffled], codes[shuffled], np.bincount(codes)
        curves = _curves(*walk(scores, codes), counts, is_ordered)
        parts = [*curves, _among_unlikeliest(scores, codes), *_circumstances(counts, is_ordered)]
        return cls(parts, counts / len(codes), is_ordered)

    def of(self, true_classes: np.ndarray) -> np.ndarray:
        """The parts side by side for some true classes, as (those, given labels, features)."""
        n_classes = len(self.shares)
        whole = (np.broadcast_to(part, (n_classes, n_classes, part.shape[-1])) for part in self.parts)
        return np.concatenate([part[true_classes] for part in whole], axis=2, dtype=np.float32)


def walk(scores: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count labels up to each depth, from both ends of each class's scores.

    From the top, every label is counted, as (classes, labels, depths). From the bottom, the class's own label and all
    others are, as (2, classes, depths).
    """
    from_top, from_bottom = [], []
    for label, column in enumerate(scores.T):
        labels = codes[np.argsort(-column, kind="stable")]
        from_top.append([np.bincount(labels[:end], minlength=scores.shape[1]) for end in _ends(labels == label)])
        is_other = labels[::-1] != label
        from_bottom.append([np.bincount(is_other[:end], minlength=2) for end in _ends(is_other)])
    return np.transpose(from_top, (0, 2, 1)), np.transpose(from_bottom, (2, 0, 1))


def _ends(agrees: np.ndarray) -> np.ndarray:
    at = np.flatnonzero(agrees)
    return at[np.ceil(DEPTHS * len(at)).astype(np.intp) - 1] + 1


def _curves(from_top: np.ndarray, from_bottom: np.ndarray, counts: np.ndarray, is_ordered: bool) -> list[np.ndarray]:
    n_others, is_own = len(counts) - 1, np.eye(len(counts), dtype=bool)
    agreeing, disagreeing = from_top[is_own], from_top * ~is_own[:, :, None]
    strays, others = from_bottom

    # One label's odds are multiplied by the number of other classes, so that even flips draw all curves alike.
    pair = _height(n_others * disagreeing, agreeing[:, None])
    lost, gained = _height(disagreeing.sum(axis=1), agreeing), _height(n_others * strays, others)
    halfway = len(DEPTHS) // 2
    most_confused = np.argmax(disagreeing[:, :, halfway] / np.sqrt(agreeing[:, None, halfway] + 1))
    is_common = counts >= RARE_SHARE_OF_EVEN * counts.mean()
    to_next_grade = disagreeing[steps_between(len(counts)) == 1].sum(axis=0)
    return [
        *(pair, pair.swapaxes(0, 1), lost[:, None], lost[None], gained[:, None], gained[None]),
        _height(disagreeing.sum(axis=(0, 1)), agreeing.sum(axis=0)),
        _height(n_others * strays.sum(axis=0), others.sum(axis=0)),
        lost[is_common].min(axis=0),
        pair.reshape(-1, len(DEPTHS))[most_confused],
        is_ordered * _height(to_next_grade, agreeing.sum(axis=0)),
        # Only the end grades have rows that are far from every boundary.
        is_ordered * _height(disagreeing[0, 1] + disagreeing[-1, -2], agreeing[0] + agreeing[-1]),
    ]


def _among_unlikeliest(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """How often a label is one of the lowest scores: in the whole table up to each depth, and within its own row."""
    scores, codes, n_classes = scores[:MOST_ROWS], codes[:MOST_ROWS], scores.shape[1]
    own, share_of_cells = scores[np.arange(len(codes)), codes][:, None], DEPTHS * (1 - 1 / n_classes)
    limits = np.quantile(scores[:: -(-n_classes // 10)], share_of_cells, method="lower")
    in_table = (own <= limits).sum(axis=0) / np.array([(scores <= limit).sum() for limit in limits])
    beaten_by, half = (scores > own).sum(axis=1), n_classes // 2
    in_row = [np.mean(beaten_by == n_classes - 1), np.mean(beaten_by >= half) / (n_classes - half)]
    return _height((n_classes - 1) * np.append(in_table, in_row), np.ones(1))


def _circumstances(counts: np.ndarray, is_ordered: bool) -> list[np.ndarray]:
    n_classes, shares = len(counts), counts / counts.sum()
    sizes = np.log([(shares * n_classes).clip(0.02, 8), counts.clip(5, MOST_ROWS_IN_A_CLASS)]).T
    steps, is_end = steps_between(n_classes), np.isin(np.arange(n_classes), [0, n_classes - 1])
    order = np.stack(np.broadcast_arrays(steps == 1, np.log(steps.clip(1, 10)), is_end[:, None]), axis=2)
    extent = np.log(np.minimum([counts.sum(), n_classes], [MOST_ROWS, MOST_CLASSES]))
    table = np.array([*extent, shares @ shares, n_classes == 2, is_ordered])
    return [sizes[:, None], sizes[None], is_ordered * order, table]


def _height(disagreeing: np.ndarray, agreeing: np.ndarray) -> np.ndarray:
    return np.arcsinh(disagreeing / agreeing / SMALL_ODDS)


def steps_between(n_classes: int) -> np.ndarray:
    return np.abs(np.arange(n_classes)[:, None] - np.arange(n_classes))

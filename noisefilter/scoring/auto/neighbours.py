"""Find the training rows that a forest puts in the same leaves as a given row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from noisefilter.scoring.auto.trees import Forest

ROWS_PER_LEAF = 2


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`members` holds for each tree a few of the rows in each leaf, as (nodes, rows), from the folds that it saw."""

    forest: Forest
    members: list[np.ndarray]

    @classmethod
    def learn(cls, forest: Forest, inputs: np.ndarray, folds: np.ndarray, seed: int) -> Self:
        rng, members = np.random.default_rng(seed), []
        for tree, left_out in zip(forest.trees, forest.left_out, strict=True):
            seen = rng.permutation(np.flatnonzero(~left_out[folds]))
            leaves = tree.apply(inputs[seen])
            of_leaf = np.zeros((tree.node_count, ROWS_PER_LEAF), dtype=np.int32)
            # Of several writes to one place the last stays, so these are each leaf's last row and its first.
            of_leaf[leaves, 0], of_leaf[leaves[::-1], 1] = seen, seen[::-1]
            members.append(of_leaf)
        return cls(forest, members)

    def of(self, inputs: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Positions among the training rows, as (neighbours, rows). None is in the row's own fold; close ones recur."""
        n_trees = self.forest.left_out[:, 0].sum()
        found = np.empty((n_trees * ROWS_PER_LEAF, len(inputs)), dtype=np.int32)
        for fold, unseen_by in enumerate(self.forest.left_out.T):
            rows = inputs[folds == fold]
            each = [self.members[at][self.forest.trees[at].apply(rows)].T for at in np.flatnonzero(unseen_by)]
            found[:, folds == fold] = np.concatenate(each)
        return found

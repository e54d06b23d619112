import numpy as np
import pytest

from noisefilter.scoring.auto.neighbours import Neighbours
from noisefilter.scoring.auto.targets import Targets
from noisefilter.scoring.auto.trees import Forest


@pytest.mark.parametrize("n_folds", [2, 3, 7, 10])
def test_neighbours_are_alike_where_it_matters_and_never_from_the_same_fold(n_folds):
    rng = np.random.default_rng(n_folds)
    X, folds = rng.normal(size=(600, 4)).astype(np.float32), rng.integers(n_folds, size=600)
    forest = Forest.fit(X, Targets(X[:, :1].astype(float), np.ones(600), folds), 20, 2, 0.7, 0)
    near = Neighbours.learn(forest, X, folds, 0).of(X, folds)
    assert (folds[near] != folds).all()
    gaps = np.abs(X[near] - X).mean(axis=(0, 1))
    assert gaps[0] < 0.6 * gaps[1:].min()

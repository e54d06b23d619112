"""The patterns of class noise, on scores drawn from normal classes."""

import numpy as np
import pytest
from scipy.special import softmax

from noisefilter import simulation
from noisefilter.scoring.auto.flips import estimate_flips
from noisefilter.scoring.auto.whole_curve import whole_curve_evidence


def scores_and_truth(shares, separation, seed, n_rows=3000):
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n_rows, p=shares)
    position = rng.normal(size=(n_rows, len(shares))) + separation * np.eye(len(shares))[truth]
    return softmax(separation * position + np.log(shares), axis=1), truth


def evidence(shares, separation, flip_rate, seed, n_rows=3000):
    scores, truth = scores_and_truth(shares, separation, seed, n_rows)
    flipped = np.random.default_rng(seed + 100).random(n_rows) < flip_rate
    return whole_curve_evidence(scores[:, 1], (truth == 1) ^ flipped)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.8, 0.2)])
def test_the_whole_curve_tells_heavy_flips_from_weak_features(shares):
    assert np.median([evidence(shares, 2.5, 0.3, seed) for seed in range(5)]) > 4
    for n_rows in (3000, 100_000):
        assert np.median([evidence(shares, 0.6, 0, seed, n_rows) for seed in range(5)]) < 0


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.85, 0.15), (0.6, 0.3, 0.1)])
@pytest.mark.parametrize("separation", [1, 2])
def test_overlap_between_classes_of_any_size_is_no_confusion(shares, separation):
    for seed in range(3):
        flips = estimate_flips(*scores_and_truth(shares, separation, seed))
        assert np.diag(flips.shown).min() > 0.97


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.75, 0.25), (0.4, 0.3, 0.2, 0.1)])
def test_a_confusion_is_found_in_its_own_direction_only(shares):
    scores, truth = scores_and_truth(shares, 2.5, 0)
    labels = simulation.flip_to_next_class(truth, 0.3, random_state=0).labels.to_numpy()
    expected = np.eye(len(shares))
    for code in range(0, len(shares), 2):
        expected[code, code : code + 2] = 0.7, 0.3
    assert estimate_flips(scores @ expected, labels).shown == pytest.approx(expected, abs=0.08)

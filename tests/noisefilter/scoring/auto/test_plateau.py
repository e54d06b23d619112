import numpy as np
import pytest

from noisefilter.scoring.auto.plateau import find_plateau, walk


def test_the_walk_by_hand():
    # Ten agreeing rows make ten bins. One disagreement comes after the second of them, and two after the last.
    agrees = np.array([1, 1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0], dtype=bool)
    disagreeing, agreeing = walk(-np.arange(13), agrees)
    assert disagreeing.tolist() == [0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 2]
    assert agreeing.tolist() == [1] * 10 + [0]


def plateau(separation, flip_rate, seed, known_odds=0.0, n_rows=4000):
    rng = np.random.default_rng(seed)
    truth = rng.random(n_rows) < 0.5
    return find_plateau(
        walk(rng.normal(size=n_rows) + separation * truth, truth ^ (rng.random(n_rows) < flip_rate)), known_odds
    )


@pytest.mark.parametrize("separation", [0.4, 1, 2])
@pytest.mark.parametrize("n_rows", [2000, 100_000])
def test_overlap_alone_is_no_evidence_however_many_rows_show_it(separation, n_rows):
    assert np.median([plateau(separation, 0, seed, n_rows=n_rows).evidence for seed in range(5)]) < 0


@pytest.mark.parametrize("flip_rate", [0.05, 0.15, 0.3])
def test_flips_make_a_floor_of_their_own_height(flip_rate):
    found = [plateau(3.5, flip_rate, seed) for seed in range(5)]
    assert min(each.evidence for each in found) > 2.5
    assert np.mean([each.rate for each in found]) == pytest.approx(flip_rate, abs=0.015)


def test_a_floor_that_is_already_known_is_not_found_again():
    assert plateau(3.5, 0.2, 0, known_odds=0.25).evidence < 0

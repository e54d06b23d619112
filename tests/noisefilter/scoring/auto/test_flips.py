"""The patterns of class noise, on scores drawn from normal classes."""

import numpy as np
import pytest
from scipy.special import softmax

from noisefilter import simulation
from noisefilter.scoring.auto.flips import estimate_flips


def scores_and_truth(shares, separation, seed, n_rows=3000):
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n_rows, p=shares)
    position = rng.normal(size=(n_rows, len(shares))) + separation * np.eye(len(shares))[truth]
    return softmax(separation * position + np.log(shares), axis=1), truth


def flips_found(shares, separation, flip_rate, seed, n_rows=3000):
    scores, truth = scores_and_truth(shares, separation, seed, n_rows)
    return estimate_flips(scores, simulation.flip_at_random(truth, flip_rate, random_state=seed).labels.to_numpy())


@pytest.mark.parametrize("n_classes", [2, 5, 30])
@pytest.mark.parametrize("flip_rate", [0.05, 0.15, 0.3])
def test_even_flips_are_proven_and_measured(n_classes, flip_rate):
    found = [flips_found(np.full(n_classes, 1 / n_classes), 3.5, flip_rate, seed) for seed in range(3)]
    assert all(each.proven for each in found)
    assert 1 - np.mean([each.shown.diagonal() for each in found]) == pytest.approx(flip_rate, abs=0.04)


def test_flips_are_measured_among_more_rows_and_classes_than_the_reader_has_met():
    for n_classes, n_rows in ((2, 100_000), (200, 20_000)):
        found = flips_found(np.full(n_classes, 1 / n_classes), 4, 0.2, 0, n_rows)
        assert found.proven and found.shown.diagonal().mean() == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.8, 0.2), (0.25, 0.25, 0.25, 0.25)])
@pytest.mark.parametrize("n_rows", [3000, 50_000])
def test_weak_features_are_no_evidence_however_many_rows_show_them(shares, n_rows):
    found = [estimate_flips(*scores_and_truth(shares, 0.6, seed, n_rows)) for seed in range(5)]
    assert np.median([each.shown.trace() for each in found]) == len(shares)


def test_a_one_way_swap_from_a_rare_class_is_acted_on_only_once_it_is_proven():
    # The rarer class's chance levels off, as in tables of who buys or defaults. At some point that looks like a swap.
    found = []
    for seed, ceiling in enumerate(np.linspace(0.55, 0.95, 40)):
        scores, truth = scores_and_truth((0.85, 0.15), 1.2 + seed % 5 * 0.4, seed)
        found.append(estimate_flips(scores, truth * (np.random.default_rng(seed + 100).random(len(truth)) < ceiling)))
    one_way = [each for each in found if each.shown[1, 0] > 0 and each.shown[0, 1] == 0]
    assert 0 < len(one_way) < len(found) and all(each.proven for each in one_way)


def test_a_one_way_swap_between_even_classes_is_counted_before_it_is_proven():
    found = []
    for seed in range(30):
        scores, truth = scores_and_truth((0.5, 0.5), 1, seed, 1000)
        found.append(estimate_flips(scores, truth * (np.random.default_rng(seed + 100).random(len(truth)) < 0.7)))
    lost = [each.shown[1, 0] for each in found if not each.proven and each.shown[0, 1] == 0]
    assert len(lost) >= 3 and np.mean(lost) == pytest.approx(0.3, abs=0.1)


def test_hundreds_of_classes_that_the_learners_all_get_right_show_no_noise():
    flips = estimate_flips(*scores_and_truth(np.full(200, 1 / 200), 8, 0, 6000))
    assert flips.shown.trace() == 200 and flips.proven


def test_a_class_without_rows_is_left_out():
    scores, truth = scores_and_truth((0.4, 0.3, 0.3), 3, 0)
    labels = simulation.flip_at_random(truth, 0.2, random_state=0).labels.to_numpy()
    with_gap = estimate_flips(np.insert(scores, 1, 0, axis=1), labels + (labels > 0)).shown
    assert with_gap[1].tolist() == with_gap[:, 1].tolist() == [0, 1, 0, 0]
    assert np.delete(np.delete(with_gap, 1, 0), 1, 1) == pytest.approx(estimate_flips(scores, labels).shown)


def test_neither_the_order_of_the_classes_nor_the_scale_of_the_scores_matters():
    scores, truth = scores_and_truth((0.5, 0.3, 0.2), 2.5, 0)
    labels, order = simulation.flip_to_next_class(truth, 0.3, random_state=0).labels.to_numpy(), [2, 0, 1]
    renamed = estimate_flips(np.log(scores[:, order]), np.argsort(order)[labels])
    assert renamed.shown == pytest.approx(estimate_flips(scores, labels).shown[np.ix_(order, order)], abs=1e-5)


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

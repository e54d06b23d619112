import numpy as np
import pandas as pd
import pytest
from scipy import stats

from noisefilter.evaluation.verdict import Comparison, Gain, HeldOut, compare, paired_gain, should_apply
from noisefilter.preparing.labels import LabelCoding

NUMBERS = LabelCoding("regression", "", pd.Index([]))
CLASSES = LabelCoding("classification", "", pd.Index([0, 1]))


def judge(labels, before, after, coding=NUMBERS, trusted=False):
    rows = HeldOut(labels, before, after, np.ones(len(labels)), np.arange(len(labels)))
    return compare(rows, coding, labels_are_trusted=trusted)


def test_the_interval_is_the_paired_t_interval_over_the_loss_before():
    before, after = np.array([4.0, 2, 6, 4]), np.array([1.0, 2, 3, 2])
    gain = paired_gain(before, after, np.ones(4), np.arange(4))
    assert gain.estimate == 0.5
    assert (gain.low * 4, gain.high * 4) == pytest.approx(stats.ttest_rel(before, after).confidence_interval())


def test_repeating_the_rows_of_a_group_adds_no_certainty():
    before, after = np.random.default_rng(0).random((2, 20))
    once = paired_gain(before, after, np.ones(20), np.arange(20))
    repeated = paired_gain(np.tile(before, 9), np.tile(after, 9), np.ones(180), np.tile(np.arange(20), 9))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_swapped_labels_do_not_favour_the_model_that_learned_them():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=5000)
    noisy = np.where(rng.random(5000) < 0.3, rng.permutation(truth), truth)
    shrunken, right = 0.7 * truth + rng.normal(0, 0.2, 5000), truth + rng.normal(0, 0.1, 5000)
    assert ((noisy - shrunken) ** 2).mean() < ((noisy - right) ** 2).mean()
    assert judge(noisy, shrunken, right).verdict == "helped"


def test_a_better_correlation_bought_with_bias_is_not_called_help():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=2000)
    before, biased = truth + rng.normal(0, 0.3, 2000), truth + rng.normal(0, 0.1, 2000) - 1
    comparison = judge(truth, before, biased)
    assert (comparison.verdict, comparison.shifted_mean) == ("inconclusive", True)
    assert not should_apply(comparison, "cdf")
    assert judge(truth, before, biased, trusted=True).verdict == "hurt"


@pytest.mark.parametrize(
    ("error_after", "right", "wrong"), [(0.1, None, None), (0.05, "helped", "hurt"), (0.15, "hurt", "helped")]
)
def test_on_flipped_labels_false_verdicts_are_rare_and_real_differences_are_found(error_after, right, wrong):
    verdicts = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        labels, before, after = (rng.random(2000) < rate for rate in (0.2, 0.1, error_after))  # the truth is class 0
        verdicts.append(judge(1.0 * labels, np.eye(2)[1 * before], np.eye(2)[1 * after], CLASSES).verdict)
    if right is None:
        assert verdicts.count("inconclusive") >= 184
    else:
        assert verdicts.count(right) > 160 and wrong not in verdicts


@pytest.mark.parametrize(
    ("verdict", "lean", "auto", "other"),
    [
        ("helped", "for", True, True),
        ("hurt", "against", False, False),
        ("inconclusive", "for", True, True),
        ("inconclusive", "neither", True, False),
        ("inconclusive", "against", False, False),
    ],
)
def test_when_the_filtering_is_applied(verdict, lean, auto, other):
    comparison = Comparison(verdict, "", Gain(0, 0, 0), lean)
    assert (should_apply(comparison, "auto"), should_apply(comparison, "cdf")) == (auto, other)


@pytest.mark.parametrize(("mended", "broken", "lean"), [(56, 44, "for"), (44, 56, "neither"), (41, 59, "against")])
def test_a_lean_against_takes_more_than_a_lean_for(mended, broken, lean):
    # With 100 rows in dispute, one standard error is ten rows.
    before = np.repeat([1, 0, 0], [mended, broken, 900])
    after = np.repeat([0, 1, 0], [mended, broken, 900])
    comparison = judge(np.zeros(1000), np.eye(2)[before], np.eye(2)[after], CLASSES)
    assert (comparison.verdict, comparison.lean) == ("inconclusive", lean)

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from noisefilter import InputError, NoiseFilter
from noisefilter.scoring.protocol import Scores
from noisefilter.simulation import add_noise, flip_at_random
from tests import tables


def noisy_classes(n_rows=500, **options):
    X, y = tables.classes(n_rows, **options)
    return X, flip_at_random(y, 0.2, random_state=0).labels


def noisy_numbers(n_rows=500):
    X, y = tables.numbers(n_rows)
    return X, add_noise(y, 0.2, "mixture1", random_state=0).labels


@pytest.mark.parametrize("table", [noisy_classes, noisy_numbers])
def test_decisions_keep_a_shuffled_and_repeated_index_and_the_input_is_untouched(table):
    X, y = table()
    X.index = y.index = np.random.default_rng(0).integers(0, 100, len(X))
    X_before, y_before = X.copy(), y.copy()
    noise_filter = NoiseFilter()
    X_kept, y_kept = noise_filter.fit_resample(X, y)
    decisions = noise_filter.decisions_
    kept = (decisions["action"] == "keep").to_numpy()

    assert decisions.index.equals(X.index) and decisions["given_label"].tolist() == y.tolist()
    assert 0.6 < kept.mean() < 0.9
    assert (decisions["weight"][kept] > 0).all() and (decisions["weight"][~kept] == 0).all()
    pd.testing.assert_frame_equal(X_kept, X[kept])
    pd.testing.assert_series_equal(y_kept, y[kept])
    pd.testing.assert_frame_equal(X, X_before)
    pd.testing.assert_series_equal(y, y_before)


@pytest.mark.parametrize(
    ("names", "dtype"),
    [
        ((-5, 70), "int64"),
        ((-5, 70), "Int8"),
        ((0.5, 1.5), "float64"),
        ((False, True), "bool"),
        (("None", "NA"), "category"),
    ],
)
def test_labels_of_any_type_come_back_as_given(names, dtype):
    X, y = noisy_classes(200, names=names)
    y = y.astype(dtype)
    decisions = NoiseFilter().fit(X, y).decisions_
    assert decisions["given_label"].dtype == decisions["suggested_label"].dtype == y.dtype
    assert set(decisions["suggested_label"]) == set(names)


def test_arrays_lists_and_sparse_matrices_give_the_same_decisions():
    frame, y = noisy_numbers(300)
    X = frame[["size", "age"]].clip(lower=0)
    expected = NoiseFilter().fit(X, y).decisions_
    for form in (
        np.asarray,
        lambda table: table.to_numpy().tolist(),
        lambda table: sparse.coo_matrix(table.to_numpy()),
    ):
        noise_filter = NoiseFilter()
        X_kept, y_kept = noise_filter.fit_resample(form(X), y.to_numpy())
        pd.testing.assert_frame_equal(noise_filter.decisions_, expected)
        assert np.shape(X_kept)[0] == len(y_kept) == (expected["action"] == "keep").sum()


def test_missing_labels_and_tiny_classes_are_unassessed_with_the_reason():
    X, y = noisy_classes()
    y[[3, 4]], y[7] = None, "yak"
    noise_filter = NoiseFilter()
    _, y_kept = noise_filter.fit_resample(X, y)
    unassessed = noise_filter.decisions_.query("action == 'unassessed'")
    assert unassessed["reason"].to_dict() == {3: "no label", 4: "no label", 7: "its class has under 5 rows"}
    assert unassessed["weight"].tolist() == [0, 0, 1]
    assert y_kept.notna().all() and y_kept[7] == "yak"


def test_a_tiny_table_is_left_alone_and_says_why():
    fitted = NoiseFilter().fit(*tables.numbers(12))
    assert (fitted.decisions_["action"] == "unassessed").all() and fitted.rho_star_ == 1
    assert "under 20 different rows" in fitted.notes_[0]


def test_own_weights_multiply_the_noise_weights_and_leave_the_scores_alone():
    X, y = noisy_classes()
    weights = np.random.default_rng(0).uniform(0.5, 3, len(y))
    plain, weighted = NoiseFilter().fit(X, y).decisions_, NoiseFilter().fit(X, y, sample_weight=weights).decisions_
    np.testing.assert_allclose(weighted["weight"], plain["weight"] * weights)
    assert weighted["noise_score"].equals(plain["noise_score"])


@pytest.mark.parametrize("method", ["auto", "denoise"])
def test_trusted_rows_and_protected_classes_are_never_dropped_or_down_weighted(method):
    X, y = noisy_classes()
    trusted = np.arange(len(y)) < 100
    decisions = NoiseFilter(method=method, protected_classes=["cat"]).fit(X, y, trusted=trusted).decisions_
    safe = trusted | (y == "cat")
    assert (decisions["action"][safe] == "keep").all() and (decisions["action"][~safe] == "drop").any()
    heaviest = decisions["weight"].groupby(y).transform("max")
    assert (decisions["weight"] == heaviest)[safe].all() and heaviest[safe].min() >= 1


class DistanceFromMedian:
    calls = 0

    def fit_score(self, rows, seed):
        DistanceFromMedian.calls += 1
        median = np.full(len(rows), np.median(rows.labels))
        distance = np.abs(rows.labels - median)
        return Scores(distance, distance**2, float(np.mean(distance**2)), distance < 3, median)


def test_any_scorer_goes_through_oss_and_the_cut_changes_without_scoring_again():
    X, y = noisy_numbers()
    DistanceFromMedian.calls = 0
    fitted = NoiseFilter(method=DistanceFromMedian()).fit(X, y)
    rho_star, by_distance = fitted.rho_star_, (y - y.median()).abs().sort_values(ascending=False).index
    assert rho_star < 1 and fitted.cut_source_ == "oss"
    for n_drop, count, source in [(7, 7, "count"), (0.5, 250, "share"), (0, 0, "count")]:
        dropped = fitted.select(n_drop=n_drop).decisions_.query("action == 'drop'").index
        assert set(dropped) == set(by_distance[:count])
        assert (fitted.cut_source_, fitted.kept_share_, fitted.rho_star_) == (source, 1 - count / 500, rho_star)
    assert DistanceFromMedian.calls == 1
    assert set(fitted.judge(X[:9], y[:9])["reason"]) == {"this method cannot score new rows"}


def test_a_fixed_cut_leaves_no_class_empty():
    X, y = noisy_classes()
    y[:6] = "yak"
    assert NoiseFilter(n_drop=0.9).fit(X, y).removals_by_label_.eval("rows - removed").min() >= 1


@pytest.mark.parametrize(
    ("method", "task"), [("auto", "numbers"), ("auto", "classes"), ("cdf", "numbers"), ("denoise", "classes")]
)
def test_new_rows_are_judged_by_the_fitted_scorer_and_cut(method, task):
    X, y = getattr(tables, task)(1200)
    noisy = (
        flip_at_random(y, 0.2, random_state=0) if task == "classes" else add_noise(y, 0.2, "mixture1", random_state=0)
    )
    fitted = NoiseFilter(method=method).fit(X[:900], noisy.labels[:900])
    dropped = fitted.judge(X[900:].iloc[:, ::-1], noisy.labels[900:])["action"] == "drop"
    assert dropped.mean() == pytest.approx(1 - fitted.kept_share_, abs=0.07)
    assert dropped[noisy.wrong[900:]].mean() > 0.6


def test_a_class_that_training_never_saw_is_unassessed():
    X, y = noisy_classes(200)
    judged = NoiseFilter().fit(X, y).judge(X[:2], ["yak", "cat"])
    assert judged["reason"][0] == "its label was not seen in training" and judged["action"][1] != "unassessed"


def test_identical_rows_with_different_labels_are_listed_by_group():
    X, y = tables.classes(200)
    X, y = pd.concat([X, X.loc[[5, 6, 7]]]), pd.concat([y, y[[5, 6, 7]].mask([True, True, False], "yak")])
    groups = NoiseFilter().fit(X, y).decisions_["conflict_group"].dropna()
    assert list(groups.items()) == [(5, 0), (6, 1), (5, 0), (6, 1)]


def test_removals_are_counted_by_range_of_the_label():
    fitted = NoiseFilter().fit(*noisy_numbers())
    counts = fitted.removals_by_label_
    assert counts["rows"].tolist() == [50] * 10
    assert counts["removed"].sum() == (fitted.decisions_["action"] == "drop").sum() > 0


@pytest.mark.parametrize(
    ("options", "fit_options", "message"),
    [
        ({"method": "denoize"}, {}, "Did you mean 'denoise'"),
        ({"task": "regresion"}, {}, "Did you mean 'regression'"),
        ({"task": "ordinal"}, {}, "order must be given"),
        ({"n_drop": 1.5}, {}, "a share below 1"),
        ({"n_drop": 500}, {}, "Cannot drop 500 rows"),
        ({"protected_classes": ["cow"]}, {}, "Cannot protect 'cow'"),
        ({}, {"sample_weight": -np.ones(100)}, "not negative"),
        ({}, {"group": np.arange(100)}, "no argument 'group'"),
        ({}, {"groups": [1, 2]}, "X has 100 rows"),
        ({}, {"trusted": np.arange(100)}, "true or false"),
    ],
)
def test_bad_settings_name_their_cause(options, fit_options, message):
    with pytest.raises(InputError, match=message):
        NoiseFilter(**options).fit(*tables.classes(100), **fit_options)


def test_labels_in_another_order_than_the_rows_are_refused():
    X, y = tables.classes(100)
    with pytest.raises(InputError, match="another order"):
        NoiseFilter().fit(X, y.sort_values())


DIGEST_OF_DECISIONS = """
import pandas as pd
from noisefilter import NoiseFilter
from noisefilter.simulation import add_noise, flip_at_random
from tests import tables
X, numbers = tables.numbers(1500)
numbers, classes = add_noise(numbers, 0.2, random_state=0), flip_at_random(tables.grades(1500)[1], 0.2, random_state=0)
for options, noisy in [({}, numbers), ({}, classes), ({"order": tables.GRADES}, classes), ({"method": "cdf"}, numbers)]:
    print(pd.util.hash_pandas_object(NoiseFilter(**options).fit(X, noisy.labels).decisions_).sum())
print(pd.util.hash_pandas_object(NoiseFilter(method="denoise").fit(X[:200], classes.labels[:200]).decisions_).sum())
"""


def test_the_number_of_threads_changes_no_decision():
    def digests(threads):
        environment = os.environ | {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
        command = [sys.executable, "-c", DIGEST_OF_DECISIONS]
        return subprocess.check_output(command, env=environment, cwd=Path(tables.__file__).parents[1], text=True)

    assert digests("1") == digests("3")


@pytest.mark.parametrize("table", [tables.classes, tables.numbers])
def test_relabelling_corrects_the_returned_labels_and_keeps_the_given_ones_on_record(table):
    X, y = table(800)
    noisy = (
        flip_at_random(y, 0.2, random_state=0)
        if table is tables.classes
        else add_noise(y, 0.2, "mixture1", random_state=0)
    )
    noise_filter = NoiseFilter(relabel=True)
    X_kept, y_kept = noise_filter.fit_resample(X, noisy.labels)
    decisions = noise_filter.decisions_
    assert len(X_kept) == 800 and decisions["given_label"].equals(noisy.labels)
    assert ((y_kept != noisy.labels) == (decisions["action"] == "relabel")).all()
    assert ((y_kept != y) if table is tables.classes else (y_kept - y).abs() > 1).mean() < noisy.wrong.mean() / 2


@pytest.mark.parametrize("dtype", ["float64", "int64", "Int64"])
def test_a_grade_between_the_given_ones_is_not_rounded_when_relabelling(dtype):
    # Whatever their size, the labels are 1 and 2 in turn, so the neighbours' mean is the grade between them.
    X, y = np.arange(200.0)[:, None], pd.Series([1, 2] * 100, dtype=dtype)
    noise_filter = NoiseFilter(method="regenn", order=[1, 1.5, 2], n_drop=10, relabel=True)
    corrected = noise_filter.fit_resample(X, y)[1]
    relabelled = noise_filter.decisions_["action"] == "relabel"
    assert corrected[relabelled].tolist() == noise_filter.decisions_["suggested_label"][relabelled].tolist()
    assert corrected[relabelled].tolist() == [1.5] * 10


def test_a_corrected_number_is_rounded_like_its_column_in_the_decisions_too():
    X, y = tables.numbers(200)
    noise_filter = NoiseFilter(method="cdf", n_drop=10, relabel=True)
    corrected = noise_filter.fit_resample(X, y.round(1))[1]
    relabelled = noise_filter.decisions_.query("action == 'relabel'")["suggested_label"]
    assert relabelled.tolist() == corrected[relabelled.index].tolist() == relabelled.round(1).tolist()
    assert len(relabelled) == 10


def test_judging_with_too_large_a_count_is_refused_as_selecting_is():
    X, y = tables.numbers(200)
    fitted = NoiseFilter(method="cdf").fit(X, y)
    with pytest.raises(InputError, match="Cannot drop 11 rows: only 10"):
        fitted.judge(X[:10], y[:10], n_drop=11)
    assert (fitted.judge(X[:10], y[:10], n_drop=11, allow_fewer=True)["action"] == "drop").all()

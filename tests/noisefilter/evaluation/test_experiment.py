import numpy as np
import pandas as pd
import pytest

from noisefilter import InputError
from noisefilter.evaluation.experiment import evaluate_models
from noisefilter.evaluation.filtering import decide_all_rows, score_rows
from noisefilter.evaluation.outcome import Outcome
from noisefilter.evaluation.retraining import train_both
from noisefilter.evaluation.split import split_rows
from noisefilter.report.wording import headline
from noisefilter.simulation import add_noise, flip_at_random
from tests import tables


def outcome_of(dataset):
    split = split_rows(dataset)
    noise_filter = score_rows(dataset, split.training).select()
    decisions = decide_all_rows(dataset, split.held_out, noise_filter)
    models = train_both(dataset, split.training, noise_filter)
    return Outcome(dataset, split, noise_filter, decisions, models, evaluate_models(dataset, split, models))


def noisy_numbers(n_rows):
    X, y = tables.numbers(n_rows)
    return X, add_noise(y, 0.25, "mixture2", random_state=0).labels


def test_held_out_labels_shape_neither_the_filter_nor_the_models():
    X, y = noisy_numbers(2500)
    first = outcome_of(tables.dataset(X, y))
    second = outcome_of(tables.dataset(X, y.mask(first.split.held_out, -y)))
    training = first.split.training
    assert first.proposed[training].equals(second.proposed[training])
    np.testing.assert_array_equal(first.models.after.predict(X), second.models.after.predict(X))

    # The reported error is over every held-out row, the flagged ones too.
    errors = (first.models.after.predict(X) - y)[~training] ** 2
    assert first.facts["error_after"] == pytest.approx(errors.mean())
    assert (first.facts["verdict"], first.facts["verdict_rows"], first.facts["cross_fitted"]) == ("helped", 500, False)


def test_a_small_table_is_judged_on_all_its_rows_by_cross_fitting():
    facts = outcome_of(tables.dataset(*noisy_numbers(400))).facts
    assert (facts["verdict"], facts["verdict_rows"], facts["cross_fitted"]) == ("helped", 400, True)


def test_a_filter_that_hurts_is_not_applied_and_its_flags_remain_as_advice():
    outcome = outcome_of(tables.dataset(*tables.numbers(2500), method="cdf"))
    facts, decisions = outcome.facts, outcome.decisions
    assert (facts["verdict"], facts["applied"], facts["rows_dropped"], facts["noise_rate"]) == ("hurt", False, 0, None)
    assert facts["rows_flagged"] == (decisions["action"] == "drop").sum() > 100
    assert set(decisions["applied_action"]) == {"keep"} and outcome.model is outcome.models.before
    assert outcome.cleaned_table()["weight"].tolist() == [1] * 2500
    assert "every row was kept" in headline(facts)


def test_a_clean_table_is_published_as_it_is():
    facts = outcome_of(tables.dataset(*tables.classes(500))).facts
    assert (facts["verdict"], facts["applied"], facts["rows_flagged"]) == ("inconclusive", False, 0)
    assert facts["error_before"] == facts["error_after"]


def test_a_clean_test_table_judges_by_true_errors():
    X_test, y_test = tables.numbers(300, seed=1)
    facts = outcome_of(tables.dataset(*noisy_numbers(600), test=X_test.assign(label=y_test))).facts
    assert (facts["verdict"], facts["verdict_basis"], facts["verdict_rows"]) == ("helped", "clean test table", 300)
    assert facts["error_after"] < 1 < facts["error_before"]


def test_a_test_table_with_other_classes_is_refused():
    X, y = tables.classes(100)
    with pytest.raises(InputError, match="labels that the source lacks: 'cats'"):
        outcome_of(tables.dataset(X, y, test=X.assign(label="cats")))


@pytest.mark.parametrize(("at_random", "basis", "rows"), [(True, "trusted rows", 250), (False, "noisy labels", 500)])
def test_only_a_random_sample_of_trusted_rows_may_judge(at_random, basis, rows):
    X, y = noisy_numbers(2500)
    X["checked"] = X.index % 10 == 0
    y = y.mask(X["checked"], tables.numbers(2500)[1])
    outcome = outcome_of(tables.dataset(X, y, trusted="checked", trusted_at_random=at_random))
    assert (outcome.facts["verdict_basis"], outcome.facts["verdict_rows"]) == (basis, rows)
    assert set(outcome.decisions["action"][X["checked"]]) == {"keep"}


def test_a_fixed_count_covers_both_sides_and_relabelling_reaches_the_cleaned_table():
    X, y = tables.classes(2500)
    noisy = flip_at_random(y, 0.3, random_state=0)
    outcome = outcome_of(tables.dataset(X, noisy.labels, drop=501, relabel=True))
    assert (outcome.facts["rows_relabelled"], outcome.facts["cut_source"]) == (501, "count")
    assert (outcome.cleaned_table()["label"] != y).sum() < noisy.wrong.sum() - 450


def test_a_named_estimator_is_the_one_compared_and_its_lack_of_weights_is_recorded():
    knn = {"estimator": "sklearn.neighbors.KNeighborsRegressor", "estimator_params": {"n_neighbors": 3}}
    outcome = outcome_of(tables.dataset(*noisy_numbers(2500), **knn))
    assert outcome.model.learner.estimator.n_neighbors == 3
    assert any("takes no sample weights" in note for note in outcome.facts["notes"])


def test_a_fixed_count_is_met_when_every_held_out_row_is_trusted():
    X, y = tables.classes(200)
    dataset = tables.dataset(X.assign(ok=X.index < 50), y, trusted="ok", trusted_at_random=True, drop=10)
    assert outcome_of(dataset).facts["rows_flagged"] == 10


def test_with_time_the_newest_labelled_rows_judge_and_conflicts_are_found_across_the_split():
    X, y = tables.classes(100)
    X.loc[79], y[79] = X.loc[0], {"cat": "dog", "dog": "cat"}[y[0]]
    outcome = outcome_of(tables.dataset(X.assign(day=X.index), y.where(y.index < 80), time="day", exclude=["day"]))
    assert (outcome.facts["cross_fitted"], outcome.facts["verdict_rows"]) == (False, 16)
    assert outcome.decisions["conflict_group"].dropna().to_dict() == {0: 0, 79: 0}


def test_with_time_and_no_row_left_to_hold_out_every_row_judges_by_cross_fitting():
    X, y = tables.classes(100)
    dataset = tables.dataset(X.assign(day=X.index), y, time="day")
    split = split_rows(dataset, earlier=pd.Series(False, split_rows(dataset).keys))
    models = train_both(dataset, split.training, score_rows(dataset, split.training).select())
    evaluation = evaluate_models(dataset, split, models)
    assert (split.held_out.sum(), evaluation.cross_fitted, evaluation.rows) == (0, True, 100)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"estimator": "sklearn.tree.DecisionTreeClassifier", "estimator_params": {"max_depth": -1}},
            "could not be fitted.*max_depth",
        ),
        ({"test": tables.classes(100)[0].assign(label=tables.classes(100)[1])}, "is the source itself"),
    ],
)
def test_a_bad_estimator_or_test_table_is_the_inputs_fault(settings, message):
    with pytest.raises(InputError, match=message):
        outcome_of(tables.dataset(*tables.classes(100), **settings))

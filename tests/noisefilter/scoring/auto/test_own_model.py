import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsRegressor
from xgboost import XGBClassifier

from noisefilter import InputError, NoiseFilter
from noisefilter.simulation import add_noise, flip_at_random, move_by_frequency
from tests import tables


def numeric(X):
    return pd.get_dummies(X[["size", "age", "colour"]])


@pytest.mark.parametrize(
    ("table", "corrupt", "options"),
    [
        (
            tables.numbers,
            lambda y: add_noise(y, 0.2, "mixture1", random_state=0),
            {"estimator": RandomForestRegressor(20)},
        ),
        (tables.numbers, lambda y: add_noise(y, 0.2, "mixture1", random_state=0), {"estimator": KNeighborsRegressor()}),
        (tables.classes, lambda y: flip_at_random(y, 0.2, random_state=0), {"estimator": LogisticRegression()}),
        (
            tables.grades,
            lambda y: move_by_frequency(y, 0.2, random_state=0),
            {"estimator": Ridge(), "order": tables.GRADES},
        ),
    ],
)
def test_the_users_model_scores_a_raw_frame(table, corrupt, options):
    X, y = table(1000)
    noisy = corrupt(y)
    fitted = NoiseFilter(**options).fit(X, noisy.labels)
    assert average_precision_score(noisy.wrong, fitted.decisions_["noise_score"]) > 0.75
    assert fitted.noise_rate_ == pytest.approx(0.2, abs=0.05)
    assert (fitted.judge(X[:50], noisy.labels[:50])["action"] == "drop").any()


def test_fit_parameters_reach_each_folds_model_and_the_number_of_fits_is_shown(caplog):
    X, y = tables.classes(300)
    X, codes = numeric(X), (y == "dog").astype(int)
    booster = XGBClassifier(n_estimators=900, early_stopping_rounds=2)
    with caplog.at_level("INFO", "noisefilter"):
        fitted = NoiseFilter(estimator=booster).fit(
            X, codes, eval_set=[(X, codes)], base_margin=np.zeros(300), verbose=False
        )
    assert all(each.estimator.best_iteration < 899 for each in fitted.scorer_.model_.jury.class_panel.learners)
    assert "fitting 5 copies of XGBClassifier" in caplog.text


@pytest.fixture(scope="module")
def classes():
    X, y = tables.classes(1000)
    noisy = flip_at_random(y, 0.2, random_state=0)
    return X, noisy, cross_val_predict(LogisticRegression(), numeric(X), noisy.labels, method="predict_proba")


def test_own_probabilities_are_matched_by_name_and_may_be_rounded_or_cover_absent_classes(classes):
    X, noisy, probabilities = classes
    from_array = NoiseFilter().fit(X, noisy.labels, predictions=probabilities)
    assert average_precision_score(noisy.wrong, from_array.decisions_["noise_score"]) > 0.85
    assert set(from_array.judge(X[:5], noisy.labels[:5])["action"]) == {"unassessed"}

    named = pd.DataFrame({"yak": 0.0, "dog": probabilities[:, 1] + 1e-6, "cat": probabilities[:, 0].round(4)})
    for form in (named, probabilities[:, 1]):
        decisions = NoiseFilter().fit(X, noisy.labels, predictions=form).decisions_
        assert (decisions["action"] == from_array.decisions_["action"]).mean() > 0.99


def test_own_predictions_of_a_number_are_used_as_they_are():
    X, y = tables.numbers(500)
    noisy = add_noise(y, 0.2, "mixture1", random_state=0)
    predictions = y + np.random.default_rng(0).normal(0, 0.3, 500)
    decisions = NoiseFilter().fit(X, noisy.labels, predictions=predictions).decisions_
    np.testing.assert_allclose(decisions["suggested_label"], predictions)
    assert ((decisions["action"] == "drop") == noisy.wrong).mean() > 0.98


def test_reversed_columns_are_called_out_and_cost_no_rows(classes):
    X, noisy, probabilities = classes
    with pytest.warns(UserWarning, match="reversed"):
        assert NoiseFilter().fit(X, noisy.labels, predictions=probabilities[:, ::-1]).kept_share_ == 1


def test_predictions_made_on_the_training_rows_are_called_out(classes):
    X, noisy, _ = classes
    memorised = RandomForestClassifier(random_state=0).fit(numeric(X), noisy.labels).predict_proba(numeric(X))
    with pytest.warns(UserWarning, match="memorised"):
        NoiseFilter().fit(X, noisy.labels, predictions=memorised)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (np.full((1000, 3), 1 / 3), "3 columns for the 2 classes"),
        (np.full((1000, 2), 3.0), "probabilities"),
        ([0.5], "1,000 rows"),
    ],
)
def test_unusable_predictions_are_refused(classes, predictions, message):
    with pytest.raises(InputError, match=message):
        NoiseFilter().fit(classes[0], classes[1].labels, predictions=predictions)

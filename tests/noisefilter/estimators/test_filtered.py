import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier, XGBRegressor

from noisefilter import FilteredClassifier, FilteredRegressor, InputError, NoiseFilter
from noisefilter.simulation import add_noise, flip_at_random
from tests import tables


@pytest.fixture(scope="module")
def noisy_numbers():
    X, y = tables.numbers(800)
    return X, add_noise(y, 0.25, "mixture2", random_state=0).labels


def test_filtering_lowers_the_error_on_clean_rows(noisy_numbers):
    X_test, y_test = tables.numbers(500, seed=1)
    unfiltered = FilteredRegressor(noise_filter=NoiseFilter(method="cdf", n_drop=0)).fit(*noisy_numbers)
    filtered = FilteredRegressor().fit(*noisy_numbers)
    before, after = (((model.predict(X_test) - y_test) ** 2).mean() for model in (unfiltered, filtered))
    assert after < before / 2


@pytest.mark.parametrize(
    "estimator", [None, LogisticRegression(), RandomForestClassifier(30), XGBClassifier(), LinearSVC()]
)
def test_any_classifier_takes_a_raw_frame_and_predicts_the_users_labels(estimator):
    names = ("=b", "a", "z z")
    X, y = tables.classes(500, names=names)
    model = FilteredClassifier(estimator).fit(X, flip_at_random(y, 0.1, random_state=0).labels)
    X_test, y_test = tables.classes(300, seed=1, names=names)
    X_test.loc[0, "colour"] = "never seen"
    assert model.score(X_test.iloc[:, ::-1].assign(extra=1), y_test) > 0.7
    assert hasattr(model, "predict_proba") != isinstance(estimator, LinearSVC)


def test_weights_reach_a_model_inside_a_pipeline(noisy_numbers):
    X, y = noisy_numbers
    own_weights = np.random.default_rng(0).uniform(1, 5, len(y))
    pipeline = make_pipeline(make_column_transformer(("passthrough", ["size", "age"])), Ridge())
    model = FilteredRegressor(pipeline).fit(X, y, sample_weight=own_weights)
    by_hand = Ridge().fit(X[["size", "age"]], y, sample_weight=model.decisions_["weight"])
    np.testing.assert_allclose(model.estimator_[-1].coef_, by_hand.coef_)
    assert model.used_weights_


def test_a_model_that_takes_no_weights_gets_the_kept_rows_and_says_so(noisy_numbers):
    model = FilteredRegressor(KNeighborsRegressor()).fit(*noisy_numbers)
    assert model.estimator_.n_samples_fit_ == (model.decisions_["action"] == "keep").sum() < 800
    assert not model.used_weights_


def test_fit_parameters_pass_through_and_per_row_ones_follow_their_rows(noisy_numbers):
    X, y = noisy_numbers[0][["size", "age"]], noisy_numbers[1]
    booster = XGBRegressor(n_estimators=900, early_stopping_rounds=3)
    model = FilteredRegressor(booster).fit(X, y, eval_set=[(X[:99], y[:99])], base_margin=np.zeros(800), verbose=False)
    assert model.estimator_.best_iteration < 800
    assert (model.decisions_["action"] == "drop").any()


def test_probabilities_of_grades_line_up_with_classes():
    X, y = tables.grades(500)
    model = FilteredClassifier(noise_filter=NoiseFilter(order=tables.GRADES)).fit(X, y)
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
    assert log_loss(y, model.predict_proba(X)) < 0.4


def test_a_regressor_for_grades_predicts_valid_grades():
    X, y = tables.grades(300)
    model = FilteredClassifier(Ridge(), noise_filter=NoiseFilter(order=tables.GRADES)).fit(X, y)
    assert set(model.predict(X)) == set(tables.GRADES) and model.score(X, y) > 0.6


def test_the_wrong_kind_of_estimator_is_refused():
    with pytest.raises(InputError, match="needs a classifier"):
        FilteredClassifier(Ridge()).fit(*tables.classes(50))


def test_a_feature_that_equals_the_label_only_after_filtering_is_still_used():
    X, _ = tables.classes(1000)
    truth = X["colour"] == "red"
    model = FilteredClassifier().fit(
        X.assign(red=truth).drop(columns="colour"), flip_at_random(truth, 0.1, random_state=0).labels
    )
    assert model.score(X.assign(red=truth), truth) == 1


def test_a_bare_estimator_never_sees_an_id_or_a_copy_of_the_label_and_survives_a_new_gap():
    X, y = tables.classes(300)
    X = X[["size", "age"]].assign(row_id=np.arange(300), code=(y == "dog") * 7)
    model = FilteredClassifier(LogisticRegression()).fit(X, y)
    assert list(model.estimator_.feature_names_in_) == ["size", "age"]
    assert model.score(X[["size"]].assign(age=np.nan), y) > 0.75


def test_weights_that_add_up_to_one_train_as_well_as_any():
    X, y = tables.classes(300)
    assert FilteredClassifier().fit(X, y, sample_weight=np.full(300, 1 / 300)).score(X, y) > 0.9

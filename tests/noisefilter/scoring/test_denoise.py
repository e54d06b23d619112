import numpy as np
import pytest
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import average_precision_score
from sklearn.model_selection import PredefinedSplit
from sklearn.naive_bayes import GaussianNB

from noisefilter import InputError, NoiseFilter
from noisefilter.scoring.denoise import DenoiseScorer, detection_scores, log_odds_weights, platt_parameters
from noisefilter.simulation import flip_at_random
from tests import tables


def test_weights_and_scores_by_hand():
    posteriors = np.array([[0.8, 0.2], [0.5, 0.5], [0.8, 0.2]])
    np.testing.assert_allclose(log_odds_weights(posteriors, np.array([0, 0, 1])), [np.log(4), 0, -np.log(4)])
    np.testing.assert_allclose(detection_scores(np.array([1, 0.5, 0.125])), [0, 1, 3])


def test_with_many_classes_the_odds_are_against_the_likeliest_other_one():
    posteriors = np.array([[0.4, 0.2, 0.2, 0.2], [0.1, 0.6, 0.2, 0.1]])
    np.testing.assert_allclose(log_odds_weights(posteriors, np.array([0, 2])), [np.log(2), -np.log(3)])


def test_weights_stay_finite_at_certainty():
    assert np.isfinite(log_odds_weights(np.array([[1.0, 0], [1, 0]]), np.array([0, 1]))).all()


def test_platt_scaling_by_hand():
    # With 8 rows in the class and 3 outside it, Platt's targets are 9/10 and 1/5.
    is_class = np.arange(11) < 8
    slope, offset = platt_parameters(is_class.astype(float), is_class)
    np.testing.assert_allclose(expit([slope + offset, offset]), [0.9, 0.2], atol=1e-6)


@pytest.mark.parametrize("names", [("a", "b"), ("a", "b", "c")])
def test_posteriors_equal_plain_nested_cross_validation(names):
    frame, y = tables.classes(400, names=names)
    X, y = frame[["size", "age"]].to_numpy(), flip_at_random(y, 0.2, random_state=0).labels.to_numpy()
    folds = np.arange(400) % 4
    expected = np.empty(400)
    for fold in range(4):
        outer = folds == fold
        model = CalibratedClassifierCV(GaussianNB(), cv=PredefinedSplit(folds[~outer])).fit(X[~outer], y[~outer])
        expected[outer] = model.predict_proba(X[outer])[np.arange(100), np.searchsorted(model.classes_, y[outer])]

    fitted = NoiseFilter(method=DenoiseScorer(GaussianNB(), n_folds=4)).fit(X, y, groups=folds)
    np.testing.assert_allclose(fitted.decisions_["posterior"], expected, atol=1e-3)


@pytest.fixture(scope="module")
def noisy():
    X, y = tables.classes(800)
    return X, y, flip_at_random(y, 0.15, random_state=0)


def test_negative_weights_are_dropped_and_oss_still_reports_its_optimum(noisy):
    X, _, corruption = noisy
    fitted = NoiseFilter(method="denoise").fit(X, corruption.labels)
    decisions = fitted.decisions_
    assert average_precision_score(corruption.wrong, decisions["noise_score"]) > 0.75
    assert ((decisions["action"] == "drop") == (decisions["posterior"] <= 0.5)).all()
    np.testing.assert_allclose(decisions["weight"], decisions["log_odds"].clip(lower=0))
    assert fitted.cut_source_ == "method"
    assert fitted.kept_share_ < fitted.rho_star_ < 1


def test_negative_weights_can_teach_the_opposite_label(noisy):
    X, y, corruption = noisy
    fitted = NoiseFilter(method=DenoiseScorer(n_folds=4, negative_weights="flip"))
    X_kept, y_kept = fitted.fit_resample(X, corruption.labels)
    decisions = fitted.decisions_
    assert len(X_kept) == len(X)
    assert ((y_kept != corruption.labels) == (decisions["log_odds"] < 0)).all()
    np.testing.assert_allclose(decisions["weight"], decisions["log_odds"].abs())
    assert (y_kept != y).mean() < corruption.wrong.mean()


def test_numbers_are_refused():
    with pytest.raises(InputError, match="DENOISE needs classes"):
        NoiseFilter(method="denoise").fit(*tables.numbers(100))

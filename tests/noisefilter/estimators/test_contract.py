"""What scikit-learn and imbalanced-learn expect of an estimator."""

import pickle
import subprocess
import sys

import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from noisefilter import FilteredClassifier, FilteredRegressor, NoiseFilter
from noisefilter.simulation import add_noise, flip_at_random
from tests import tables


@parametrize_with_checks([NoiseFilter(), FilteredRegressor(), FilteredClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_a_grid_search_reaches_the_filter_and_the_model():
    X, y = tables.numbers(400)
    grid = {"noise_filter__n_drop": [0, 0.3], "estimator__alpha": [1, 1e6]}
    labels = y + 15 * add_noise(y, 0.2, random_state=0).wrong
    search = GridSearchCV(FilteredRegressor(Ridge()), grid, cv=2, scoring="neg_median_absolute_error").fit(X, labels)
    assert search.best_params_ == {"noise_filter__n_drop": 0.3, "estimator__alpha": 1}


def test_the_filter_is_a_step_in_an_imbalanced_learn_pipeline():
    X, y = tables.classes(500)
    columns = make_column_transformer(("passthrough", ["size", "age"]))
    pipeline = make_pipeline(NoiseFilter(), columns, LogisticRegression())
    pipeline.fit(X, flip_at_random(y, 0.2, random_state=0).labels)
    assert 350 < len(pipeline[0].sample_indices_) < 450
    assert (pipeline.predict(X) == y).mean() > 0.8


@pytest.mark.parametrize(
    ("method", "table"),
    [("auto", tables.classes), ("auto", tables.numbers), ("cdf", tables.numbers), ("denoise", tables.classes)],
)
def test_a_pickled_filter_judges_new_rows_as_before(method, table):
    fitted = NoiseFilter(method=method).fit(*table(150))
    new = table(50, seed=1)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fitted)).judge(*new), fitted.judge(*new))


def test_the_estimators_load_without_the_pipelines_libraries():
    code = (
        "import sys; from noisefilter import *; print({'prefect', 'mlflow', 'great_expectations'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

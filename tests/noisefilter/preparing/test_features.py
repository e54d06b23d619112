import json

import numpy as np
import pandas as pd
import pytest

from noisefilter import InputError, NoiseFilter
from noisefilter.preparing.features import MOST_CATEGORIES, FeatureEncoder


def learn(frame):
    """Through JSON, as a stored model has it."""
    encoder = FeatureEncoder.learn(frame, np.linspace(0.1, 0.9, len(frame)), has_classes=False)
    return FeatureEncoder.from_json(json.loads(json.dumps(encoder.to_json())))


def test_numbers_stand_for_themselves_and_categories_for_their_rank_by_frequency():
    frame = pd.DataFrame({"x": [1.5, None, np.inf, 4], "kind": ["b", "a", "b", None]})
    features = learn(frame).encode(frame)
    np.testing.assert_array_equal(features.values, [[1.5, 0], [np.nan, 1], [np.nan, 0], [4, np.nan]])
    assert features.values.dtype == np.float32 and features.is_category.tolist() == [False, True]


def test_a_date_gives_its_day_whatever_its_type():
    dates = pd.Series(pd.to_datetime(["2020-01-02", "2020-02-29", None]))
    forms = dates, dates.dt.date, dates.dt.tz_localize("UTC"), dates.dt.strftime("%d/%m/%Y")
    for trained_on in forms:
        encoder = learn(trained_on.to_frame("on"))
        for given in (*forms[:3], trained_on):
            np.testing.assert_array_equal(encoder.encode(given.to_frame("on")).values, [[1], [59], [np.nan]])


@pytest.mark.parametrize("has_classes", [False, True])
def test_a_date_gives_the_calendar_parts_that_bear_on_the_label(has_classes):
    frame = pd.DataFrame({"on": pd.date_range("2020-01-01", periods=700)})
    is_weekend = (frame["on"].dt.day_of_week >= 5).to_numpy(dtype=float)
    encoder = FeatureEncoder.learn(frame, is_weekend, has_classes)
    assert [column.part for column in encoder.columns] == ["days", "weekday"]
    assert encoder.encode(frame[3:4]).values.tolist() == [[3, 5]]


def test_one_row_is_read_with_the_order_of_day_and_month_that_training_proved():
    encoder = learn(pd.DataFrame({"on": ["13/01/2020", "14/01/2020"]}))
    assert encoder.encode(pd.DataFrame({"on": ["01/02/2020"]})).values[0, 0] == 31


@pytest.mark.parametrize("spell", [np.array, list, tuple, json.dumps, lambda vector: str(np.array(vector))])
def test_a_vector_gives_one_column_per_number(spell):
    frame = pd.DataFrame({"v": [spell([0.5, 1.0]), None, spell([2.0, -3.0])]})
    encoder = learn(frame)
    np.testing.assert_array_equal(encoder.encode(frame).values, [[0.5, 1], [np.nan, np.nan], [2, -3]])
    with pytest.raises(InputError, match="lists of 2 numbers"):
        encoder.encode(pd.DataFrame({"v": [spell([1.0, 2.0, 3.0])]}))


def test_an_embedding_alone_exposes_wrong_labels():
    vectors = np.random.default_rng(0).normal(size=(300, 8))
    labels, wrong = 10 * vectors[:, 5], np.arange(10)
    labels[wrong] += 40
    scores = NoiseFilter(method="cdf").fit(pd.DataFrame({"v": list(vectors)}), labels).decisions_["noise_score"]
    assert set(scores.nlargest(10).index) == set(wrong)


def test_of_thousands_of_categories_the_commonest_keep_a_code():
    frame = pd.DataFrame({"shop": [f"s{n}" for n in [*range(3000)] * 3 + [2999]]})
    codes = learn(frame).encode(frame).values[:, 0]
    assert codes[-1] == 0 and len(np.unique(codes[~np.isnan(codes)])) == MOST_CATEGORIES


def test_another_spelling_finds_its_category_only_when_there_is_no_doubt():
    encoder = learn(pd.DataFrame({"kind": pd.Categorical(["007", "Red", "a", "A ", "08", "008"])}))
    known = encoder.columns[0].categories
    codes = encoder.encode(pd.DataFrame({" KIND": [7, "red ", "a", "A", 8]})).values[:, 0]
    assert [None if np.isnan(code) else known[int(code)] for code in codes] == ["007", "Red", "a", None, None]


def test_numbers_that_a_question_mark_left_as_text_are_numbers():
    frame = pd.DataFrame({"x": ["?", *map(str, range(40))]})
    np.testing.assert_array_equal(learn(frame).encode(frame).values[:, 0], [np.nan, *range(40)])

import string

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from noisefilter import InputError, NoiseFilter
from noisefilter.preparing.labels import LabelCoding


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        ([0, 1, 2] * 10, "classification"),
        (["0", "1", "2"] * 10, "classification"),
        (["1", "2", "3+"] * 10, "classification"),
        ([f"{n}.5" for n in range(30)], "regression"),
        (range(30), "regression"),
        (pd.Categorical(["low", "high"] * 10, ["low", "high"], ordered=True), "ordinal"),
    ],
)
def test_the_task_is_guessed(labels, task):
    assert LabelCoding.learn(pd.Series(labels)).task == task


def test_spellings_of_one_class_take_the_commonest():
    labels = pd.Series(["Cat", "cat", "cat", " CAT", "dog", None])
    coding = LabelCoding.learn(labels)
    assert list(coding.classes) == ["cat", "dog"]
    np.testing.assert_array_equal(coding.encode(labels), [0, 0, 0, 0, 1, np.nan])


@pytest.mark.parametrize("labels", [["AA", "Aa", "aa"], list(string.ascii_letters), pd.Categorical(["a", "A", "b"])])
def test_case_is_kept_where_it_is_the_label(labels):
    assert len(LabelCoding.learn(pd.Series(labels)).classes) == len(labels)


def test_an_order_matches_grades_in_another_case():
    labels = pd.Series(["High", "Low", "low ", "Low"])
    assert LabelCoding.learn(labels, order=["low", "mid", "high"]).encode(labels).tolist() == [2, 0, 0, 0]


@pytest.mark.parametrize("numbers", [np.arange(30) / 4, np.arange(30) % 5])
def test_a_word_among_numbers_is_reported_by_row(numbers):
    labels = pd.Series([*numbers, "tbd"])
    with pytest.raises(InputError, match="'tbd' in rows 30"):
        LabelCoding.learn(labels).encode(labels)


def test_too_many_classes_are_refused():
    with pytest.raises(InputError, match="at most 1,000 classes"):
        LabelCoding.learn(pd.Series([f"c{n}" for n in range(1001)]))


@pytest.mark.parametrize("dtype", [None, object, "str", "string", "category", pd.ArrowDtype(pa.string())])
def test_blank_labels_are_missing(dtype):
    labels = ["", "  "] * 5 + ["cat"] * 25 + ["dog"] * 25
    fitted = NoiseFilter().fit(np.arange(60.0)[:, None], labels if dtype is None else pd.Series(labels, dtype=dtype))
    assert list(fitted.coding_.classes) == ["cat", "dog"]
    assert fitted.decisions_["weight"][:10].eq(0).all() and fitted.sample_indices_.min() >= 10

import json

import numpy as np
import pytest

from noisefilter import InputError
from noisefilter.tasks.validate import validate
from noisefilter.tracking.store import tracked_run
from noisefilter.workspace.layout import Workspace
from tests import tables


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with tracked_run(Workspace.open(tmp_path_factory.mktemp("workspace")), "table", "test", {}) as tracked:
        yield tracked


def stored_result(run):
    return json.loads(next(run.workspace.artifacts.rglob("validation.json")).read_text())


def test_a_sound_table_passes_even_with_some_labels_missing(run):
    X, y = tables.grades(100)
    dataset = tables.dataset(X.assign(key=np.arange(100)), y.mask(y.index < 30), id="key", order=tables.GRADES)
    assert validate.fn(dataset, run).failures == []
    kinds = {entry["expectation_config"]["type"] for entry in stored_result(run)["results"]}
    assert {
        "expect_column_values_to_be_unique",
        "expect_column_values_to_be_in_set",
        "expect_column_values_to_be_of_type",
    } <= kinds


X, y = tables.numbers(100)
X["key"] = [f"k{at}" for at in range(100)]


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (tables.dataset(X.replace({"key": {"k7": "k3"}}), y, id="key"), r"'key' must not repeat.*'k3' in rows 3, 7"),
        (tables.dataset(X.replace({"key": {"k7": None}}), y, id="key"), r"'key' must give every row its id.*rows 7"),
        (tables.dataset(X, y.mask(y.index == 4, np.inf), id="key"), r"'label' must hold finite.*inf.*ID 'k4'"),
        (tables.dataset(X, y.astype("str").mask(y.index == 9, "ten")), r"'label' must hold finite.*'ten' in rows 9"),
        (tables.dataset(X, tables.grades(100)[1], order=tables.GRADES[:3]), r"only the grades.*'great'.* more"),
        (tables.dataset(X, y.where(y.index < 5)), "needs a label in at least 20 rows, and has 5"),
        (tables.dataset(X, "same"), "at least 2 different labels, and has 1"),
        (tables.dataset(X[:6], y[:6]), "at least 20 rows, and has 6"),
        (tables.dataset(X, y, weight="size"), "'size' must hold weights of 0 or more"),
    ],
)
def test_a_failure_stops_the_run_names_the_column_and_rows_and_is_stored(run, dataset, message):
    with pytest.raises(InputError, match=message):
        validate.fn(dataset, run)
    assert stored_result(run)["success"] is False

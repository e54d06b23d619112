import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from noisefilter import InputError
from noisefilter.reading.loading import load_dataset
from noisefilter.settings import Settings
from noisefilter.tasks.validate import validate
from noisefilter.tracking.store import tracked_run
from noisefilter.validation.checking import validate_dataset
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


COUNTS = pd.Series(range(60))
WORDS, DECIMALS = (COUNTS % 3).map("kind {}".format), COUNTS.map(lambda n: Decimal(n) / 4)
NUMBER_TYPES = ["Int64", "UInt8", "Float32", "Float64", "float16", "int64[pyarrow]", "double[pyarrow]"]
TYPED_COLUMNS = [
    *(COUNTS.astype(dtype) for dtype in NUMBER_TYPES),
    *((COUNTS % 2 == 0).astype(dtype) for dtype in ("boolean", "bool[pyarrow]")),
    *(WORDS.astype(dtype) for dtype in ("string", "category", pd.ArrowDtype(pa.string()))),
    pd.to_datetime(COUNTS % 3, unit="D", utc=True).dt.tz_convert("Europe/Paris"),
    DECIMALS,
    DECIMALS.astype(pd.ArrowDtype(pa.decimal128(6, 2))),
]


@pytest.mark.parametrize("n_gaps", [0, 3])
@pytest.mark.parametrize("column", TYPED_COLUMNS, ids=lambda column: str(column.dtype))
def test_ordinary_types_pass_as_a_feature_and_as_the_label(tmp_path, column, n_gaps):
    column = column.mask(column.index < n_gaps)
    pd.DataFrame({"a": column, "y": column}).to_parquet(path := tmp_path / "table.parquet")
    assert validate_dataset(load_dataset(Settings(source=str(path), target="y"))).failures == []

"""Public tables, byte for byte as their publishers give them."""

import numpy as np
import pandas as pd
import pytest

from noisefilter.preparing.features import FeatureEncoder
from tests.commands import run_json


@pytest.mark.parametrize(
    ("name", "target", "settings", "shape", "not_numbers", "set_aside"),
    [
        ("AirQualityUCI.csv", "CO(GT)", {"missing": ["-200"]}, (9357, 15), 2, []),
        ("Real estate valuation data set.xlsx", "last", {}, (414, 8), 0, ["No"]),
        ("Residential-Building-Data-Set.xlsx", "V-9", {}, (372, 109), 0, []),
        ("SeoulBikeData.csv", "Rented Bike Count", {}, (8760, 14), 4, []),
        ("SkillCraft1_Dataset.csv", "LeagueIndex", {"task": "ordinal"}, (3395, 20), 0, ["GameID"]),
        ("communities.data", "last", {}, (1994, 128), 1, ["column_4"]),
        ("eucalyptus.arff", "Utility", {"task": "ordinal"}, (736, 20), 6, []),
        ("titanic.csv", "Survived", {}, (891, 12), 5, ["PassengerId", "Name", "Ticket", "Cabin"]),
        ("winequality-red.csv", "quality", {"task": "ordinal"}, (1599, 12), 0, []),
        ("yeast.data", "last", {}, (1484, 10), 2, ["column_1"]),
    ],
)
def test_it_has_its_published_shape_and_its_numbers(
    load, shared_data, name, target, settings, shape, not_numbers, set_aside
):
    dataset = load(shared_data / "raw" / name, target, **settings)
    assert dataset.table.shape == shape
    assert dataset.table.select_dtypes("number").shape[1] == shape[1] - not_numbers
    labelled = ~np.isnan(dataset.encoded_labels)
    has_classes = dataset.coding.task != "regression"
    encoder = FeatureEncoder.learn(dataset.features[labelled], dataset.encoded_labels[labelled], has_classes)
    assert list(encoder.set_aside) == set_aside


@pytest.mark.slow
def test_a_run_takes_the_grades_of_eucalyptus_from_the_file_and_corrects_within_them(shared_data, tmp_path):
    options = ("--target", "utility", "--task", "ordinal", "--method", "cdf", "--relabel")
    result = run_json("run", shared_data / "raw" / "eucalyptus.arff", *options, cwd=tmp_path)
    assert (result["rows"], result["columns"], result["task"]) == (736, 20, "ordinal")
    assert set(pd.read_parquet(f"{result['output_dir']}/cleaned.parquet")["Utility"]) == {
        "none",
        "low",
        "average",
        "good",
        "best",
    }


def test_air_quality_is_hourly_and_has_its_decimals(load, shared_data):
    table = load(shared_data / "raw" / "AirQualityUCI.csv", "CO(GT)", missing=["-200"]).table
    assert table["Date"].diff().dt.days.dropna().isin([0, 1]).all()
    assert table["CO(GT)"].iloc[0] == 2.6 and table.select_dtypes("number").min().min() > -200

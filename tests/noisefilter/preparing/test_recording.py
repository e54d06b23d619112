"""Corrected labels are written like the labels around them."""

import numpy as np
import pandas as pd
import pytest

from noisefilter.evaluation.experiment import evaluate_models
from noisefilter.evaluation.filtering import decide_all_rows, score_rows
from noisefilter.evaluation.outcome import Outcome
from noisefilter.evaluation.retraining import train_both
from noisefilter.evaluation.split import split_rows
from noisefilter.preparing.recognition import recognise
from noisefilter.preparing.recording import recorded_like, spelled_like
from noisefilter.reading.loading import load_dataset
from noisefilter.selection.decisions import with_corrections
from noisefilter.settings import Settings


@pytest.mark.parametrize(
    ("labels", "dtype", "suggested", "corrected"),
    [
        ([1, 2, 3], "int64", 35.6857, 36),
        ([1, 2, None], "Int64", 35.3857, 35),
        ([1, 2, 3], "int64[pyarrow]", 35.3857, 35),
        ([1, 2, 3], "uint8", -2.2, 0),
        ([1, 2, None], "float64", 35.3857, 35),
        ([1.1, 2.25, 3], "float64", 35.3857, 35.39),
        ([1.1, 2.2, 3], "float32", 35.3857, 35.4),
        ([1.1, 2.2, None], "Float32", 35.3857, 35.4),
        ([1e-20, 2e-20, 3e-20], "float64", 2.5e-20, 2.5e-20),
    ],
)
def test_a_correction_keeps_the_precision_and_type_of_its_column(labels, dtype, suggested, corrected):
    column = pd.Series(labels, dtype=dtype)
    rounded = pd.Series(recorded_like(np.full(3, suggested), column))
    found = with_corrections(column, np.array([True, False, False]), rounded)
    pd.testing.assert_series_equal(found, pd.Series([corrected, *labels[1:]], dtype=dtype), check_exact=True)


@pytest.mark.parametrize(
    ("written", "number", "spelling"),
    [
        (["300,7 kg", "12 kg"], 336.7, "336,7 kg"),
        (["$1,200.00", "$3.50"], -2500.5, "-$2,500.50"),
        (["-1.200,5 €", "3,5 €"], 2500.0, "2.500,0 €"),
        (["10%", "12.5%"], 10.0, "10%"),
    ],
)
def test_a_number_is_spelled_with_the_unit_and_marks_of_its_column(written, number, spelling):
    reading = recognise(pd.Series(written), has_types=False)
    assert spelled_like(pd.Series([number]), pd.Series(written), reading.values, reading.form).tolist() == [spelling]


@pytest.mark.parametrize(("template", "pattern"), [("{:.0f}", r"\d+"), ("{:.1f} kg", r"\d+,\d kg")])
def test_the_cleaned_table_has_one_form_of_label(tmp_path, template, pattern):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 200)
    y = 300 + 10 * x + rng.normal(size=200) + 200 * (np.arange(200) % 8 == 0)
    written = pd.Series([template.format(label).replace(".", ",") for label in y])
    pd.DataFrame({"x": x, "y": written}).to_csv(path := tmp_path / "table.csv", index=False)
    dataset = load_dataset(Settings(source=str(path), target="y", relabel=True, drop=25))
    split = split_rows(dataset)
    noise_filter = score_rows(dataset, split.training).select()
    decisions = decide_all_rows(dataset, split.held_out, noise_filter)
    models = train_both(dataset, split.training, noise_filter)
    outcome = Outcome(dataset, split, noise_filter, decisions, models, evaluate_models(dataset, split, models))
    labels = outcome.cleaned_table()["y"].astype("str")
    assert labels.str.fullmatch(pattern).all() and (labels != written[labels.index]).sum() >= 20

"""A table that is left in its partitions reads and scores like the same table in memory. No cluster is needed."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from noisefilter.errors import InputError
from noisefilter.evaluation.filtering import decide_all_rows, score_rows
from noisefilter.evaluation.judges import Judges
from noisefilter.evaluation.split import split_rows
from noisefilter.preparing.partitions import Partitioned, in_memory
from noisefilter.reading.loading import load_dataset
from noisefilter.reading.writing import write_table
from noisefilter.settings import Settings
from noisefilter.simulation import flip_at_random
from noisefilter.validation.profile import describe_columns
from tests.datasets import pets, weights

SCHEDULER = "tcp://127.0.0.1:1"  # only named, never connected to


@pytest.fixture(autouse=True)
def small_partitions(monkeypatch):
    monkeypatch.setattr("noisefilter.reading.partitioned.CELLS_PER_PARTITION", 1000)


def both(source, **settings):
    settings = {"source": source, "target": "label"} | settings
    return load_dataset(Settings(**settings)), load_dataset(Settings(**settings, scheduler=SCHEDULER))


def in_row_groups(table, tmp_path):
    table.to_parquet(tmp_path / "table.parquet", row_group_size=100)
    return tmp_path / "table.parquet"


@pytest.mark.parametrize("seed", range(3))
def test_any_choice_of_rows_and_columns_is_that_of_the_whole_table(tmp_path, seed):
    rng = np.random.default_rng(seed)
    table = weights(900).assign(price=lambda t: t["size"].map("${:,.2f}".format), day="2024-01-31", code=-200)
    whole, parted = both(in_row_groups(table, tmp_path), id="tag", missing=["-200"], by=["colour"])
    assert isinstance(parted.table, Partitioned) and len(parted.table.partitions) > 3
    rows, columns = rng.choice(900, 50), list(rng.permutation(whole.table.columns)[:5])
    pd.testing.assert_frame_equal(parted.table[columns].iloc[rows], whole.table[columns].iloc[rows])
    pd.testing.assert_frame_equal(in_memory(parted.as_saved), whole.as_saved)
    assert (parted.digest, parted.schema) == (whole.digest, whole.schema)


def test_files_may_differ_in_types_add_columns_and_lie_in_partition_folders(tmp_path):
    table = weights(600)
    changes = [{"visits": 3}, {"visits": 0.5, "colour": None}, {"later": "yes", "colour": 7}]
    for year, change in enumerate(changes):
        (folder := tmp_path / f"year={2020 + year}").mkdir()
        table[200 * year :][:200].assign(**change).to_parquet(folder / "part.parquet", index=False)
    whole, parted = both(tmp_path, time="year")
    pd.testing.assert_frame_equal(in_memory(parted.table), whole.table)
    pd.testing.assert_series_equal(parted.table.count(), whole.table.count())


def test_a_stray_word_that_the_sample_misses_is_a_gap_and_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr("noisefilter.preparing.partitions.MOST_SAMPLE_ROWS", 60)
    table = weights(900).assign(size=lambda t: t["size"].astype("str").mask(t.index == 777, "broken"))
    whole, parted = both(in_row_groups(table, tmp_path))
    pd.testing.assert_series_equal(parted.table["size"], whole.table["size"])
    assert "'broken' in rows 777" in parted.notes[-1]


def test_types_that_depend_on_the_cells_are_the_same_in_every_partition(tmp_path):
    table, late = pets(900).rename_axis("number"), np.arange(900) > 600
    table["label"] = (table["label"] == "cat").astype(object).mask(table.index == 700)
    table["cost"] = [Decimal(10**7 if is_late else 1) / 100 for is_late in late]
    table["point"] = [[size, 1.0] if is_late else None for size, is_late in zip(table["size"], late, strict=True)]
    table["account"] = pd.array([None, *range(2**60, 2**60 + 899)], dtype="Int64")
    table["day"], table["due"] = "08/01/2020", "13/01/2020"
    whole, parted = both(in_row_groups(table, tmp_path), id="number", by=["day"])
    pd.testing.assert_frame_equal(in_memory(parted.table).fillna({"point": 0}), whole.table.fillna({"point": 0}))
    assert describe_columns(parted) == describe_columns(whole)
    for dataset, name in ((whole, "whole.parquet"), (parted, "parted.parquet")):
        write_table(dataset.as_saved, tmp_path / name)
    pd.testing.assert_frame_equal(*(pd.read_parquet(tmp_path / name) for name in ("parted.parquet", "whole.parquet")))


def test_a_write_that_fails_says_why_and_leaves_nothing(tmp_path):
    parted = both(source := in_row_groups(pets(), tmp_path))[1]
    source.unlink()
    with pytest.raises(InputError, match="cannot see"):
        write_table(parted.as_saved, tmp_path / "cleaned.parquet")
    assert not list(tmp_path.iterdir())


def test_the_source_cannot_be_its_own_test_table(tmp_path):
    parted = both(source := in_row_groups(pets(), tmp_path), test=source)[1]
    with pytest.raises(InputError, match="the source itself"):
        Judges.best(parted, split := split_rows(parted), split.held_out)


def decisions(dataset):
    held_out = np.arange(len(dataset.table)) % 5 == 0
    found = score_rows(dataset, ~held_out).select()
    return found, decide_all_rows(dataset, held_out, found)


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (pets(900, 0.2), {"method_params": {"most_training_rows": 300}}),
        (weights(900), {"method": "cdf", "method_params": {"ranges": [20]}}),
        (pets(900, 0.2), {"method": "denoise", "method_params": {"most_training_rows": 300, "n_folds": 3}}),
    ],
)
def test_the_decisions_are_those_on_the_whole_table(tmp_path, table, settings):
    (whole, expected), (parted, found) = map(decisions, both(in_row_groups(table, tmp_path), id="tag", **settings))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-4)
    assert parted.rho_star_ == whole.rho_star_ and (found["action"] == "drop").any()


def test_a_published_method_learns_from_a_sample_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("noisefilter.scoring.sampling.MOST_ROWS_FETCHED", 400)
    table = pets(1500)
    noisy = flip_at_random(table["label"], 0.1, random_state=1)
    source = in_row_groups(table.assign(label=noisy.labels), tmp_path)
    found, decided = decisions(both(source, method="enn")[1])
    assert "learned from a sample of 400 rows" in found.notes_[0]
    assert (decided["action"][np.asarray(noisy.wrong)] == "drop").mean() > 0.8
    with pytest.raises(InputError, match="MM19 cannot score new rows"):
        decisions(both(source, method="mm19")[1])


def test_what_a_cluster_cannot_do_is_refused_with_the_reason(tmp_path):
    pets().to_csv(tmp_path / "pets.csv")
    with pytest.raises(InputError, match="With a scheduler the table must be Parquet"):
        both(tmp_path / "pets.csv")
    for settings, reason in (
        ({"estimator": "sklearn.svm.SVC"}, "only the default XGBoost"),
        ({"formats": ["csv"]}, "writes only Parquet"),
        ({"scheduler": "somewhere"}, "looks like tcp://host:8786"),
    ):
        with pytest.raises(InputError, match=reason):
            Settings.checked(**{"source": "a", "target": "b", "scheduler": SCHEDULER} | settings)

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from noisefilter import InputError
from noisefilter.reading.loading import load_dataset
from noisefilter.settings import Settings
from noisefilter.sources import database
from tests.datasets import pets

TABLE = pets(90)


def load(source, **settings):
    return load_dataset(Settings(source=str(source), target="label", id="tag", **settings))


@pytest.fixture
def whole(tmp_path_factory):
    TABLE.to_csv(path := tmp_path_factory.mktemp("whole") / "pets.csv", index=False)
    return load(path)


@pytest.mark.parametrize("pattern", ["", "*", "day?.*", "**/day*"])
def test_a_folder_of_deliveries_reads_as_the_whole_table(tmp_path, whole, pattern):
    TABLE[:30].to_csv(tmp_path / "day1.csv", index=False)
    TABLE[30:60].iloc[:, ::-1].rename(columns=str.upper).to_csv(tmp_path / "day2.csv", index=False, sep=";")
    TABLE[:0].to_csv(tmp_path / "day3.csv", index=False)
    TABLE[60:].to_parquet(tmp_path / "day4.parquet")
    for clutter in (".DS_Store", "_SUCCESS", "~$day1.xlsx", "day5.csv.part"):
        (tmp_path / clutter).write_text("x")
    assert load(tmp_path / pattern).digest == whole.digest


def test_partition_folders_give_their_column_back(tmp_path):
    TABLE.to_parquet(tmp_path / "pets", partition_cols=["label"])
    (tmp_path / "pets/archive").mkdir()
    TABLE.to_parquet(tmp_path / "pets/archive/old.parquet")
    assert load(tmp_path / "pets").labels.sort_index().tolist() == TABLE["label"].tolist()


def test_a_later_file_may_add_a_column_but_not_lose_one(tmp_path):
    TABLE[:40].drop(columns="age").to_csv(tmp_path / "a.csv", index=False)
    TABLE[40:].to_csv(tmp_path / "b.csv", index=False)
    assert load(tmp_path).table["age"].count() == 50
    TABLE[:5].drop(columns="size").to_csv(tmp_path / "c.csv", index=False)
    with pytest.raises(InputError, match=r"c.csv lacks 'size', which b.csv has"):
        load(tmp_path)


def test_a_name_that_looks_like_a_pattern_is_still_a_file(tmp_path, whole):
    TABLE.to_csv(tmp_path / "pets [final].csv", index=False)
    assert load(tmp_path / "pets [final].csv").digest == whole.digest


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{}", "holds no table"),
        ("{}/*.csv", "No file matches"),
        ("{}/a.csv", "There is no file"),
        ("ftp://127.0.0.1/a.csv", "A source is a file"),
    ],
)
def test_a_source_with_nothing_in_it_is_named(tmp_path, source, message):
    with pytest.raises(InputError, match=message):
        load(source.format(tmp_path))


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        TABLE.to_sql("pets", connection, index=False)
    return f"sqlite:///{tmp_path}/shop.db"


def test_a_query_gives_the_same_table_in_any_order_and_any_batches(sqlite, whole, monkeypatch):
    monkeypatch.setattr(database, "ROWS_AT_A_TIME", 7)
    query = "select * from pets where colour not like '%:none%' order by random();"
    assert load(sqlite, query=query).digest == whole.digest


def test_a_column_of_mixed_types_is_read_as_a_file_would_be(sqlite, monkeypatch):
    monkeypatch.setattr(database, "ROWS_AT_A_TIME", 7)
    query = "select tag, label, case when tag = '00050' then 'n/a' else size end as size from pets"
    sizes = load(sqlite, query=query).table["size"]
    pd.testing.assert_series_equal(sizes, TABLE["size"].mask(TABLE.index == 50), check_index=False)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select * from dogs", "no such table"),
        ("selct 1", "syntax"),
        ("select * from pets where 0", "no rows"),
        ("drop table pets", "readonly"),
    ],
)
def test_a_bad_query_is_the_inputs_fault_and_changes_nothing(sqlite, query, message):
    with pytest.raises(InputError, match=message):
        load(sqlite, query=query)
    assert len(load(sqlite, query="select * from pets").table) == 90


def test_a_missing_database_is_not_created(tmp_path):
    with pytest.raises(InputError, match="no database file"):
        load(f"sqlite:///{tmp_path}/typo.db", query="select 1")
    assert not list(tmp_path.iterdir())

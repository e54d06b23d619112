"""A run on an awkward file, and then new rows for its model."""

import io
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from noisefilter.cli.main import main
from noisefilter.reading.loading import load_dataset
from noisefilter.reading.tables import read_table
from noisefilter.settings import Settings
from noisefilter.telemetry import switch_off_telemetry
from noisefilter.training.model import TableModel
from noisefilter.training.storage import save_model
from tests.commands import noisefilter, run_json

OPTIONS = {"id": "id", "missing": ["-200"]}


def awkward_table(n_rows=200):
    """Every cell as text. Each feature moves the label, so misreading any of them changes the prediction."""
    rng = np.random.default_rng(0)
    sold = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, n_rows), unit="D")
    sold = sold.insert(0, pd.Timestamp("2024-12-01"))[:n_rows]
    branch, size = rng.choice(["007", "7", "NA"], n_rows), rng.integers(1000, 9999, n_rows) / 1000
    gap, vectors = np.arange(n_rows) % 9 == 1, rng.normal(size=(n_rows, 3)).round(2)
    size[0], branch[0] = 1.234, "007"
    label = sold.month + 5 * (branch == "007") + np.where(gap, 20, size) + vectors[:, 0]
    columns = {
        "id": [f"{n:04}" for n in range(n_rows)],
        "sold": sold.strftime("%d/%m/%Y"),
        "branch": branch,
        "size": np.where(gap, "-200", [str(number).replace(".", ",") for number in size]),
        "vector": [json.dumps(vector) for vector in vectors.tolist()],
        "price": [f"{number:.2f} €".replace(".", ",") for number in label],
    }
    return pd.DataFrame(columns)


def train(folder, table, target="price", header=True, **options):
    table.to_csv(folder / "train.csv", sep=";", index=False, header=header)
    dataset = load_dataset(Settings(source=str(folder / "train.csv"), target=target, **options))
    model = TableModel.fit(dataset.features, dataset.encoded_labels, dataset.weights, dataset.coding)
    settings = dataset.settings
    reading = settings.reading_options.model_dump()
    save_model(
        model, folder / "m", target=settings.target, id_column=settings.id, schema=dataset.schema, reading=reading
    )
    return SimpleNamespace(folder=folder / "m", table=table, expected=model.predict(dataset.features), dataset=dataset)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(tmp_path_factory.mktemp("trained"), awkward_table(), **OPTIONS)


@pytest.fixture
def predict(save, capsys):
    def predict(model, content, *options, status=0):
        path = save(content) if isinstance(content, str) else content
        assert main(["predict", str(model.folder), str(path), *options]) == status
        printed = capsys.readouterr()
        return pd.read_csv(io.StringIO(printed.out), dtype={"row_id": str}) if status == 0 else None, printed.err

    return predict


@pytest.mark.parametrize("row", range(3))
def test_one_row_is_read_as_it_was_in_training(trained, predict, row):
    predicted, _ = predict(trained, trained.table[row : row + 1].to_csv(sep=";", index=False))
    assert predicted.to_numpy().tolist() == [[f"{row:04}", pytest.approx(trained.expected[row])]]


def test_columns_may_be_reordered_recased_and_joined_by_others(trained, predict):
    table = trained.table.iloc[:, ::-1].rename(columns=str.upper).assign(due="01/02/2024", PRICE="to come")
    predicted, _ = predict(trained, "New rows\n" + table.to_csv(sep="\t", index=False))
    np.testing.assert_allclose(predicted["prediction"], trained.expected)


def test_a_file_saved_another_way_is_read_by_its_own_evidence(trained, predict, tmp_path):
    table = trained.dataset.table
    table.to_parquet(tmp_path / "new.parquet", index=False)
    american = table.assign(sold=table["sold"].dt.strftime("%m/%d/%Y")).to_csv(index=False)
    for content in (tmp_path / "new.parquet", american):
        np.testing.assert_allclose(predict(trained, content)[0]["prediction"], trained.expected)


def test_an_unseen_category_is_a_gap_and_is_mentioned(trained, predict):
    unseen, said = predict(trained, trained.table[:5].assign(branch="008").to_csv(index=False))
    blank, _ = predict(trained, trained.table[:5].assign(branch="").to_csv(index=False))
    pd.testing.assert_frame_equal(unseen, blank)
    assert "'branch'" in said and "'008'" in said


def test_a_word_for_a_number_and_an_absent_column_are_named(trained, predict):
    content = trained.table[:1].assign(size="large").to_csv(index=False)
    assert "'large' in rows 0" in predict(trained, content, status=2)[1]
    assert len(predict(trained, content, "--missing", "large")[0]) == 1
    assert "'size'" in predict(trained, trained.table.drop(columns="size").to_csv(index=False), status=2)[1]


def test_without_a_header_new_rows_may_leave_the_label_out(predict, tmp_path):
    table = awkward_table()[["price", "sold", "branch", "size"]]
    model = train(tmp_path, table, "first", header=False)
    for columns in (table, table.iloc[:, 1:]):
        predicted, _ = predict(model, columns[:1].to_csv(sep=";", index=False, header=False))
        assert predicted["prediction"].tolist() == pytest.approx(model.expected[:1])
    gap_at_end = table[:1].assign(size="")
    with_label, without = (
        rows.to_csv(sep=";", index=False, header=False) for rows in (gap_at_end, gap_at_end.iloc[:, 1:])
    )
    pd.testing.assert_frame_equal(predict(model, with_label)[0], predict(model, without)[0])


@pytest.mark.parametrize("command", ["scan", pytest.param("run", marks=pytest.mark.slow)])
def test_one_class_is_refused(save, tmp_path, command):
    path = save(["x,y", *(f"{n},{'cat' if n else 'Cat'}" for n in range(30))])
    assert "at least 2 different labels" in noisefilter(command, path, "--target", "y", cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.glob(".noisefilter/runs/*"))


@pytest.mark.slow
def test_a_run_keeps_the_users_values_in_every_format_and_serves_raw_rows(tmp_path):
    table = awkward_table()
    table.to_csv(tmp_path / "sales.csv", sep=";", index=False, encoding="cp1252")
    options = ("--target", "Price", "--id", "id", "--missing", "-200", "--method", "cdf", "--formats", "csv,xlsx")
    output = Path(run_json("run", "sales.csv", *options, cwd=tmp_path)["output_dir"])

    cleaned = pd.read_parquet(output / "cleaned.parquet")
    saved = table.assign(size=table["size"].str.replace(",", ".").astype(float))
    pd.testing.assert_frame_equal(cleaned.iloc[:, :6], saved[saved["id"].isin(cleaned["id"])].reset_index(drop=True))
    for suffix in ("csv", "xlsx"):
        pd.testing.assert_frame_equal(read_table(output / f"cleaned.{suffix}").as_saved, cleaned, check_dtype=False)
        assert read_table(output / f"decisions.{suffix}").values["row_id"].tolist() == table["id"].tolist()

    switch_off_telemetry()
    from mlflow.pyfunc import load_model

    assert main(["predict", str(output), str(tmp_path / "sales.csv"), "--out", str(tmp_path / "out.parquet")]) == 0
    expected = pd.read_parquet(tmp_path / "out.parquet")["prediction"]
    served = load_model(str(output / "model"))
    for row in range(3):
        assert served.predict(table[row : row + 1]) == pytest.approx(expected[row])

import json
import subprocess
import sys

import pandas as pd
import pytest

from noisefilter import NoiseFilter
from noisefilter.cli.main import main
from noisefilter.simulation import add_noise
from tests import tables
from tests.commands import noisefilter


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = tables.numbers(400)
    table = X.assign(label=add_noise(y, 0.2, "mixture1", random_state=0).labels)
    table.to_parquet("table.parquet")
    return table


def test_scan_gives_the_librarys_decisions_and_makes_no_workspace(table, tmp_path, capsys):
    assert main(["scan", "table.parquet", "--target", "label", "--out", "decisions.parquet", "--json"]) == 0
    library = NoiseFilter().fit(table.drop(columns="label"), table["label"])
    pd.testing.assert_frame_equal(pd.read_parquet("decisions.parquet").drop(columns="row_id"), library.decisions_)
    printed = json.loads(capsys.readouterr().out)
    assert (printed["task"], printed["rows"], printed["rho_star"]) == ("regression", 400, library.rho_star_)
    assert not (tmp_path / ".noisefilter").exists()


def test_text_from_the_table_cannot_steer_the_terminal(table, capsys):
    table.assign(key=[f"\x1b[2J{at}" for at in range(400)]).to_parquet("table.parquet")
    assert main(["scan", "table.parquet", "--target", "label", "--id", "key"]) == 0
    printed = capsys.readouterr().out
    assert "\\x1b[2J" in printed and "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("scan nothing.csv --target label", "no file 'nothing.csv'"),
        ("scan table.parquet --target Lable", "Did you mean 'label'?"),
        ("scan table.parquet --target label --exclude color", "Did you mean 'colour'?"),
        ("scan table.parquet --target label --id colour", "must give each row its own ID"),
        ("scan table.parquet --target label --id label", "is the target"),
        ("scan table.parquet --target label --method denoise", "DENOISE needs classes"),
        ("scan table.parquet --target colour --task ordinal", "--order"),
        ("scan table.parquet --target label --drop 1.5", "share below 1"),
        ("scan table.parquet --target label --out table.parquet", "never changed"),
        ("run table.parquet --target label --holdout 0.9", "holdout"),
        ("predict nothing table.parquet", "no workspace"),
        ("ui", "no workspace"),
    ],
)
def test_bad_input_exits_2_with_its_cause(table, capsys, arguments, message):
    assert main(arguments.split()) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (["--target", "Lable"], "Did you mean 'label'?"),
        (["--target", "label", "--estimator", "os.getcwd"], "not a scikit-learn"),
    ],
)
def test_run_reports_a_mistyped_name_without_a_traceback(table, tmp_path, option, message):
    assert message in noisefilter("run", "table.parquet", *option, cwd=tmp_path, status=2).stderr


def test_help_imports_nothing_heavy():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "noisefilter", "--help"], capture_output=True, text=True
    )
    assert "scan" in imports.stdout
    assert not any(name in imports.stderr for name in ("numpy", "pandas", "pydantic", "prefect"))

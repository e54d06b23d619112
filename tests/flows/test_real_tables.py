"""Whole real tables through `run`, then the MLflow UI and `mlflow models serve`."""

import io
import json
import os
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

from noisefilter.workspace.launcher import free_port
from tests.commands import NOISEFILTER, fetch, noisefilter, run_json, server, survivors

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("real")


@pytest.mark.parametrize(
    ("table", "options", "task", "highest_error"),
    [
        ("regression/diamonds.parquet", "--target target", "regression", 600**2),
        ("ordinal/eucalyptus.parquet", "--target target --task ordinal", "ordinal", 0.5),
        ("binary/adult.parquet", "--target target", "classification", 0.14),
        ("multiclass/dry_bean.parquet", "--target target", "classification", 0.09),
        ("raw/titanic.csv", "--target Survived --id PassengerId", "classification", 0.22),
    ],
)
def test_a_real_table_runs_and_its_model_is_served(shared_data, folder, table, options, task, highest_error):
    source = shared_data / table
    result = run_json("run", source, *options.split(), cwd=folder)
    rows = pd.read_csv(source) if source.suffix == ".csv" else pd.read_parquet(source)
    assert (result["status"], result["task"], result["rows"]) == ("completed", task, len(rows))
    assert result["error_after" if result["applied"] else "error_before"] < highest_error

    expected = pd.read_csv(io.StringIO(noisefilter("predict", result["run_id"], source, cwd=folder).stdout))
    port = free_port()
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder}/.noisefilter/mlflow.db",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = ["mlflow", "models", "serve", "-m", result["model_uri"], "--port", port, "--env-manager", "local"]
    with server(command, f"http://127.0.0.1:{port}/ping", env=environment, cwd=folder):
        sample = rows.drop(columns=result["target"]).head(200).to_json(orient="split", index=False)
        served = json.loads(fetch(f"http://127.0.0.1:{port}/invocations", f'{{"dataframe_split": {sample}}}'))
    assert served["predictions"] == pytest.approx(expected["prediction"].head(200).tolist())


def test_the_demo_finds_its_planted_errors_and_shows_in_the_ui(folder):
    result = run_json("demo", cwd=folder)
    # The demo's noise is a hard draw. With other seeds, the filter finds 77% to 98%.
    assert result["errors_found"] > 0.6 * result["errors_planted"] > 2 * result["false_alarms"]

    port = free_port()
    address = f"http://127.0.0.1:{port}"
    with server([*NOISEFILTER, "ui", "--port", port], f"{address}/health", cwd=folder) as ui:
        run = json.loads(fetch(f"{address}/ajax-api/2.0/mlflow/runs/get?run_id={result['run_id']}"))["run"]
        assert {metric["key"]: metric["value"] for metric in run["data"]["metrics"]}["rho_star"] == result["rho_star"]
        assert "Suspects" in fetch(f"{address}/get-artifact?path=report.html&run_uuid={result['run_id']}")
        children = ui.children(recursive=True)
        ui.send_signal(signal.SIGINT)
        assert ui.wait(timeout=30) == 0 and not survivors(children)

"""The command as a process: signals, neighbours, and other people's servers."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from mlflow import MlflowClient

from noisefilter.workspace.launcher import free_port
from tests import tables
from tests.commands import NOISEFILTER, fetch, noisefilter, run_json, server, survivors

pytestmark = pytest.mark.slow
RUN = ["run", "table.parquet", "--target", "label"]


def write_table(folder, table):
    X, y = table
    X.assign(label=y).to_parquet(folder / "table.parquet")


@pytest.mark.parametrize(
    ("moment", "stop", "status", "recorded"),
    [
        ("Starting", signal.SIGINT, 130, None),
        ("Scoring", signal.SIGINT, 130, "KILLED"),
        ("Scoring", signal.SIGTERM, 130, "KILLED"),
        ("Scoring", signal.SIGKILL, -9, None),
    ],
)
def test_a_stopped_run_leaves_no_process_behind(tmp_path, moment, stop, status, recorded):
    write_table(tmp_path, tables.grades(200_000))  # DENOISE needs minutes for this
    command = [*NOISEFILTER, *RUN, "--method", "denoise"]
    process = psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True)
    next(line for line in process.stderr if line.startswith(moment))
    psutil.wait_procs([process], timeout=1.5)
    children = process.children(recursive=True)
    os.killpg(process.pid, stop)

    assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == status
    assert children and not survivors(children)
    if recorded:
        (run,) = MlflowClient(f"sqlite:///{tmp_path}/.noisefilter/mlflow.db").search_runs(["1"])
        assert run.info.status == recorded


def test_runs_started_together_in_a_new_workspace_all_succeed(tmp_path):
    write_table(tmp_path, tables.numbers(200))
    runs = [subprocess.Popen([*NOISEFILTER, *RUN, "--json"], cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(3)]
    models = {json.loads(run.communicate()[0])["model_uri"] for run in runs}
    assert models == {f"models:/table-label/{number}" for number in (1, 2, 3)}


def test_configured_servers_win_over_the_embedded_stores(tmp_path):
    write_table(tmp_path, tables.classes(200))
    mlflow_port, prefect_port = free_port(), free_port()
    mlflow_url, prefect_url = f"http://127.0.0.1:{mlflow_port}", f"http://127.0.0.1:{prefect_port}/api"
    environment = os.environ | {"PREFECT_HOME": str(tmp_path / "home"), "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    mlflow = [sys.executable, "-m", "mlflow", "server", "--port", mlflow_port, "--workers", 1]
    prefect = [sys.executable, "-m", "prefect", "server", "start", "--port", prefect_port, "--no-ui"]
    with (
        server(mlflow, f"{mlflow_url}/health", cwd=tmp_path, env=environment),
        server(prefect, f"{prefect_url}/health", env=environment),
    ):
        options = {
            "cwd": tmp_path,
            "env": environment | {"MLFLOW_TRACKING_URI": mlflow_url, "PREFECT_API_URL": prefect_url},
        }
        result = run_json(*RUN, "--estimator", "sklearn.ensemble.ExtraTreesClassifier", **options)
        assert MlflowClient(mlflow_url).get_run(result["run_id"]).info.status == "FINISHED"
        assert [run["state_type"] for run in json.loads(fetch(f"{prefect_url}/flow_runs/filter", "{}"))] == [
            "COMPLETED"
        ]
        assert len(noisefilter("predict", "table-label", "table.parquet", **options).stdout.splitlines()) == 201
    assert not {"mlflow.db", "prefect"} & {path.name for path in (tmp_path / ".noisefilter").iterdir()}

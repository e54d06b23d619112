import pandas as pd
import pytest
from mlflow import MlflowClient

from noisefilter import InputError
from noisefilter.comparing.plan import Plan
from noisefilter.flows.comparing import compare_methods
from noisefilter.settings import Settings
from noisefilter.simulation import flip_at_random
from tests import tables
from tests.commands import noisefilter, run_json


def test_a_scheduler_in_the_settings_is_refused(tmp_path):
    settings = Settings(source="pets.csv", target="kind", scheduler="tcp://127.0.0.1:8786")
    with pytest.raises(InputError, match="as the argument `scheduler`"):
        compare_methods.fn(settings, Plan(), str(tmp_path))


@pytest.mark.slow
def test_compare_nests_a_run_for_each_method_and_registers_no_model(tmp_path):
    X, y = tables.classes(300)
    X.assign(kind=y).to_csv(tmp_path / "pets.csv", index=False)
    options = ("--methods", "enn,cf", "--method-params", '{"enn": {"n_neighbors": 5}}', "--noise", 0.2)
    printed = noisefilter(
        "compare", "pets.csv", "--target", "kind", *options, "--out", "ranks.csv", cwd=tmp_path
    ).stdout
    ranking = pd.read_csv(tmp_path / "ranks.csv").set_index("method")
    assert sorted(ranking.index) == ["cf", "enn", "no filter"]
    assert [line[6:15].strip() for line in printed.splitlines()[-5:-2]] == list(ranking.index)

    client = MlflowClient(f"sqlite:///{tmp_path}/.noisefilter/mlflow.db")
    experiment = client.get_experiment_by_name("pets-kind-comparisons")
    runs = {run.info.run_name: run for run in client.search_runs([experiment.experiment_id])}
    parent = runs.pop("comparison")
    assert sorted(runs) == ["cf", "enn"] and parent.data.tags["first"] == ranking.index[0]
    for name, run in runs.items():
        assert (run.info.status, run.data.tags["mlflow.parentRunId"]) == ("FINISHED", parent.info.run_id)
        assert run.data.metrics["error"] == pytest.approx(ranking.loc[name, "error"])
    assert runs["enn"].data.params["method_params"] == '{"n_neighbors": 5}'
    assert not client.search_registered_models() and client.get_experiment_by_name("pets-kind") is None


@pytest.mark.slow
def test_a_published_filter_runs_through_the_whole_flow_with_its_own_settings(tmp_path):
    X, y = tables.classes(600)
    X.assign(kind=flip_at_random(y, 0.2, random_state=0).labels).to_csv(tmp_path / "pets.csv", index=False)
    result = run_json(
        "run", "pets.csv", "--target", "kind", "--method", "inffc", "--method-params", '{"cut": "oss"}', cwd=tmp_path
    )
    decisions = pd.read_parquet(f"{result['output_dir']}/decisions.parquet")
    assert (result["method"], result["cut_source"]) == ("inffc", "oss")
    assert set(decisions.loc[decisions["action"] == "drop", "split"]) == {"train", "holdout"}


@pytest.mark.slow
def test_a_method_that_fails_fails_the_comparison_and_the_figures_of_earlier_ones_stay(tmp_path):
    X, y = tables.numbers(200)
    X.assign(price=y).to_csv(tmp_path / "flats.csv", index=False)
    options = ("--methods", "regenn,cdf", "--method-params", '{"cdf": {"ranges": [1000]}}')
    failed = noisefilter("compare", "flats.csv", "--target", "price", *options, cwd=tmp_path, status=2)
    assert "With the method 'cdf': ranges=[1000] does not split the labels" in failed.stderr

    client = MlflowClient(f"sqlite:///{tmp_path}/.noisefilter/mlflow.db")
    experiment = client.get_experiment_by_name("flats-price-comparisons")
    runs = {run.info.run_name: run for run in client.search_runs([experiment.experiment_id])}
    statuses = {name: run.info.status for name, run in runs.items()}
    assert statuses == {"comparison": "FAILED", "regenn": "FINISHED", "cdf": "FAILED"}
    assert 0 <= runs["regenn"].data.metrics["flagged_share"] < 0.1

import pytest

from noisefilter import InputError
from noisefilter.workspace.layout import Workspace
from tests import tables
from tests.commands import noisefilter, run_json


@pytest.mark.parametrize("folder", ["what?now", "my%20runs", "my%20project/.noisefilter"])
def test_a_path_that_a_url_would_change_is_refused_before_anything_is_written(tmp_path, folder):
    with pytest.raises(InputError, match="--workspace"):
        Workspace.open(tmp_path / folder)
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_other_odd_characters_keep_every_store_inside_the_workspace(tmp_path):
    name = "50% of é #1 & more"
    X, y = tables.classes(60)
    X.assign(y=y).to_csv(tmp_path / "table.csv", index=False)
    run_json("run", "table.csv", "--target", "y", "--workspace", name, cwd=tmp_path)
    noisefilter("predict", "table-y/1", "table.csv", "--workspace", name, cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {name, "table.csv"}
    workspace = Workspace.open(tmp_path / name)
    assert workspace.mlflow_database.is_file() and (workspace.prefect_home / "prefect.db").is_file()
    assert any(workspace.artifacts.rglob("validation.json"))

"""One run's damaged record must not stop work on the rest of its dataset."""

from pathlib import Path

import pytest

from noisefilter import InputError
from noisefilter.labels.ledger import Ledger
from noisefilter.unattended.pruning import prune_snapshots
from tests.datasets import Project, decisions_of, pets
from tests.publishing import publish_in_process

TABLE = pets(450, flipped=0.2)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pets")).configure(drop=20)
    results = [publish_in_process(project.deliver(TABLE[:n]).settings, project.workspace.root) for n in (440, 450)]
    return project, results


@pytest.fixture(params=[(0, '{"format": 1, "resu'), (1, ""), (1, "null")], ids=["older", "latest", "null"])
def damaged(runs, request):
    (project, results), (which, text) = runs, request.param
    record = Path(results[which]["output_dir"], "run.json")
    whole = record.read_bytes()
    record.write_text(text)
    yield project.deliver(TABLE), record
    record.write_bytes(whole)


def test_reviews_are_stored_with_the_flags_of_the_latest_run(runs, damaged, caplog):
    project, record = damaged
    flagged = decisions_of(runs[1][1]).query("action == 'drop'").index
    entries = Ledger.of(project.workspace, "pets").read().entries
    row = flagged.difference(entries["row_id"])[0]
    project.review({"tag": row, "verdict": "wrong"})
    stored = Ledger.of(project.workspace, "pets").read().entries.iloc[-1]
    assert (stored["row_id"], stored["was_flagged"], stored["run_id"]) == (row, True, runs[1][1]["run_id"])
    assert str(record) in caplog.text


def test_labels_are_stored_while_the_source_is_down_too(damaged, request):
    project, row = damaged[0], f"new-{request.node.callspec.id}"
    (project.folder / "pets.csv").unlink()
    project.add({row: "cat"})
    assert Ledger.of(project.workspace, "pets").read().entries["row_id"].iloc[-1] == row


def test_pruning_removes_nothing_since_the_record_may_name_any_snapshot(damaged):
    project, record = damaged
    before = set(project.workspace.snapshots.iterdir())
    with pytest.raises(InputError, match=record.parent.name):
        prune_snapshots(project.workspace, "pets", 1)
    assert len(before) > 1 and set(project.workspace.snapshots.iterdir()) == before

"""Months in the life of a dataset, on a real Prefect server and MLflow's embedded store."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from noisefilter import InputError
from noisefilter.tracking.champion import Registry
from noisefilter.training.storage import load_model
from tests.commands import noisefilter, run_json
from tests.datasets import decisions_of, pets, weights
from tests.servers import alerts, eventually

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("prefect_api")]
TABLE = weights(3000)
TIMID = {"estimator": "sklearn.dummy.DummyRegressor"}


def test_only_a_change_of_data_labels_or_settings_starts_a_run(project):
    table = TABLE[:2100]
    first = project.deliver(table).refresh()
    assert (first["status"], first["promoted"]) == ("completed", True)

    # The same bytes need no server at all.
    printed = run_json(
        "refresh", "pets.toml", cwd=project.folder, env=os.environ | {"PREFECT_API_URL": "http://127.0.0.1:1/api"}
    )
    assert (printed["status"], printed["run_id"], printed["promoted"]) == ("unchanged", first["run_id"], False)
    table.sample(frac=1, random_state=0).to_csv(project.folder / "pets.csv", index=False, sep=";")
    assert project.configure(schedule="0 5 * * *").refresh()["status"] == "unchanged"
    project.add({"99999": 20})
    assert project.refresh()["status"] == "unchanged"
    assert project.statuses() == ["FINISHED"]

    stamp = (project.deliver(table).folder / "pets.csv").stat()
    project.deliver(table.replace({"tag": {"02099": "02100"}}))
    os.utime(project.folder / "pets.csv", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert project.refresh()["status"] == "completed"
    assert project.configure(relabel=True).refresh()["status"] == "completed"
    assert project.refresh(force=True)["model_version"] == 4


def test_labels_wait_for_the_minimum_and_reach_both_models(project):
    table = TABLE[:2100]
    project.deliver(table.assign(label=table["label"].mask(table.index < 10))).configure(min_new_labels=5).refresh()
    project.add(dict(zip(table["tag"][:3], table["label"], strict=False)))
    waiting = project.refresh()
    assert waiting["status"] == "unchanged" and "3 of 5" in waiting["reason"] == project.refresh()["reason"]

    project.add(dict(zip(table["tag"][:6], table["label"], strict=False)))
    result = project.refresh()
    assert (result["people"]["added"], result["unassessed"]) == (6, {"no label": 4})
    decisions, cleaned = decisions_of(result), pd.read_parquet(Path(result["output_dir"], "cleaned.parquet"))
    assert decisions["label_origin"][:7].tolist() == ["added"] * 6 + ["source"]
    assert decisions["given_label"][:6].tolist() == cleaned["label"][:6].tolist() == table["label"][:6].tolist()


def test_broken_data_stops_before_training_until_it_is_accepted(project, prefect_api):
    project.deliver(TABLE[:600]).refresh()
    project.add({"00000": 25})
    project.deliver(TABLE[:600].assign(label=TABLE["label"] * 1000))
    for _ in range(2):
        with pytest.raises(InputError, match="must keep its units"):
            project.refresh()
    assert (project.champion(), project.statuses()) == (1, ["FINISHED", "FAILED", "FAILED"])
    eventually(lambda: alerts(prefect_api, "noisefilter.run.failed", "must keep its units"))

    accepted = project.refresh(accept=True)
    assert (accepted["promoted"], accepted["people"]["lapsed"]) == (True, 1)
    assert project.deliver(TABLE[:700].assign(label=TABLE["label"] * 1000)).refresh()["status"] == "completed"


def test_a_worse_model_is_rejected_and_a_rollback_holds(project, prefect_api):
    def command(*arguments, **options):
        return noisefilter(*arguments, cwd=project.folder, **options)

    project.deliver(TABLE[:2100]).refresh()
    assert "replaced no other" in command("rollback", "pets", status=2).stderr
    assert project.deliver(TABLE).refresh()["promoted"]

    rejected = project.configure(**TIMID).refresh()
    assert (rejected["status"], rejected["promoted"], project.champion()) == ("completed", False, 2)
    logged = project.mlflow.get_run(rejected["run_id"]).data
    assert logged.metrics["promotion/challenger_loss"] > 10 * logged.metrics["promotion/champion_loss"]
    assert logged.tags["promoted"] == "false"
    eventually(lambda: alerts(prefect_api, "noisefilter.model.rejected", rejected["run_id"]))

    assert "Version 1 of pets is the champion" in command("rollback", "pets.toml").stdout
    del project.written["estimator"]
    held = project.configure().refresh()
    assert (held["promotion"]["outcome"], project.champion(), project.refresh()["status"]) == ("held", 1, "unchanged")
    command("release", "pets")
    assert project.refresh()["promoted"] and project.champion() == 5
    command("promote", "pets", 3)
    assert project.champion() == 3


def test_a_champion_from_before_runs_had_records_can_be_replaced(project):
    first = project.deliver(TABLE[:2100]).refresh()
    for name in ("run.json", "trained_on.parquet", "profile.json"):
        Path(first["output_dir"], name).unlink()
    (project.workspace.dataset_folder("pets") / "latest.json").unlink()
    promotion = project.refresh()["promotion"]
    assert (promotion["outcome"], promotion["rows"]) == ("promoted", first["rows_held_out"])


def test_a_damaged_record_of_the_last_run_starts_a_new_one_that_is_still_guarded(project):
    Path(project.deliver(TABLE[:2100]).refresh()["output_dir"], "run.json").write_text("damaged")
    with pytest.raises(InputError, match="at least half of its 2,100 rows"):
        project.deliver(TABLE[:500]).refresh()
    assert project.deliver(TABLE[:2100]).refresh()["model_version"] == 2


def test_a_refitted_model_serves_while_the_evaluated_one_competes(project):
    table = TABLE[:2100]
    first = project.deliver(table).configure(refit=True).refresh()
    held_out = table[(decisions_of(first)["split"] == "holdout").to_numpy()]
    served, evaluated = (
        load_model(Path(first["output_dir"], part)) for part in ("model/artifacts/table_model", "evaluated_model")
    )
    errors = [np.mean((model.predict(held_out) - held_out["label"]) ** 2) for model in (served, evaluated)]
    assert errors[0] < 0.7 * errors[1]
    again = project.refresh(force=True)["promotion"]
    assert again["outcome"] == "promoted" and again["challenger"] == again["rivals"][0]["loss"]


def test_a_jump_in_the_noise_rate_raises_an_event(project, prefect_api):
    calm = project.deliver(pets(2100, flipped=0.03)).refresh()
    noisy = project.deliver(pets(2100, flipped=0.25)).refresh()
    (event,) = eventually(lambda: alerts(prefect_api, "noisefilter.noise.jumped", noisy["run_id"]))
    assert event["resource"]["prefect.resource.id"] == "noisefilter.dataset.pets"
    assert not alerts(prefect_api, "noisefilter.noise.jumped", calm["run_id"])


def test_snapshots_are_stored_once_and_pruning_spares_models_that_served(project):
    def stored_rows():
        return sorted(len(pd.read_csv(file)) for file in project.workspace.snapshots.glob("*/*"))

    project.deliver(TABLE[:600]).refresh()
    project.configure(**TIMID).refresh()
    assert stored_rows() == [600]
    for n_rows in (610, 620, 630):
        assert not project.deliver(TABLE[:n_rows]).refresh()["promoted"]
    Registry(project.mlflow, project.workspace, "pets").promote(3)
    assert "Removed 1 snapshot" in noisefilter("prune", "--keep", 1, cwd=project.folder).stdout
    assert stored_rows() == [600, 610, 630]
    project.deliver(TABLE[:640]).configure(keep_snapshots=1).refresh()
    assert stored_rows() == [600, 610, 640]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_reviews_overrule_the_filter_whatever_the_verdict(project, suffix):
    first = project.deliver(pets(2100, flipped=0.2)).refresh()
    noisefilter("export", "pets.toml", f"suspects.{suffix}", cwd=project.folder)
    file = project.folder / f"suspects.{suffix}"
    sheet = pd.read_csv(file, dtype=str) if suffix == "csv" else pd.read_excel(file, dtype=str, engine="calamine")
    assert len(sheet) == first["rows_flagged"]
    sheet = sheet.astype(object)
    sheet.loc[:1, "verdict"], sheet.loc[2, "new_label"] = ["correct", "wrong"], sheet["suggested_label"][2]
    sheet.to_csv(file, index=False) if suffix == "csv" else sheet.to_excel(file, index=False)
    assert run_json("review", "pets.toml", file, "--reviewer", "desk 4", cwd=project.folder)["stored"] == 3
    assert "may hold" in noisefilter("export", "pets.toml", file, cwd=project.folder, status=2).stderr

    # Dropping most of the rows hurts, so that filtering is not applied.
    result = (project.configure(drop=0.97) if suffix == "csv" else project).refresh()
    assert result["applied"] == (suffix == "xlsx")
    reviewed = decisions_of(result).loc[sheet["row_id"][:3]]
    assert reviewed["applied_action"].tolist() == ["keep", "drop", "keep"]
    assert (reviewed["applied_weight"] > 0).tolist() == [True, False, True]
    assert reviewed["given_label"].iloc[2] == sheet["suggested_label"][2]
    assert reviewed["reviewer"].tolist() == ["desk 4"] * 3
    assert (result["people"]["flags_reviewed"], result["people"]["flags_right"]) == (3, 2)
    assert result["verdict_basis"] == "noisy labels"


def test_a_checked_random_sample_becomes_the_basis_of_the_verdict(project):
    truth = pets(2100).set_index("tag")["label"]
    first = project.deliver(pets(2100, flipped=0.3)).refresh()
    noisefilter("export", "pets.toml", "sample.csv", "--random", 200, cwd=project.folder)
    sheet = pd.read_csv(project.folder / "sample.csv", dtype=str)
    assert "suggested_label" not in sheet and set(decisions_of(first)["split"][sheet["row_id"]]) == {"holdout"}
    rows = sheet.assign(new_label=truth[sheet["row_id"]].to_numpy()).to_dict("records")

    assert "100 of the 200" in project.review(*rows[:100]).notes[0]
    assert project.refresh()["verdict_basis"] == "noisy labels"
    project.review(*rows)
    result = project.refresh()
    assert (result["verdict_basis"], result["verdict_rows"], result["promotion"]["basis"]) == (
        "trusted rows",
        200,
        "trusted rows",
    )
    assert result["error_after"] < 0.15 < first["error_after"]

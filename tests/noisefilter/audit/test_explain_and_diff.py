import json
import shutil

import numpy as np
import pandas as pd
import pytest

from noisefilter.audit import diff, explain
from noisefilter.audit.differences import differs
from noisefilter.audit.similarity import distances_from
from noisefilter.cli.main import main
from noisefilter.preparing.features import Features
from noisefilter.settings import Settings
from tests import tables
from tests.publishing import publish_in_process


def printed_json(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_the_top_suspect_is_explained_by_its_evidence_and_its_neighbours(history, workspace, capsys):
    found = printed_json(capsys, "explain", history.first.short_id, history.confirmed)
    decisions = history.first.decisions.set_index("row_id")
    stored = decisions.loc[history.confirmed]
    assert (found["action"], found["rank"], found["given_label"]) == ("drop", 1, stored["given_label"])
    assert found["evidence"]["chance_wrong"] == stored["chance_wrong"]
    assert found["cut"]["lowest_flagged"] == decisions.query("action == 'drop'")["noise_score"].min()
    assert set(found["features"]) == {"<b>size</b>", "age", "colour", "visits", "seen"}

    similar = pd.DataFrame(found["similar"])
    assert len(similar) == 5 and history.confirmed not in set(similar["row_id"])
    assert similar["given_label"].tolist() == decisions["given_label"][similar["row_id"]].tolist()
    assert similar["given_label"].mode()[0] == found["suggested_label"] != found["given_label"]


def test_distance_is_the_mean_difference_over_features():
    # The numbers have a standard deviation of 1, so 2 apart is wholly different.
    values = np.array([[-1, 0, np.nan], [-1, 1, np.nan], [1, 0, np.nan], [1, 1, 5], [np.nan, 0, np.nan]])
    distances = distances_from(Features(values, np.array([False, True, False])), 0)
    assert distances == pytest.approx([0, 1 / 3, 1 / 3, 1, 1 / 3])


def test_a_rows_history_shows_the_review_that_changed_its_fate(history, workspace, capsys):
    past = explain("pets", history.confirmed, similar=0).history
    assert past["action"].tolist() == ["drop", "keep", "keep"]
    assert past["reviewer"].fillna("").tolist() == ["", "checker", "checker"]
    assert len(explain(history.first, history.removed, similar=0).history) == 2

    assert main(["explain", "pets", history.corrected]) == 0
    printed = capsys.readouterr().out
    assert f"Row {history.corrected} was kept (a reviewer corrected the label)." in printed
    assert "relabelled from" in printed and "by checker on" in printed and "Noise score" not in printed


def test_explain_works_without_the_snapshot_and_beside_a_damaged_run(history, workspace, capsys):
    shutil.rmtree(workspace / "snapshots")
    (workspace / "runs" / history.reviewed.run_id / "decisions.parquet").write_text("damaged")
    assert main(["explain", history.first.short_id, history.confirmed]) == 0
    printed = capsys.readouterr().out
    assert "rank 1 of 450" in printed and "pruned or removed. Similar rows cannot be shown" in printed
    assert f"Cannot read decisions.parquet of run {history.reviewed.short_id}" in printed


def test_a_row_without_an_id_is_found_by_position_with_its_methods_evidence(history):
    found = explain(history.numbers, 7)
    assert found.decision["given_label"] == pytest.approx(pd.read_csv(history.folder / "sizes.csv")["label"][7])
    assert {"interval_low", "interval_high"} < set(found.evidence) and found.features.index[0] == 7


def test_diff_after_reviews_blames_the_labels_and_lists_exactly_the_changed_rows(history, workspace, capsys):
    found = printed_json(capsys, "diff", "pets~2", "pets~1")
    assert found["changed"] == {"data": False, "labels": True, "settings": False} and found["labels_changed"] == 1
    old, new = (
        run.decisions.set_index("row_id")[["action", "applied_action"]] for run in (history.first, history.reviewed)
    )
    moves = {row["row_id"]: (row["action_before"], row["action_after"]) for row in found["rows"]}
    assert set(moves) == set(old.index[(old != new).any(axis=1)])
    assert (moves[history.confirmed], moves[history.rejected]) == (("drop", "keep"), ("keep", "drop"))


def test_diff_counts_new_rows_and_names_changed_settings(history, workspace, capsys):
    found = diff(history.reviewed, history.changed)
    assert (found.rows_added, found.rows_removed, found.labels_changed) == (2, 3, 1)
    assert found.settings == {"drop": (None, 0.05)} and all(found.changed.values())

    assert main(["diff", "latest~1", "--dataset", "pets", "--out", "rows.csv"]) == 0
    assert "changed: drop null -> 0.05" in capsys.readouterr().out
    assert pd.read_csv("rows.csv")["row_id"].tolist() == [f"'{row_id}" for row_id in found.rows["row_id"]] != []


def test_diff_counts_rows_that_differ_only_in_weight(tmp_path, capsys):
    X, y = tables.numbers(200)
    X.assign(label=y, worth=np.repeat([2, 1.05, 1], [7, 5, 188])).to_parquet(tmp_path / "sizes.parquet")
    options = {"name": "sizes", "source": tmp_path / "sizes.parquet", "target": "label"}
    for weighting in ({"exclude": ["worth"]}, {"weight": "worth"}):
        publish_in_process(Settings(**options, **weighting), tmp_path / "runs")
    assert main(["diff", "sizes~1", "--workspace", str(tmp_path / "runs")]) == 0
    printed = capsys.readouterr().out
    assert "0 rows changed decision" in printed and "more than a tenth in 7 kept rows" in printed


def test_a_run_does_not_differ_from_itself(history, workspace, capsys):
    assert main(["diff", "sizes", "sizes"]) == 0
    printed = capsys.readouterr().out
    assert "0 rows changed decision" in printed and printed.count("the same") == 4


def test_a_column_that_changed_its_type_has_not_changed_its_values():
    old, new = pd.Series([1, 2, None, None]), pd.Series(["1", "two", None, "4"])
    assert differs(old, new).tolist() == [False, True, False, True]

"""Store a file of reviews."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, listing
from noisefilter.labels.ledger import VERDICTS
from noisefilter.labels.matching import find_rows
from noisefilter.labels.receiving import Desk, Receipt, without_doubles
from noisefilter.labels.standing import SHARE_OF_A_SAMPLE_TO_CHECK, sample_progress, standing_of
from noisefilter.preparing.forms import Form
from noisefilter.reading.interpreting import ANY_WORD
from noisefilter.settings import ReadingOptions, Settings
from noisefilter.workspace.layout import Workspace
from noisefilter.workspace.run_record import latest_folder, run_records

_SPELLINGS = {verdict: verdict for verdict in VERDICTS} | {"relabeled": "relabelled", "relabel": "relabelled"}
_WORDS = ("verdict", "reviewer", "comment", "decided_at", "run_id")


def add_reviews(
    settings: Settings,
    workspace: Workspace,
    file: Path,
    options: ReadingOptions | None = None,
    *,
    reviewer: str | None = None,
    new_classes: bool = False,
) -> Receipt:
    """Either all the file's reviews are stored, or none. Those of a label that has since changed are left out."""
    desk = Desk.open(settings, workspace)
    sheet = _read_sheet(desk, file, options or ReadingOptions())
    filled = desk.with_rows(sheet[sheet["verdict"].notna() | sheet["new_label"].notna()], file)
    vocabulary = desk.vocabulary(filled["new_label"])

    current = filled["held_label"].fillna(filled["held_label_before_review"]).fillna(filled["source_label"])
    seen = filled["given_label"].fillna(current)
    # A reviewer may change their mind in the same sheet, which still shows the label from before their review.
    is_known = vocabulary.same(seen, current) | vocabulary.same(seen, filled["held_label_before_review"])
    decided_at = _times(filled["decided_at"])
    is_overtaken = (filled["held_kind"] != "added") & (decided_at < filled["held_decided_at"])
    outdated = (filled["anchored"] & ~is_known) | is_overtaken

    kind = _verdicts(filled, vocabulary.same(filled["new_label"], seen), seen, file)
    entries = filled.drop(columns=["verdict", "new_label", "given_label", "reviewer"]).assign(
        kind=kind,
        label=filled["new_label"].where(kind == "relabelled", seen.where(kind == "correct")),
        trusted=kind != "wrong",
        author=filled["reviewer"] if reviewer is None else filled["reviewer"].fillna(reviewer),
        decided_at=decided_at,
    )
    entries = _with_flags(without_doubles(entries[~outdated], file), workspace, settings.dataset_name)
    is_repeat = (entries["kind"] == entries["held_kind"]) & (
        entries["label"].fillna("") == entries["held_label"].fillna("")
    )
    receipt = desk.store(entries, is_repeat.to_numpy(), len(sheet) - len(filled), new_classes=new_classes)
    return replace(receipt, outdated=filled["row_id"][outdated].tolist(), notes=receipt.notes + _sample_notes(desk))


def _read_sheet(desk: Desk, file: Path, options: ReadingOptions) -> pd.DataFrame:
    # The sheet spells numbers as noisefilter or a spreadsheet does, whatever the source's habits are.
    source = desk.source
    in_source = source.schema.forms.get(source.settings.target, ANY_WORD)
    is_number = in_source.content == "number" and source.labels.count()
    form = Form("number", unit=in_source.unit) if is_number else ANY_WORD
    columns = {name: ([name], form) for name in ("given_label", "new_label")}
    columns |= {name: ([name], ANY_WORD) for name in _WORDS}
    sheet = replace(desk, source=replace(source, schema=replace(source.schema, styles={}))).read(
        file, options, ReadingOptions(), columns
    )
    if "verdict" not in sheet and "new_label" not in sheet:
        raise InputError(
            f"{file.name} needs a column 'verdict', with correct, wrong or relabelled, or a column 'new_label'. "
            "The report and `noisefilter export` write such files."
        )
    return sheet.reindex(columns=["row_id", *columns]).astype("str")


def _verdicts(sheet: pd.DataFrame, keeps_label: np.ndarray, seen: pd.Series, file: Path) -> pd.Series:
    stated, has_new = sheet["verdict"].str.lower().map(_SPELLINGS), sheet["new_label"].notna()
    faults = {
        "a verdict other than correct, wrong or relabelled": sheet["verdict"].notna() & stated.isna(),
        "'relabelled' without a new label": (stated == "relabelled") & ~has_new,
        "'correct' beside a different new label": (stated == "correct") & has_new & ~keeps_label,
        "'wrong' beside the same label as the new one": (stated == "wrong") & has_new & keeps_label,
        "'correct' where there is no label to confirm": (stated == "correct") & seen.isna(),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(
                f"{file.name} has {fault}, for the IDs {listing(sheet['row_id'][rows])}. Nothing was stored."
            )
    return stated.astype("str").mask(has_new, "relabelled").mask(has_new & keeps_label, "correct")


def _times(written: pd.Series) -> pd.Series:
    times = pd.to_datetime(written, utc=True, errors="coerce", format="ISO8601")
    return (
        times.map(lambda time: time.isoformat(timespec="milliseconds"), na_action="ignore")
        .astype("str")
        .where(times.notna())
    )


def _with_flags(entries: pd.DataFrame, workspace: Workspace, dataset: str) -> pd.DataFrame:
    """Say whether the filter had flagged each row, in the run that the sheet names or else in the latest."""
    folders = {record.run_id: record.folder for record in run_records(workspace, dataset)}
    if latest := latest_folder(workspace, dataset):  # its decisions outlast a damaged record
        folders[latest.name] = latest
    run_ids = entries["run_id"].where(entries["run_id"].isin(folders), next(reversed(folders), None))
    flagged = pd.Series(False, entries.index)
    for run_id, rows in entries.groupby(run_ids):
        decisions = pd.read_parquet(folders[run_id] / "decisions.parquet", columns=["row_id", "action"])
        flagged_ids = pd.Index(decisions["row_id"][decisions["action"].isin(["drop", "relabel"])])
        flagged[rows.index] = find_rows(rows["row_id"], flagged_ids) >= 0
    # The action of a row that was reviewed before is the reviewer's, not the filter's.
    flagged = flagged.mask(entries["held_kind"].isin(VERDICTS), entries["held_was_flagged"].eq(True))
    return entries.assign(run_id=run_ids, was_flagged=flagged)


def _sample_notes(desk: Desk) -> list[str]:
    contents = desk.ledger.read()
    progress = sample_progress(contents.samples, standing_of(contents, desk.source), desk.source)
    if not len(progress):
        return []
    newest = progress[progress["sample"] == progress["sample"].max()]
    done = f"{newest['is_reviewed'].sum():,} of the {len(newest):,} rows in the random sample are reviewed"
    if newest["is_finished"].all():
        return [f"{done}, so it now counts as checked."]
    return [f"{done}. It judges the models once {SHARE_OF_A_SAMPLE_TO_CHECK:.0%} are."]

"""`noisefilter diff`: what changed between two runs."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from noisefilter.audit import Difference, diff
from noisefilter.cli.json_output import print_json
from noisefilter.cli.terminal import print_summary, print_table
from noisefilter.reading.writing import check_destination, write_table
from noisefilter.report.wording import CELL_DIGITS, counted, headline, moment, setting_text, short

ROWS_SHOWN = 20
_COUNTS = ("rows_added", "rows_removed", "labels_changed", "weights_changed")
_PRINTED = ("changed", "settings", "versions", *_COUNTS, "rows", "notes")
_COLUMNS = {"label": "given_label", "proposal": "action", "applied": "applied_action"}


def execute(arguments: Namespace) -> None:
    if arguments.out:
        check_destination(arguments.out)
    found = diff(arguments.before, arguments.after, dataset=arguments.dataset, workspace=arguments.workspace)
    if arguments.out:
        sources = (run.settings.source for run in (found.before, found.after))
        check_destination(arguments.out, *sources)
        write_table(found.rows, arguments.out)
    if arguments.json:
        runs = {"before": found.before.run_id, "after": found.after.run_id, "rows_changed": len(found.rows)}
        print_json(runs | {name: getattr(found, name) for name in _PRINTED})
        return
    print_summary(f"{counted(len(found.rows), 'row')} changed decision.", _lines(found))
    if len(found.rows):
        rest = f"{arguments.out} has all" if arguments.out else "--out FILE writes all"
        title = "Changed rows" + f" (the first {ROWS_SHOWN}; {rest})" * (len(found.rows) > ROWS_SHOWN)
        print_table(title, ["row", *_COLUMNS, "reason now"], map(_row, found.rows[:ROWS_SHOWN].to_dict("records")))


def _lines(found: Difference) -> Iterator[tuple[str, str]]:
    for heading, run in (("Before", found.before), ("After", found.after)):
        yield heading, f"{run.short_id}, {moment(run.facts['started'])}. {headline(run.facts)}"
    rows = [f"{counted(found.rows_added, 'row')} added, {found.rows_removed:,} removed"]
    yield "Data", _state(found.changed["data"], rows * bool(found.rows_added or found.rows_removed))
    labels = [f"{counted(found.labels_changed, 'row')} with another label"] * bool(found.labels_changed)
    if found.before.record.fingerprint["labels"] != found.after.record.fingerprint["labels"]:
        labels.append("the added labels or reviews differ")
    yield "Labels", _state(found.changed["labels"], labels)
    yield "Settings", _state(found.changed["settings"], _changes(found.settings))
    yield "Libraries", _state(bool(found.versions), _changes(found.versions))
    for heading, name in (("Proposed", "action"), ("Applied", "applied_action")):
        counts = found.rows[[f"{name}_before", f"{name}_after"]].value_counts()
        if moves := [f"{count:,} {old} -> {new}" for (old, new), count in counts.items() if old != new]:
            yield heading, ", ".join(moves)
    if found.weights_changed:
        yield "Weights", f"changed by more than a tenth in {counted(found.weights_changed, 'kept row')}"
    yield from (("Note", note) for note in found.notes)


def _state(changed: bool, details: list[str]) -> str:
    if not details:
        return "changed" if changed else "the same"
    return f"{'changed' if changed else 'the same in effect'}: {'; '.join(details)}"


def _changes(values: dict[str, tuple[Any, Any]]) -> list[str]:
    return [f"{name} {setting_text(old)} -> {setting_text(new)}" for name, (old, new) in values.items()]


def _row(row: dict[str, Any]) -> list[str]:
    def change(name: str) -> str:
        return " -> ".join(
            dict.fromkeys(short(row[f"{name}_{side}"], CELL_DIGITS) or "none" for side in ("before", "after"))
        )

    return [short(row["row_id"]), *map(change, _COLUMNS.values()), row["reason_after"]]

"""What storing a file of labels and storing a file of reviews have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, OutageError, listing
from noisefilter.labels.ledger import Contents, Ledger
from noisefilter.labels.matching import Vocabulary, find_rows
from noisefilter.labels.standing import IN_FORCE, standing_of
from noisefilter.preparing.cells import as_text
from noisefilter.preparing.forms import Form
from noisefilter.reading.dataset import Dataset, check_ids
from noisefilter.reading.interpreting import ANY_WORD
from noisefilter.reading.loading import load_dataset
from noisefilter.reading.tables import read_like
from noisefilter.settings import ReadingOptions, Settings
from noisefilter.workspace.layout import Workspace
from noisefilter.workspace.replay import has_snapshot, read_snapshot
from noisefilter.workspace.run_record import latest_record


@dataclass(frozen=True)
class Receipt:
    """What became of a file's rows. `stored` includes those that are `pending` or of an `unknown` class."""

    stored: int
    repeated: int
    blank: int
    pending: list[str]
    unknown: dict[str, int]
    outdated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Desk:
    """A dataset's label store beside its source. Unless `is_current`, the source could not be read just now."""

    ledger: Ledger
    contents: Contents
    source: Dataset
    is_current: bool
    notes: list[str]

    @classmethod
    def open(cls, settings: Settings, workspace: Workspace) -> Self:
        """A source that is down or broken is no reason to lose labels: the last snapshot stands in, or nothing."""
        ledger = Ledger.of(workspace, settings.dataset_name)
        contents = ledger.read()
        try:
            check_ids(source := load_dataset(settings))
            return cls(ledger, contents, source, True, [])
        except (InputError, OutageError) as error:
            note = f"The source could not be read, so the next refresh will check these against it. {error}"
        record = latest_record(workspace, settings.dataset_name)
        if record is not None and has_snapshot(record, workspace):
            source = read_snapshot(record.settings, record.snapshot, workspace)
        else:
            source = Dataset(settings, pd.DataFrame({settings.id: [], settings.target: []}, dtype="str"))
        return cls(ledger, contents, source, False, [note])

    def read(
        self,
        file: Path,
        given: ReadingOptions,
        earlier: ReadingOptions,
        columns: Mapping[str, tuple[Sequence[str], Form]],
    ) -> pd.DataFrame:
        """`columns` gives each field's possible names in the file and its form. Absent fields are left out."""
        id_names = [str(self.source.settings.id), "row_id", "id"]
        columns = {"row_id": (id_names, ANY_WORD), **columns}
        # People retitle `new_label` as "New label".
        columns = {
            field: ([*names, *(name.replace("_", " ") for name in names if "_" in name)], form)
            for field, (names, form) in columns.items()
        }
        forms = {name: form for names, form in reversed(columns.values()) for name in names}
        names = [names[0] for names, _ in columns.values()] if given.header_row == 0 else list(forms)
        schema = replace(self.source.schema, names=names, forms=forms, id=None, missing=[])
        table = read_like(file, schema, earlier, given).values
        found = {field: next((name for name in names if name in table), None) for field, (names, _) in columns.items()}
        if found["row_id"] is None:
            raise InputError(
                f"{file.name} needs the column {id_names[0]!r}, and has {listing(table.columns, most=10)}."
            )
        return pd.DataFrame({field: as_text(table[name]) for field, name in found.items() if name is not None})

    def with_rows(self, entries: pd.DataFrame, file: Path) -> pd.DataFrame:
        """Add what the source and the store say about each row now, and spell its ID as the source does."""
        if len(no_id := entries.index[entries["row_id"].isna()]):
            raise InputError(f"{file.name} has no ID in rows {listing(no_id)} (counting from 0). Nothing was stored.")
        positions = find_rows(entries["row_id"], self.source.table.index)
        source = pd.DataFrame({"row_id": self.source.table.index, "label": self.source.labels.array})
        source = source.iloc[positions[positions >= 0]].set_axis(entries.index[positions >= 0])
        source = pd.DataFrame({name: as_text(cells) for name, cells in source.items()}).reindex(entries.index)
        entries = entries.assign(
            row_id=source["row_id"].fillna(entries["row_id"]),
            source_label=source["label"],
            anchored=(positions >= 0) & self.is_current,
            file=file.name,
        )
        standing = standing_of(self.contents, self.source)
        live = standing[standing["state"].isin([IN_FORCE, "pending"])]
        # A label that was held as pending may have another spelling of its ID.
        at = live["position"].to_numpy()
        ids = live["row_id"].mask(
            at >= 0, as_text(self.source.table.index.to_series().reset_index(drop=True).reindex(at)).to_numpy()
        )
        held = live.set_axis(ids).reindex(entries["row_id"]).set_axis(entries.index)
        return entries.join(
            held[["kind", "label", "trusted", "decided_at", "was_flagged", "label_before_review"]].add_prefix("held_")
        )

    def vocabulary(self, sent: pd.Series) -> Vocabulary:
        return Vocabulary.of(
            self.source, pd.concat([self.contents.entries["label"], sent]), self.contents.approved_classes
        )

    def store(self, entries: pd.DataFrame, is_repeat: np.ndarray, n_blank: int, *, new_classes: bool) -> Receipt:
        new = entries[~is_repeat]
        labels = new["label"].dropna()
        vocabulary = self.vocabulary(labels)
        unknown = labels[vocabulary.values(labels).isna()]
        if len(unknown) and vocabulary.classes is None:
            raise InputError(f"The labels must be finite numbers, not {listing(unknown.unique())}. Nothing was stored.")
        if len(unknown) and new_classes and self.source.settings.order is not None:
            raise InputError(f"Add {listing(unknown.unique())} to `order` in the dataset file. Nothing was stored.")
        approved = unknown.unique().tolist() if new_classes else []
        if len(new):
            self.ledger.add(new.drop(columns=new.filter(regex="^held_").columns), approved)
        pending = new["row_id"][find_rows(new["row_id"], self.source.table.index) < 0].tolist()
        counts = {} if new_classes else {str(label): int(count) for label, count in unknown.value_counts().items()}
        return Receipt(len(new), int(is_repeat.sum()), n_blank, pending, counts, notes=self.notes)


def without_doubles(entries: pd.DataFrame, file: Path) -> pd.DataFrame:
    entries = entries.drop_duplicates(["row_id", "kind", "label"])
    if len(twice := entries["row_id"][entries["row_id"].duplicated()]):
        raise InputError(
            f"{file.name} says different things about the IDs {listing(twice.unique())}. Nothing was stored."
        )
    return entries

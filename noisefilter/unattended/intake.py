"""Everything that a run starts from, and whether any of it is new."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np

from noisefilter.errors import InputError
from noisefilter.labels.ledger import Ledger
from noisefilter.labels.overruling import with_people
from noisefilter.labels.standing import standing_of
from noisefilter.reading.dataset import Dataset
from noisefilter.reading.digests import row_digests
from noisefilter.settings import Settings
from noisefilter.unattended.unchanged import NOTHING_NEW, digest_of, stamp_of
from noisefilter.workspace.layout import Workspace
from noisefilter.workspace.replay import read_snapshot
from noisefilter.workspace.run_record import RunRecord
from noisefilter.workspace.snapshots import StoredFile, take_snapshot

# These say where the data is or when to look at it, and cannot change a result.
_NOT_IN_THE_RESULT = {
    *("source", "query", "s3_endpoint", "retries", "test", "scheduler"),
    *("schedule", "timezone", "min_new_labels", "debounce", "noise_jump", "keep_snapshots"),
}


@dataclass(frozen=True, eq=False)
class Intake:
    """`stamp` changes with any byte of the inputs, and `fingerprint` only with their meaning."""

    dataset: Dataset
    snapshot: list[StoredFile]
    ledger_revision: int
    stamp: str
    fingerprint: dict[str, str]

    def reason_to_skip(self, last: RunRecord) -> str | None:
        changed = {part for part, digest in self.fingerprint.items() if digest != last.fingerprint[part]}
        if not changed:
            return NOTHING_NEW
        people, wanted = self.dataset.people, self.dataset.settings.min_new_labels
        if changed == {"labels"} and people is not None:
            n_new = int((people.in_force["sequence"] > last.ledger_revision).sum())
            if 0 < n_new < wanted:
                return f"Waiting for more labels: {n_new:,} of {wanted:,} have arrived."
        return None


def take_in(settings: Settings, workspace: Workspace, scratch: Path) -> Intake:
    # Labels first: each is anchored to the source as it was then, and must not meet an older source.
    contents = Ledger.of(workspace, settings.dataset_name).read()
    snapshot = take_snapshot(settings, workspace, scratch)
    dataset = source = read_snapshot(settings, snapshot, workspace)
    if len(contents.entries):
        if settings.id is None:
            raise InputError(
                f"The dataset {settings.dataset_name!r} has added labels or reviews, which need its row IDs. "
                "Give --id, or another --name."
            )
        dataset = with_people(source, standing_of(contents, source))
    fingerprint = {
        "data": _data_digest(source),
        "labels": _labels_digest(dataset),
        "settings": digest_of(source.settings.model_dump(exclude=_NOT_IN_THE_RESULT, exclude_defaults=True)),
    }
    files = [(file["name"], file["sha256"]) for file in snapshot]
    stamp = stamp_of(settings, files, (len(contents.entries), len(contents.samples)))
    return Intake(dataset, snapshot, contents.revision, stamp, fingerprint)


def _data_digest(source: Dataset) -> str:
    """Where rows have IDs, their order is no change."""
    rows = source.digest_per_row if source.settings.id is None else np.sort(source.digest_per_row)
    test = b"" if source.test is None else row_digests(source.test).tobytes()
    return sha256(repr(list(source.table.columns)).encode() + rows.tobytes() + test).hexdigest()


def _labels_digest(dataset: Dataset) -> str:
    if dataset.people is None:
        return sha256().hexdigest()
    entries = dataset.people.in_force[["row_id", "kind", "label", "trusted", "at_random"]]
    return sha256(np.sort(row_digests(entries)).tobytes()).hexdigest()

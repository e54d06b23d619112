"""Read a table from its snapshot."""

from collections.abc import Sequence

import pandas as pd

from noisefilter.errors import InputError
from noisefilter.labels.overruling import with_people
from noisefilter.reading.dataset import Dataset
from noisefilter.reading.loading import load_dataset
from noisefilter.settings import Settings
from noisefilter.workspace.layout import Workspace
from noisefilter.workspace.run_record import RunRecord
from noisefilter.workspace.snapshots import StoredFile, snapshot_files

PEOPLE = "labels.parquet"


def read_snapshot(settings: Settings, snapshot: Sequence[StoredFile], workspace: Workspace) -> Dataset:
    test = next((file.path for file in snapshot_files(snapshot, workspace, "test")), None)
    return load_dataset(settings, snapshot_files(snapshot, workspace), test)


def has_snapshot(record: RunRecord, workspace: Workspace) -> bool:
    return all((workspace.root / file["path"]).is_file() for file in record.snapshot)


def dataset_of_run(record: RunRecord, workspace: Workspace) -> Dataset:
    """The table as the run saw it, with the added labels and reviews that were in force then."""
    if not has_snapshot(record, workspace):
        raise InputError(f"The snapshot of what run {record.run_id} read has been pruned or removed.")
    source = read_snapshot(record.settings, record.snapshot, workspace)
    return with_people(source, pd.read_parquet(record.folder / PEOPLE)) if PEOPLE in record.files else source

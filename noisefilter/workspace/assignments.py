"""Remember which side of the split each row was on, so that a row once trained on never judges a model."""

from hashlib import sha256

import pandas as pd

from noisefilter.evaluation.split import Split, split_rows
from noisefilter.reading.dataset import Dataset
from noisefilter.reading.writing import write_table
from noisefilter.workspace.layout import Workspace


def remembered_split(dataset: Dataset, workspace: Workspace) -> Split:
    """Split, honouring and extending the assignments stored for this dataset and these split settings."""
    settings = dataset.settings
    rule = (settings.id, settings.group, settings.time, settings.holdout, settings.seed, settings.trusted_at_random)
    folder = workspace.dataset_folder(settings.dataset_name)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"assignments-{sha256(repr(rule).encode()).hexdigest()[:12]}.parquet"
    with workspace.lock(f"assignments-{settings.dataset_name}"):
        earlier = pd.read_parquet(path) if path.exists() else None
        split = split_rows(dataset, None if earlier is None else earlier.set_index("key")["held_out"])
        current = pd.DataFrame({"key": split.keys, "held_out": split.held_out})
        write_table(pd.concat([current, earlier]).drop_duplicates("key"), path)
    return split

"""Sheets for a reviewer to fill in: the suspects, or a random sample of the held-out rows."""

import numpy as np
import pandas as pd

from noisefilter.errors import InputError
from noisefilter.evaluation.judges import FEWEST_TRUSTED_JUDGES
from noisefilter.evaluation.split import keys_of_rows
from noisefilter.labels.ledger import VERDICTS, Ledger
from noisefilter.labels.standing import in_force, standing_of
from noisefilter.preparing.cells import as_text
from noisefilter.reading.dataset import Dataset
from noisefilter.workspace.layout import Workspace
from noisefilter.workspace.replay import dataset_of_run
from noisefilter.workspace.run_record import latest_record

_TO_FILL_IN = ("verdict", "new_label", "comment")


class Sheets:
    """From the dataset's latest run. Rows that are already reviewed are left out."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        record = latest_record(workspace, name)
        if record is None:
            raise InputError(f"The dataset {name!r} has no run to export from. Run `noisefilter refresh` first.")
        self.run_id, self.ledger = record.run_id, Ledger.of(workspace, name)
        self.dataset: Dataset = dataset_of_run(record, workspace)
        if self.dataset.settings.id is None:
            raise InputError(f"The latest run of {name!r} had no ID column. Run `noisefilter refresh` first.")
        self.decisions = pd.read_parquet(record.folder / "decisions.parquet")
        live = in_force(standing_of(self.ledger.read(), self.dataset.source))
        self.is_reviewed = np.isin(self.decisions.index, live["position"][live["kind"].isin(VERDICTS)])

    def suspects(self, most: int | None) -> pd.DataFrame:
        """The flagged rows, or this many with the highest scores."""
        rows = self.decisions[~self.is_reviewed & (self.decisions["action"] != "unassessed")]
        if most is None:
            rows = rows[rows["action"] != "keep"]
        if not len(rows):
            raise InputError("No flagged row is left to review. --top N gives the N most suspect rows all the same.")
        ranked = rows.sort_values("noise_score", ascending=False, kind="stable").index[:most]
        return self._sheet(ranked.to_numpy(), ["suggested_label", "noise_score", "reason"])

    def random_sample(self, size: int) -> tuple[pd.DataFrame, list[str]]:
        """Return the sheet and the whole sample's IDs. The sheet shows no score, which would sway the reviewer."""
        dataset = self.dataset
        held_out = np.flatnonzero((self.decisions["split"] == "holdout") & dataset.labels.notna().to_numpy())
        if min(size, len(held_out)) < FEWEST_TRUSTED_JUDGES:
            raise InputError(
                f"A sample needs {FEWEST_TRUSTED_JUDGES} rows to judge by. You asked for {size:,}, "
                f"and {len(held_out):,} labelled rows are held out."
            )
        # Ordered by a hash of the ID, so that a larger sample takes in a smaller one.
        order = pd.util.hash_array(keys_of_rows(dataset)[held_out] + np.uint64(dataset.settings.seed + 1))
        drawn = held_out[np.argsort(order, kind="stable")[:size]]
        return self._sheet(drawn[~self.is_reviewed[drawn]], []), as_text(self.decisions["row_id"][drawn]).tolist()

    def _sheet(self, rows: np.ndarray, evidence: list[str]) -> pd.DataFrame:
        sheet = self.decisions.loc[rows, ["row_id", "given_label", *evidence]].assign(**dict.fromkeys(_TO_FILL_IN))
        table = self.dataset.table if self.dataset.as_saved is None else self.dataset.as_saved
        features = table[self.dataset.features.columns].iloc[rows].set_axis(sheet.index)
        ours = {*sheet.columns, "reviewer", "decided_at", "run_id", "id"}
        features = features.rename(columns=lambda name: f"{name} (feature)" if name.strip().lower() in ours else name)
        return sheet.join(features).assign(run_id=self.run_id)

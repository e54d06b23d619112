"""Free the space that old snapshots take."""

import logging

from noisefilter.tracking.champion import Registry
from noisefilter.tracking.store import open_store
from noisefilter.workspace.layout import Workspace
from noisefilter.workspace.run_record import RunRecord, run_records
from noisefilter.workspace.snapshots import remove_snapshots

logger = logging.getLogger(__name__)


def prune_snapshots(workspace: Workspace, dataset: str | None, keep: int) -> tuple[int, int]:
    """Keep the snapshots of the newest runs and of every model that has served. Return the files and bytes removed."""
    client = open_store(workspace)
    with workspace.lock("snapshots"):
        by_dataset: dict[str, list[RunRecord]] = {}
        for record in run_records(workspace, all_whole=True):  # a damaged one may name a champion's snapshot
            by_dataset.setdefault(record.result["dataset"], []).append(record)
        kept = []
        for name, records in by_dataset.items():
            if dataset not in (None, name):
                kept += records
                continue
            served = Registry(client, workspace, name).runs_that_served()
            kept += records[-keep:] + [each for each in records if each.result["promoted"] or each.run_id in served]
        return remove_snapshots(workspace, unless_in=[file for record in kept for file in record.snapshot])


def prune_quietly(workspace: Workspace, dataset: str, keep: int) -> None:
    """For the end of a run, which has succeeded whether or not this does."""
    try:
        prune_snapshots(workspace, dataset, keep)
    except Exception as error:
        logger.warning("Old snapshots could not be pruned: %s", error)

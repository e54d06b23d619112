"""What changed between two runs, and which rows were decided differently."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.audit.runs import DEFAULT_WORKSPACE, Run, open_run
from noisefilter.errors import InputError
from noisefilter.preparing.cells import as_text

_SHOWN = ("given_label", "action", "applied_action", "noise_score", "reason")


@dataclass(frozen=True, eq=False)
class Difference:
    """
    Attributes
    ----------
    changed : dict
        Whether the source's `data`, the `labels` and the `settings` changed. Labels count whether they changed in the
        source, were added or were reviewed.
    settings, versions : dict
        The old and new value of each setting and library version that differs.
    rows_added, rows_removed : int
        Rows that only one of the runs has.
    labels_changed : int
        Rows of both runs whose label differs.
    weights_changed : int
        Rows that both runs kept, with weights that differ by more than a tenth of the larger.
    rows : DataFrame
        Rows of both runs whose proposed or applied action differs, with a `_before` and an `_after` of each column.
        Changed proposals come first, the most suspect at the top.
    """

    before: Run
    after: Run
    changed: dict[str, bool]
    settings: dict[str, tuple[Any, Any]]
    versions: dict[str, tuple[Any, Any]]
    rows_added: int
    rows_removed: int
    labels_changed: int
    weights_changed: int
    rows: pd.DataFrame
    notes: list[str]


def diff(
    before: Run | str | Path,
    after: Run | str | Path,
    *,
    dataset: str | None = None,
    workspace: str | Path = DEFAULT_WORKSPACE,
) -> Difference:
    old, new = (open_run(run, dataset=dataset, workspace=workspace) for run in (before, after))
    if old.settings.id != new.settings.id:
        named = [
            f"{run.short_id} by {'position' if run.settings.id is None else repr(run.settings.id)}"
            for run in (old, new)
        ]
        raise InputError(f"The runs' rows cannot be matched: they are known in {named[0]}, and in {named[1]}.")

    old_ids, new_ids = _comparable(old.decisions["row_id"], new.decisions["row_id"])
    in_old = pd.Index(old_ids).get_indexer(new_ids)
    was, now = (
        old.decisions.iloc[in_old[in_old >= 0]].reset_index(drop=True),
        new.decisions[in_old >= 0].reset_index(drop=True),
    )
    labels_changed = int(differs(was["given_label"], now["given_label"]).sum())
    changed = {part: digest != old.record.fingerprint.get(part) for part, digest in new.record.fingerprint.items()}
    changed["labels"] |= labels_changed > 0

    notes = []
    if old.facts["dataset"] != new.facts["dataset"]:
        notes.append(f"The runs are of different datasets: {old.facts['dataset']} and {new.facts['dataset']}.")
    if old.settings.id is None and changed["data"]:
        notes.append("Without an ID column, rows are matched by position. That misleads if any were moved or removed.")
    return Difference(
        before=old,
        after=new,
        changed=changed,
        settings=changed_values(old.settings.model_dump(), new.settings.model_dump()),
        versions=changed_values(old.record.versions, new.record.versions),
        rows_added=len(new_ids) - len(now),
        rows_removed=len(old_ids) - len(was),
        labels_changed=labels_changed,
        weights_changed=int(_reweighted(was["applied_weight"], now["applied_weight"]).sum()),
        rows=_decided_differently(was, now),
        notes=notes,
    )


def changed_values(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    return {name: (old.get(name), new.get(name)) for name in {**old, **new} if old.get(name) != new.get(name)}


def differs(old: pd.Series, new: pd.Series) -> np.ndarray:
    """Row by row. Two gaps are the same."""
    old, new = _comparable(old, new)
    return ~((old == new).to_numpy(dtype=bool, na_value=False) | (old.isna() & new.isna()).to_numpy())


def _comparable(old: pd.Series, new: pd.Series) -> tuple[pd.Series, pd.Series]:
    """One new row can turn a column of numbers into text."""
    are_numbers = old.dtype.kind in "iuf" and new.dtype.kind in "iuf"
    return (old, new) if are_numbers else (as_text(old), as_text(new))


def _reweighted(old: pd.Series, new: pd.Series) -> np.ndarray:
    smaller, larger = np.sort([old, new], axis=0)
    return (smaller > 0) & (smaller < 0.9 * larger)


def _decided_differently(was: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    sides = {f"{name}_{side}": rows[name] for name in _SHOWN for side, rows in (("before", was), ("after", now))}
    proposal_differs = differs(was["action"], now["action"])
    chosen = np.flatnonzero(proposal_differs | differs(was["applied_action"], now["applied_action"]))
    suspicion = np.maximum(was["noise_score"], now["noise_score"]).to_numpy()
    in_order = chosen[np.lexsort((-suspicion[chosen], ~proposal_differs[chosen]))]
    return pd.DataFrame({"row_id": now["row_id"], **sides}).iloc[in_order].reset_index(drop=True)

"""run.json: what a finished run read, found and wrote. It can be read without MLflow."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from noisefilter.errors import InputError
from noisefilter.settings import Settings
from noisefilter.workspace.layout import Workspace, write_json
from noisefilter.workspace.snapshots import StoredFile, file_digest

logger = logging.getLogger(__name__)
RECORD_FORMAT = 1
RECORD = "run.json"


class DamagedRecordError(InputError):
    """The file is missing, or is not a record."""


@dataclass(frozen=True)
class RunRecord:
    """
    Attributes
    ----------
    result : dict
        What `--json` printed.
    versions : dict
        Of Python and the libraries.
    snapshot : list
        The stored copies of the files that were read.
    fingerprint : dict
        Digests of the source's `data`, of the `labels` and reviews that people added, and of the `settings`.
    ledger_revision : int
        The newest entry of the dataset's label store that the run saw.
    files : dict
        The SHA-256 of every other file in the folder, by its path there.
    """

    folder: Path
    result: dict[str, Any]
    versions: dict[str, str]
    snapshot: list[StoredFile]
    fingerprint: dict[str, str]
    ledger_revision: int
    files: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            stored = json.loads((folder / RECORD).read_text(encoding="utf-8"))
            is_newer = stored.pop("format") > RECORD_FORMAT
            if not is_newer:
                return cls(folder, **stored)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            may_be_whole = isinstance(error, OSError) and not isinstance(error, FileNotFoundError)
            message = f"Cannot read the run's record, {folder / RECORD}: {error}"
            raise (InputError if may_be_whole else DamagedRecordError)(message) from error
        raise InputError(f"The run in {folder} was stored by a newer noisefilter. Upgrade to read it.")

    def write(self) -> None:
        stored = {"format": RECORD_FORMAT} | asdict(self)
        del stored["folder"]
        write_json(self.folder / RECORD, stored)

    @property
    def run_id(self) -> str:
        return self.result["run_id"]

    @property
    def settings(self) -> Settings:
        return Settings.checked(**json.loads((self.folder / "settings.json").read_text(encoding="utf-8")))


def digests_of_files(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / RECORD)
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def run_records(workspace: Workspace, dataset: str | None = None, *, all_whole: bool = False) -> list[RunRecord]:
    """The finished runs, oldest first. A damaged record is left out, or with `all_whole` is an error."""
    read = RunRecord.read if all_whole else _unless_damaged
    records = filter(None, (read(path.parent) for path in workspace.runs.glob(f"[!.]*/{RECORD}")))
    chosen = (record for record in records if dataset in (None, record.result["dataset"]))
    return sorted(chosen, key=lambda record: record.result["started"])


def latest_folder(workspace: Workspace, dataset: str) -> Path | None:
    """Of the dataset's last successful run."""
    run_id = workspace.recall(dataset, "latest").get("run_id")
    return workspace.runs / run_id if run_id and (workspace.runs / run_id).is_dir() else None


def latest_record(workspace: Workspace, dataset: str) -> RunRecord | None:
    """Of the dataset's last successful run, unless it is damaged."""
    folder = latest_folder(workspace, dataset)
    return None if folder is None else _unless_damaged(folder)


def _unless_damaged(folder: Path) -> RunRecord | None:
    try:
        return RunRecord.read(folder)
    except DamagedRecordError as error:
        logger.warning("%s. Going on without that run.", error)
        return None

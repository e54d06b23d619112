"""Where things are in a workspace."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from noisefilter.errors import InputError

WORKSPACE_FORMAT = 1
MARKER = "workspace.json"
# MLflow and Prefect open their databases by URL, where these cut the path short or change it. Whether an escaped path
# is decoded again depends on SQLAlchemy's version, so escaping is no cure.
_URL_SYNTAX = re.compile(r"\?|%[0-9A-Fa-f]{2}")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, folder: str | Path, *, create: bool = True) -> Self:
        workspace = cls(Path(folder).expanduser().resolve())
        if found := _URL_SYNTAX.search(workspace.root.as_posix()):
            raise InputError(
                f"Cannot use {workspace.root} as the workspace: its databases cannot be opened under a path with "
                f"{found[0]!r} in it. Give --workspace another folder."
            )
        marker = workspace.root / MARKER
        if not create and not marker.exists():
            raise InputError(f"There is no workspace at {folder}. Start with `noisefilter run`, or give --workspace.")
        try:
            (workspace.root / "locks").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {folder} as the workspace: {error.strerror}.") from error
        with workspace.lock("marker"):
            if not marker.exists():
                partial = marker.with_suffix(".partial")
                partial.write_text(json.dumps({"format": WORKSPACE_FORMAT}))
                partial.replace(marker)
        if json.loads(marker.read_text())["format"] > WORKSPACE_FORMAT:
            raise InputError(f"The workspace {folder} was written by a newer noisefilter. Upgrade to use it.")
        return workspace

    @property
    def mlflow_database(self) -> Path:
        return self.root / "mlflow.db"

    @property
    def tracking_uri(self) -> str:
        return os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{self.mlflow_database.as_posix()}"

    @property
    def artifacts(self) -> Path:
        return self.root / "artifacts"

    @property
    def prefect_home(self) -> Path:
        return self.root / "prefect"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    def dataset_folder(self, name: str) -> Path:
        return self.root / "datasets" / name

    def lock(self, name: str) -> FileLock:
        return FileLock(self.root / "locks" / f"{name}.lock")

    @contextmanager
    def writing_run(self, run_id: str) -> Iterator[Path]:
        """Yield a hidden folder, which becomes `runs/RUN_ID` only if the block succeeds."""
        partial = self.runs / f".{run_id}.partial"
        partial.mkdir(parents=True)
        try:
            yield partial
            partial.rename(self.runs / run_id)
        finally:
            shutil.rmtree(partial, ignore_errors=True)

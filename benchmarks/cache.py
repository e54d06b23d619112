"""Keep each finished measurement on disk, so that a benchmark resumes where it stopped."""

import json
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import noisefilter
from benchmarks.cases import Case
from noisefilter.scoring.auto.networks import WEIGHTS

DEFAULT_CACHE = Path(".benchmarks")


@cache
def _file_digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


@cache
def library_digest() -> str:
    """Changes with the code that makes noisefilter's decisions, so that its own results are measured again."""
    root = Path(noisefilter.__file__).parent
    packages = ("estimators", "evaluation", "preparing", "scoring", "selection", "training")
    files = sorted(path for package in packages for path in (root / package).rglob("*.py"))
    return sha256("".join(map(_file_digest, [*files, *sorted(WEIGHTS.iterdir())])).encode()).hexdigest()


def cached(folder: Path, case: Case, name: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    key = sha256(f"{_file_digest(case.path)} {case.noise} {case.seed} {case.most_rows} {name}".encode()).hexdigest()
    path = folder / f"{case.table}-{key[:20]}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(compute()))
        partial.replace(path)
    return json.loads(path.read_text())

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.summaries import damage_left
from tests import tables


def test_damage_left_by_hand():
    errors = {"clean labels": 0.1, "no filter": 0.3, "auto": 0.12, "a peer": 0.2, "a better peer": 0.18, "oracle": 0.1}
    results = pd.DataFrame({"contender": list(errors), "error": list(errors.values()), "error_unweighted": 0.14})
    table = damage_left(results.assign(task="classification", table="t", noise="flipped", seed=0))["classes"]
    assert table[["auto", "auto, dropping only", "auto / best peer"]].tolist() == pytest.approx([0.1, 0.2, 0.25])


@pytest.mark.slow
def test_the_scoreboard_runs_cleanlab_beside_auto_and_resumes(tmp_path):
    (tmp_path / "binary").mkdir()
    X, y = tables.classes(500)
    X.assign(target=y).to_parquet(tmp_path / "binary" / "pets.parquet")
    command = [sys.executable, "-m", "benchmarks.scoreboard", tmp_path, "--part", "all", "--cache", tmp_path / "cache"]

    def run():
        printed = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True)
        return printed.stdout, {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()}

    first = run()
    assert "| cleanlab, forest | " in first[0] and "| auto, after the verdict | " in first[0]
    assert run() == first

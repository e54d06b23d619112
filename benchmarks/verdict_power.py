"""How often the verdict is clear, and how often it is wrong, as the same noisy tables grow."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq
from joblib import Parallel, delayed

from benchmarks.cache import DEFAULT_CACHE, cached, library_digest
from benchmarks.cases import REAL, TRAINING_SHARE, UNTOUCHED, Case, find_cases, load_problem
from benchmarks.published import measure_verdict
from benchmarks.summaries import markdown, verdicts

SIZES = (500, 2000, 8000)


def run_case(case: Case) -> dict[str, Any]:
    problem = load_problem(case)
    labels = {"task": problem.coding.task, "table": case.table, "noise": case.noise, "seed": case.seed}
    found = cached(DEFAULT_CACHE, case, f"verdict {library_digest()}", lambda: measure_verdict(problem))
    return labels | {"contender": "verdict"} | found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["tuning", "sealed", "all"], default="tuning")
    arguments = parser.parse_args()
    cases = [
        replace(case, most_rows=round(size / TRAINING_SHARE))
        for case in find_cases(arguments.folder, arguments.part)
        if case.noise not in (REAL, UNTOUCHED) and pq.read_metadata(case.path).num_rows * TRAINING_SHARE >= max(SIZES)
        for size in SIZES
    ]
    results = pd.DataFrame(Parallel(n_jobs=-1)(map(delayed(run_case), cases)))
    print(markdown(verdicts(results, by=("task", "rows"))))


if __name__ == "__main__":
    main()

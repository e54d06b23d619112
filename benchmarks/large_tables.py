"""`auto` on whole tables of 15,000 rows and more: harm when untouched, and ranking and time beside cleanlab."""

import argparse
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from scipy.special import softmax
from sklearn.metrics import average_precision_score

from benchmarks.cases import TRAINING_SHARE, UNTOUCHED, Case, find_cases, load_problem
from benchmarks.measuring import measure
from benchmarks.peers import PEERS, no_filter, noise_filter
from benchmarks.summaries import markdown

FEWEST_ROWS = 15_000
SYNTHETIC_ROWS = round(100_000 / TRAINING_SHARE)
NOISE_OF_TASK = {"regression": "mixture 30%", "classification": "flipped 30%", "ordinal": "by frequency 20%"}


def write_synthetic_tables(folder: Path) -> None:
    """Labels with the scatter and overlap of real ones, but none of them wrong."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(SYNTHETIC_ROWS, 20))).add_prefix("x")
    signal = X["x0"] + np.sin(2 * X["x1"]) + X["x2"] * X["x3"] / 2 + X["x4"].abs()
    chances = softmax(2 * np.column_stack([signal, X["x5"], X["x6"] ** 2 / 2]), axis=1)
    labels = {
        "regression": np.exp(signal / 3 + rng.standard_t(5, len(X)) / 8),
        "multiclass": (chances.cumsum(axis=1) < rng.random((len(X), 1))).sum(axis=1),
        "ordinal": np.digitize(signal + rng.normal(0, 0.5, len(X)), [-0.5, 0.5, 1.3, 2.2]),
    }
    for kind, target in labels.items():
        (folder / kind).mkdir()
        X.assign(target=target).to_parquet(folder / kind / f"synthetic {kind}.parquet")


def measure_table(untouched: Case) -> dict[str, float | str]:
    problem = load_problem(untouched)
    plain, filtered = measure(problem, no_filter(problem)), measure(problem, noise_filter(problem, "auto"))
    figures: dict[str, float | str] = {
        "rows": f"{len(problem.y):,}",
        "untouched: dropped": filtered["removed"],
        "error ratio": filtered["error"] / plain["error"],
        "mean shift": filtered.get("mean_prediction", np.nan) / plain.get("mean_prediction", np.nan) - 1,
    }
    task = problem.coding.task
    noisy = load_problem(Case(untouched.path, NOISE_OF_TASK[task], most_rows=untouched.most_rows))
    contenders = {"auto": lambda each: noise_filter(each, "auto"), "cleanlab": PEERS[task]["cleanlab, XGBoost"]}
    for name, contender in contenders.items():
        start = time.perf_counter()
        scores = contender(noisy).scores
        figures[f"{name}: seconds"] = f"{time.perf_counter() - start:.1f}"
        figures[f"{name}: precision"] = average_precision_score(noisy.wrong, scores)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["tuning", "sealed", "all"], default="tuning")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    import cleanlab  # noqa: F401  (so that no table's time includes the import)

    with TemporaryDirectory() as scratch:
        write_synthetic_tables(Path(scratch))
        cases = [
            *find_cases(arguments.folder, arguments.part, most_rows=10**9),
            *find_cases(Path(scratch), arguments.part, most_rows=10**9),
        ]
        large = [
            case for case in cases if case.noise == UNTOUCHED and pq.read_metadata(case.path).num_rows >= FEWEST_ROWS
        ]
        print(markdown(pd.DataFrame({case.table: measure_table(case) for case in large}).T))


if __name__ == "__main__":
    main()

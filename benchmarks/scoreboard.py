"""Compare `auto` with cleanlab and the published methods, and hold it to its promises. See docs/benchmarks.md."""

import argparse
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from benchmarks import summaries
from benchmarks.cache import DEFAULT_CACHE, cached, library_digest
from benchmarks.cases import MOST_ROWS, REAL, UNTOUCHED, Case, Problem, find_cases, load_problem
from benchmarks.measuring import measure, measure_clean_training, measure_early_stopping
from benchmarks.peers import PEERS, Contender, no_filter, oracle
from benchmarks.published import measure_auto, measure_shuffled, measure_verdict

Measurement = Callable[[Problem], dict[str, Any]]


def _measured(contender: Contender, problem: Problem) -> dict[str, Any]:
    return measure(problem, contender(problem))


def run_case(case: Case, folder: Path, quick: bool) -> list[dict[str, Any]]:
    warnings.simplefilter("ignore")  # the peers warn of every small class
    problem = load_problem(case)
    contenders = {"no filter": no_filter, "oracle": oracle, **PEERS[problem.coding.task]}
    if quick:
        contenders = {name: each for name, each in contenders.items() if name not in ("cleanlab, forest", "denoise")}
    others: dict[str, Measurement] = {name: partial(_measured, each) for name, each in contenders.items()}
    ours: dict[str, Measurement] = {"auto": measure_auto}
    if case.noise != REAL:
        others |= {"clean labels": measure_clean_training, "early stopping": measure_early_stopping}
        ours |= {} if quick else {"verdict": measure_verdict}
    if case.noise == UNTOUCHED:
        ours["shuffled"] = measure_shuffled

    labels = {"task": problem.coding.task, "table": case.table, "noise": case.noise, "seed": case.seed}
    keys = {name: name for name in others} | {name: f"{name} {library_digest()}" for name in ours}
    return [
        labels | {"contender": name} | cached(folder, case, keys[name], partial(measurement, problem))
        for name, measurement in (others | ours).items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds regression/, ordinal/, binary/, multiclass/ and real_noise/")
    parser.add_argument("--part", choices=["tuning", "sealed", "all"], default="tuning")
    parser.add_argument("--quick", action="store_true", help="leave out the slow peers and the verdict")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--rows", type=int, default=MOST_ROWS, help="the most rows sampled from a table")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--csv", type=Path, help="also write every measurement to this file")
    arguments = parser.parse_args()

    cases = list(find_cases(arguments.folder, arguments.part, arguments.seeds, arguments.rows))
    if not cases:
        parser.error(f"{arguments.folder} holds no {arguments.part} tables")
    jobs = (delayed(run_case)(case, arguments.cache, arguments.quick) for case in cases)
    records = []
    for done, part in enumerate(Parallel(n_jobs=-1, return_as="generator_unordered")(jobs), start=1):
        records += part
        print(f"\r{done} of {len(cases)} cases", end="", file=sys.stderr)
    results = pd.DataFrame(records)
    if arguments.csv:
        results.to_csv(arguments.csv, index=False)
    for title, summarise in summaries.SECTIONS.items():
        print(f"\n## {title}\n\n{summaries.markdown(summarise(results))}")


if __name__ == "__main__":
    main()

"""Test a reader on tables from sources that it was not trained on, or train the one that is shipped."""

import argparse
from importlib import import_module
from pathlib import Path

import pandas as pd
from joblib import Memory, Parallel, delayed
from sklearn.model_selection import GroupKFold

from benchmarks.cache import DEFAULT_CACHE
from benchmarks.cases import TUNING
from benchmarks.reader.sources import SYNTHETIC
from benchmarks.summaries import markdown
from noisefilter.parallel import single_threaded_blas

FOLDS = 4


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", choices=["classes", "numbers"], help="which reader; that of classes reads grades too")
    parser.add_argument("folder", type=Path, help="the scoreboard's tables, of which only the tuning ones are used")
    parser.add_argument("--tables", type=int, default=3000, help="how many to draw")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE / "reader", help="delete it to start afresh")
    parser.add_argument("--save", action="store_true", help="train on every trial, and replace the shipped weights")
    arguments = parser.parse_args(argv)
    drawing, training, outcomes = (
        import_module(f"{__package__}.{arguments.labels}.{name}") for name in ("trials", "training", "outcomes")
    )

    paths = [path for path in sorted(arguments.folder.glob("*/*.parquet")) if path.stem in TUNING]
    run = delayed(Memory(arguments.cache, verbose=0).cache(drawing.run_trials))
    by_table = Parallel(n_jobs=-1, verbose=1)(run(paths, seed) for seed in range(arguments.tables))
    trials = [trial for of_table in by_table for trial in of_table]
    with single_threaded_blas():
        if arguments.save:
            reader = training.train_reader(trials)
            reader.save(reader.shipped)
            return
        sources = [str(trial.seed) if trial.source == SYNTHETIC else trial.source for trial in trials]
        found = []
        for seen, unseen in GroupKFold(FOLDS).split(trials, groups=sources):
            reader = training.train_reader([trials[at] for at in seen])
            found += [outcomes.outcome(trials[at], reader) for at in unseen]
    print(markdown(outcomes.summarise(pd.DataFrame(found))))


if __name__ == "__main__":
    main()

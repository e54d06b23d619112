"""Test the reader on tables from sources that it was not trained on, and on request train the one that is shipped."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Memory, Parallel, delayed
from sklearn.model_selection import GroupKFold

from benchmarks.cache import DEFAULT_CACHE
from benchmarks.cases import TUNING
from benchmarks.reader.examples import Example
from benchmarks.reader.tables import SYNTHETIC
from benchmarks.reader.training import train_reader
from benchmarks.reader.trials import run_trials
from benchmarks.summaries import markdown
from noisefilter.parallel import single_threaded_blas
from noisefilter.scoring.auto.flips import Flips
from noisefilter.scoring.auto.reader import WEIGHTS_FILE

FOLDS = 4
WEAK = 0.1


def outcome(example: Example, flips: Flips) -> dict[str, object]:
    trial = example.trial
    estimate = 1 - flips.shown.diagonal()[trial.truth].mean()
    strength = "weak" if example.strength < WEAK else "others"
    found = {"weighs down": estimate > 0, "drops": estimate > 0 and flips.proven}
    return {"kind": f"{example.kind}, {strength}", "rate": trial.noise_rate, "estimate": estimate, **found}


def cross_validate(examples: list[Example]) -> pd.DataFrame:
    sources = [str(each.trial.seed) if each.trial.source == SYNTHETIC else each.trial.source for each in examples]
    outcomes = []
    for training, unseen in GroupKFold(FOLDS).split(examples, groups=sources):
        reader = train_reader([examples[at] for at in training])
        outcomes += [outcome(examples[at], Flips.read(examples[at].curves, reader)) for at in unseen]
    return pd.DataFrame(outcomes)


def summarise(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The share of clean tables acted on, and the share of wrong labels that lie in tables acted on."""
    clean, noisy = (side.groupby("kind") for side in (outcomes.query("rate == 0"), outcomes.query("rate > 0")))
    actions = ["weighs down", "drops"]
    found = noisy.apply(lambda kind: pd.Series(np.average(kind[actions], axis=0, weights=kind["rate"]), actions))
    columns = [
        (clean.size() + noisy.size()).rename("trials"),
        clean[actions].mean().add_prefix("clean: "),
        found.add_prefix("noisy: "),
        noisy.apply(lambda kind: (kind["estimate"] - kind["rate"]).abs().mean()).rename("error of the rate"),
    ]
    return pd.concat(columns, axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the scoreboard's tables, of which only the tuning ones are used")
    parser.add_argument("--tables", type=int, default=3000, help="how many to draw")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE / "reader", help="delete it to start afresh")
    parser.add_argument("--save", action="store_true", help="train on every trial, and replace the shipped weights")
    arguments = parser.parse_args()

    paths = [path for path in sorted(arguments.folder.glob("*/*.parquet")) if path.stem in TUNING]
    run = delayed(Memory(arguments.cache, verbose=0).cache(run_trials))
    trials = Parallel(n_jobs=-1, verbose=1)(run(paths, seed) for seed in range(arguments.tables))
    examples = [Example.of(trial) for of_table in trials for trial in of_table]
    with single_threaded_blas():
        if arguments.save:
            train_reader(examples).save(WEIGHTS_FILE)
        else:
            print(markdown(summarise(cross_validate(examples))))


if __name__ == "__main__":
    main()

"""The tables and kinds of noise that the benchmarks share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
import pandas as pd

from noisefilter import simulation
from noisefilter.preparing.labels import LabelCoding, Task
from noisefilter.simulation import Corruption

MOST_ROWS = 4000
TRAINING_SHARE = 0.75
TASK_OF_FOLDER: dict[str, Task] = {
    "regression": "regression",
    "binary": "classification",
    "multiclass": "classification",
    "ordinal": "ordinal",
}

# No default is chosen by looking at these. Tables that share a source are sealed together, and so is any table
# that is not named in TUNING.
TUNING = frozenset(
    """
    airfoil california_housing cps1988 diamonds energy housing kin8nm melbourne_housing mg parkinsons skillcraft
    adult credit_g jasmine mammography monks3 phoneme qualitative_bankruptcy spambase steel_plates_fault threeOf9 wdbc
    letter segment steel_plates yeast
    ERA ESL LEV SWD bank5 bank5_32 calhousing5 car housing5 winequality_red
    amazon_isbook boston_corrected income94_majority income94_single leaves_single movie_reviews_mean
    movie_reviews_single wilms_histology
    """.split()  # noqa: SIM905
)

Noise = Callable[[pd.DataFrame, pd.Series, int], Corruption]
NOISES: dict[Task, dict[str, Noise]] = {
    "regression": {
        "gaussian 20%": lambda X, y, seed: simulation.add_noise(y, 0.2, "gaussian1", random_state=seed),
        "mixture 30%": lambda X, y, seed: simulation.add_noise(y, 0.3, "mixture2", random_state=seed),
        "swapped 20%": lambda X, y, seed: simulation.swap_labels(y, 0.2, random_state=seed),
        "tenfold 3%": lambda X, y, seed: simulation.shift_decimal_point(y, 0.03, random_state=seed),
    },
    "classification": {
        "flipped 10%": lambda X, y, seed: simulation.flip_at_random(y, 0.1, random_state=seed),
        "flipped 30%": lambda X, y, seed: simulation.flip_at_random(y, 0.3, random_state=seed),
        "next class 30%": lambda X, y, seed: simulation.flip_to_next_class(y, 0.3, random_state=seed),
        "disguised 20%": lambda X, y, seed: simulation.flip_with_features(X, y, 0.2, 0.2, random_state=seed),
    },
    "ordinal": {
        "by frequency 20%": lambda X, y, seed: simulation.move_by_frequency(y, 0.2, random_state=seed),
        "one step 20%": lambda X, y, seed: simulation.move_one_step(y, 0.2, random_state=seed),
    },
}
UNTOUCHED = "untouched"
REAL = "real"


@dataclass(frozen=True)
class Case:
    """One table under one kind of noise."""

    path: Path
    noise: str
    seed: int = 0
    most_rows: int = MOST_ROWS

    @property
    def table(self) -> str:
        return self.path.stem


@dataclass(frozen=True, eq=False)
class Problem:
    """Noisy training rows with their truth, and clean test rows."""

    coding: LabelCoding
    X: pd.DataFrame
    y: pd.Series
    wrong: np.ndarray
    X_clean: pd.DataFrame
    y_clean: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series


def find_cases(folder: Path, part: str, seeds: int = 1, most_rows: int = MOST_ROWS) -> Iterator[Case]:
    """List the cases for the "tuning", "sealed" or "all" tables, in folders named after their task."""
    for path in sorted(folder.glob("*/*.parquet")):
        if part != "all" and (path.stem in TUNING) != (part == "tuning"):
            continue
        if path.parent.name == "real_noise":
            yield from (Case(path, REAL, seed, most_rows) for seed in range(seeds))
        elif task := TASK_OF_FOLDER.get(path.parent.name):
            yield from (
                Case(path, noise, seed, most_rows) for noise in (UNTOUCHED, *NOISES[task]) for seed in range(seeds)
            )


def load_problem(case: Case) -> Problem:
    table = pd.read_parquet(case.path)
    table = table.sample(min(len(table), case.most_rows), random_state=case.seed).reset_index(drop=True)
    y = table.pop("target")
    if case.noise == REAL:
        return _real_problem(table.drop(columns="true_target"), y, table["true_target"])

    coding = LabelCoding.learn(y, TASK_OF_FOLDER[case.path.parent.name])
    cut = round(TRAINING_SHARE * len(table))
    X_clean, y_clean = table[:cut], y[:cut]
    corruption = Corruption(y_clean, np.zeros(cut, dtype=bool))
    if case.noise != UNTOUCHED:
        seed = crc32(f"{case.table} {case.noise} {case.seed}".encode())
        corruption = NOISES[coding.task][case.noise](X_clean, y_clean, seed)
    X = X_clean if corruption.features is None else corruption.features
    return Problem(coding, X, corruption.labels, corruption.wrong, X_clean, y_clean, table[cut:], y[cut:])


def _real_problem(X: pd.DataFrame, y: pd.Series, truth: pd.Series) -> Problem:
    """Real errors are only ranked, so every row is used and there is no test part."""
    if y.dtype.kind == "f":
        # Nearly every real-valued label differs a little from the truth; call it wrong beyond one deviation.
        coding, wrong = LabelCoding.learn(y, "regression"), (y - truth).abs() > truth.std()
    else:
        coding, wrong = LabelCoding.learn(y, "classification"), y != truth
    return Problem(coding, X, y, wrong.to_numpy(), X, truth, X[:0], y[:0])

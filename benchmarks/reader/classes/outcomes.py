"""How the reader does on trials that it has not seen."""

import numpy as np
import pandas as pd

from benchmarks.reader.classes.examples import Example
from benchmarks.reader.classes.trials import Trial
from noisefilter.scoring.auto.class_reader import ClassReader
from noisefilter.scoring.auto.flips import Flips

WEAK = 0.1


def outcome(trial: Trial, reader: ClassReader) -> dict[str, object]:
    example = Example.of(trial)
    flips = Flips.read(example.curves, reader)
    estimate = 1 - flips.shown.diagonal()[trial.truth].mean()
    strength = "weak" if example.strength < WEAK else "others"
    found = {"weighs down": estimate > 0, "drops": estimate > 0 and flips.proven}
    return {"kind": f"{example.kind}, {strength}", "rate": trial.noise_rate, "estimate": estimate, **found}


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

"""How the reader does on trials that it has not seen."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import average_precision_score

from benchmarks.reader.numbers.training import mean_shift
from benchmarks.reader.numbers.trials import Trial
from benchmarks.reader.sources import SYNTHETIC
from noisefilter.scoring.auto.number_reader import NumberReader


def outcome(trial: Trial, reader: NumberReader) -> dict[str, object]:
    log_odds, acts = reader.log_odds_wrong(trial.clues), reader.proves_noise(trial.clues, trial.gain)
    found = {"kind": SYNTHETIC if trial.source == SYNTHETIC else "real", "rate": trial.is_wrong.mean(), "acts": acts}
    if not trial.is_wrong.any():
        return found | {"moves the mean 1%": acts and mean_shift(trial, expit(-log_odds)) > 0.01}
    # The mixture's doubt is capped, so the size of the error orders the blatant ones.
    by_mixture = trial.clues["doubt"] + 1e-3 * trial.clues["error, in its expected size"]
    scores = {"misses": log_odds, "the mixture's misses": by_mixture}
    found |= {name: 1 - average_precision_score(trial.is_wrong, score) for name, score in scores.items()}
    return found | {"error of the rate": abs(acts * expit(log_odds).mean() - trial.is_wrong.mean())}


def summarise(outcomes: pd.DataFrame) -> pd.DataFrame:
    """The share of clean tables acted on, and the share of wrong labels that lie in tables acted on."""
    clean, noisy = (side.groupby("kind") for side in (outcomes.query("rate == 0"), outcomes.query("rate > 0")))
    columns = [
        (clean.size() + noisy.size()).rename("trials"),
        clean[["acts", "moves the mean 1%"]].mean().add_prefix("clean: "),
        noisy.apply(lambda kind: np.average(kind["acts"], weights=kind["rate"])).rename("noisy: acts"),
        noisy[["error of the rate", "misses", "the mixture's misses"]].mean(),
    ]
    return pd.concat(columns, axis=1)

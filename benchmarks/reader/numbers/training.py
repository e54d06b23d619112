"""Fit the networks of the reader of numbers to trials."""

from dataclasses import replace

import numpy as np
from scipy.special import expit
from sklearn.neural_network import MLPClassifier

from benchmarks.reader.networks import fit_network
from benchmarks.reader.numbers.trials import Trial
from noisefilter.scoring.auto.number_reader import NumberReader, side_by_side

ROWS_PER_TABLE = 250
# Of the squared error in the labels, about this share ends up in a model that is trained on them.
SHARE_LEARNED = 0.3


def train_reader(trials: list[Trial]) -> NumberReader:
    rng = np.random.default_rng(0)
    parts = [_some_rows(trial, rng) for trial in trials if trial.is_wrong.any()]
    reader = NumberReader(fit_network(MLPClassifier(), *map(np.concatenate, zip(*parts, strict=True)), 0.02, 14), [])
    summaries = np.array([reader.summary(trial.clues, trial.gain) for trial in trials])
    is_noisy = np.array([trial.is_wrong.any() for trial in trials])
    stakes = np.array([_stakes(trial, reader) for trial in trials])
    return replace(reader, noisy=fit_network(MLPClassifier(), summaries, is_noisy, stakes, 1, 80))


def _some_rows(trial: Trial, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clues, answers and weights. Doubtful rows are likelier to be drawn, and the weights undo that."""
    # A mistake about a label far from its prediction costs more, whichever way it goes.
    usual_error = np.sqrt(np.mean((trial.truth - trial.suggested) ** 2))
    cost = np.hypot((np.abs(trial.labels - trial.suggested) / usual_error).clip(max=5), 0.5)
    chance = cost * (0.1 + np.exp(-np.abs(trial.clues["doubt"]) / 3))
    chance = (chance * ROWS_PER_TABLE / chance.sum()).clip(max=1)
    drawn = rng.random(len(chance)) < chance
    return side_by_side(trial.clues)[drawn], trial.is_wrong[drawn], (cost / chance / len(chance))[drawn]


def _stakes(trial: Trial, reader: NumberReader) -> float:
    """A noisy table counts by the damage in it, and a clean one by how far a false alarm would move its mean."""
    if trial.is_wrong.any():
        return float(np.clip(damage(trial, np.ones(len(trial.labels))), 0.02, 0.6))
    return 0.3 + 10 * min(0.05, mean_shift(trial, expit(-reader.log_odds_wrong(trial.clues))))


def damage(trial: Trial, weights: np.ndarray) -> float:
    """A guess at how far the wrong labels raise a model's log squared error, which needs no model."""
    noise = np.average((trial.labels - trial.truth) ** 2, weights=weights)
    return float(np.log1p(SHARE_LEARNED * noise / np.mean((trial.truth - trial.suggested) ** 2)))


def mean_shift(trial: Trial, weights: np.ndarray) -> float:
    mean = trial.labels.mean()
    return float(abs(np.average(trial.labels, weights=weights) - mean) / max(abs(mean), trial.labels.std()))

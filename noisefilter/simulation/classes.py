"""Noise for classes, after the three mechanisms of the DENOISE chapter."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, listing
from noisefilter.preparing.cells import as_numbers
from noisefilter.preparing.columns import kind_of
from noisefilter.simulation.corruption import Corrupter, Corruption


def _flip(labels: Corrupter, rates: np.ndarray) -> Corrupter:
    for code, rate in enumerate(rates):
        rows = labels.pick(rate, among=labels.clean == code)
        labels.noisy[rows] = (code + labels.rng.integers(1, labels.n_classes, len(rows))) % labels.n_classes
    return labels


def flip_at_random(y: Any, rate: float, *, random_state: Any = None) -> Corruption:
    """Noisy completely at random (NCAR): the same share of every class gets any other class."""
    labels = Corrupter(y, "classification", random_state)
    return _flip(labels, np.full(labels.n_classes, rate)).result()


def flip_by_class(y: Any, rates: Mapping[Any, float], *, random_state: Any = None) -> Corruption:
    """Noisy at random (NAR): each class named in `rates` loses that share of its rows to any other class."""
    labels = Corrupter(y, "classification", random_state)
    if unknown := [name for name in rates if name not in labels.coding.classes]:
        raise InputError(f"There is no class {listing(unknown)}: the classes are {listing(labels.coding.classes)}.")
    return _flip(labels, np.array([rates.get(name, 0.0) for name in labels.coding.classes])).result()


def flip_to_next_class(y: Any, rate: float, *, random_state: Any = None) -> Corruption:
    """A systematic confusion: the first, third, fifth... class loses a share of its rows to the next one."""
    labels = Corrupter(y, "classification", random_state)
    for code in range(0, labels.n_classes, 2):
        labels.noisy[labels.pick(rate, among=labels.clean == code)] = (code + 1) % labels.n_classes
    return labels.result()


def flip_with_features(X: Any, y: Any, rate: float, feature_rate: float, *, random_state: Any = None) -> Corruption:
    """Noisy not at random (NNAR): flip labels at random, and disguise each flipped row as its new class.

    In each, ceil(feature_rate x columns) columns are redrawn from the new class: numbers from a normal
    distribution with its mean and deviation, other values by their frequency in it.
    """
    labels = Corrupter(y, "classification", random_state)
    _flip(labels, np.full(labels.n_classes, rate))
    features = pd.DataFrame(X).copy()
    flipped = np.flatnonzero(labels.result().wrong)
    column_ranks = labels.rng.random((len(flipped), features.shape[1])).argsort(axis=1)
    redrawn = column_ranks < ceil(round(feature_rate * features.shape[1], 9))
    for at in np.flatnonzero(redrawn.any(axis=0)):
        clean = features.iloc[:, at]
        is_number = kind_of(clean) == "number"
        column = pd.Series(as_numbers(clean), index=clean.index) if is_number else clean.copy()
        for code in range(labels.n_classes):
            rows = flipped[redrawn[:, at] & (labels.noisy[flipped] == code)]
            donors = clean[labels.clean == code].dropna()
            if len(rows) and len(donors) and is_number:
                column.iloc[rows] = labels.rng.normal(as_numbers(donors).mean(), as_numbers(donors).std(), len(rows))
            elif len(rows) and len(donors):
                column.iloc[rows] = donors.iloc[labels.rng.integers(len(donors), size=len(rows))].to_numpy()
        features.isetitem(at, column)
    return labels.result(features)

"""Noise for ordered grades."""

from typing import Any

import numpy as np

from noisefilter.simulation.corruption import Corrupter, Corruption


def move_by_frequency(y: Any, rate: float, *, random_state: Any = None) -> Corruption:
    """The OSS paper's rule: a share of rows get another grade, drawn in proportion to how common it is."""
    labels = Corrupter(y, "classification", random_state)
    chosen = labels.pick(rate)
    counts = np.bincount(labels.clean[~np.isnan(labels.clean)].astype(int))
    for grade in range(labels.n_classes):
        rows = chosen[labels.clean[chosen] == grade]
        others = np.where(np.arange(labels.n_classes) == grade, 0, counts)
        labels.noisy[rows] = labels.rng.choice(labels.n_classes, len(rows), p=others / others.sum())
    return labels.result()


def move_one_step(y: Any, rate: float, *, order: Any = None, random_state: Any = None) -> Corruption:
    """Move a share of rows one grade up or down. The lowest and highest grades can only move inwards."""
    labels = Corrupter(y, "ordinal", random_state, order)
    chosen = labels.pick(rate)
    steps = labels.rng.choice([-1, 1], len(chosen))
    moved = labels.clean[chosen] + steps
    labels.noisy[chosen] = np.where((moved < 0) | (moved >= labels.n_classes), moved - 2 * steps, moved)
    return labels.result()

"""Choose the rows, and the labels, that models are judged by."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from noisefilter.errors import InputError, listing
from noisefilter.evaluation.split import Split
from noisefilter.reading.dataset import Dataset
from noisefilter.reading.digests import row_digests

Basis = Literal["noisy labels", "trusted rows", "clean test table"]
FEWEST_TRUSTED_JUDGES = 30


@dataclass(frozen=True, eq=False)
class Judges:
    """Rows with their encoded labels. Rows of one unit are not independent."""

    basis: Basis
    table: pd.DataFrame
    labels: np.ndarray
    weights: np.ndarray
    units: np.ndarray

    @classmethod
    def best(cls, dataset: Dataset, split: Split, candidates: np.ndarray) -> "Judges":
        """A clean test table, or else the candidates that were checked at random, or else all the candidates."""
        if dataset.test is not None:
            return _test_table(dataset, dataset.test)
        trusted = cls.among(dataset, split, candidates & dataset.checked_at_random & (dataset.weights > 0))
        if len(trusted.labels) >= FEWEST_TRUSTED_JUDGES:
            return replace(trusted, basis="trusted rows")
        return cls.among(dataset, split, candidates)

    @classmethod
    def among(cls, dataset: Dataset, split: Split, candidates: np.ndarray) -> Self:
        labels = judging_labels(dataset)
        chosen = candidates & ~np.isnan(labels) & (dataset.stated_weights > 0)
        # Blocks of time are too few to count as the observations.
        units = split.units if dataset.settings.time is None else np.arange(len(chosen))
        return cls("noisy labels", dataset.table[chosen], labels[chosen], dataset.stated_weights[chosen], units[chosen])


def judging_labels(dataset: Dataset) -> np.ndarray:
    """Rows that were reviewed because they looked suspect judge with the label that they had before.

    Correcting only the labels that the filter doubts would tilt the comparison towards the filter.
    """
    if dataset.people is None:
        return dataset.encoded_labels
    picked = dataset.people.per_row("kind").isin(["relabelled", "wrong"]).to_numpy() & ~dataset.checked_at_random
    return np.where(
        picked, dataset.coding.encode(dataset.people.per_row("label_before_review")), dataset.encoded_labels
    )


def _test_table(dataset: Dataset, test: pd.DataFrame) -> Judges:
    source = dataset.source
    if test.shape == source.table.shape and (row_digests(test) == source.digest_per_row).all():
        raise InputError("The test table is the source itself. It needs rows that the models are not trained on.")
    test = test.dropna(subset=dataset.settings.target)
    given = test[dataset.settings.target]
    labels = dataset.coding.encode(given)
    if not len(test):
        raise InputError("The test table has no labelled rows.")
    if np.isnan(labels).any():
        raise InputError(
            f"The test table has labels that the source lacks: {listing(given[np.isnan(labels)].unique())}."
        )
    return Judges("clean test table", test, labels, np.ones(len(test)), np.arange(len(test)))

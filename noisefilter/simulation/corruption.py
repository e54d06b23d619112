"""What every simulator returns, and the steps they share."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from noisefilter.errors import InputError
from noisefilter.preparing.labels import LabelCoding


@dataclass(frozen=True, eq=False)
class Corruption:
    """The noisy labels, which of them are now wrong, and the features if those were changed too."""

    labels: pd.Series
    wrong: np.ndarray
    features: pd.DataFrame | None = None


class Corrupter:
    """Holds a column of labels in encoded form while a simulator changes some of them."""

    def __init__(self, y: Any, task: str, random_state: Any, order: Any = None) -> None:
        self.given = pd.Series(y)
        self.coding = LabelCoding.learn(self.given, task, order)
        self.clean = self.coding.encode(self.given)
        self.noisy = self.clean.copy()
        self.n_classes = len(self.coding.classes)
        self.rng = np.random.default_rng(random_state)
        if np.nanmin(self.clean) == np.nanmax(self.clean):
            raise InputError("Every label is the same, so there is no wrong value to give a row.")

    def pick(self, rate: float, among: np.ndarray | None = None) -> np.ndarray:
        """Choose ceil(rate x size) of the labelled rows, or of those marked."""
        if not 0 <= rate <= 1:
            raise InputError(f"The noise rate must lie between 0 and 1, not {rate}.")
        candidates = np.flatnonzero(~np.isnan(self.clean) if among is None else among)
        # Rounding first keeps 0.07 x 100 = 7.000000000000001 from becoming 8.
        return self.rng.choice(candidates, ceil(round(rate * len(candidates), 9)), replace=False)

    def result(self, features: pd.DataFrame | None = None) -> Corruption:
        wrong = (self.noisy != self.clean) & ~np.isnan(self.clean)
        if self.coding.task == "regression":
            return Corruption(pd.Series(self.noisy, index=self.given.index, name=self.given.name), wrong, features)
        labels = self.given.copy()
        labels.iloc[np.flatnonzero(wrong)] = self.coding.decode(self.noisy[wrong])
        return Corruption(labels, wrong, features)

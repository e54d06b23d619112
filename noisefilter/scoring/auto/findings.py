"""What a noise model says about some rows."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

import numpy as np

# Rows that predict each other spread the agreement about 1.4 times as widely as its standard error says.
STANDARD_ERRORS_FOR_SIGNAL = 3.5


@dataclass(frozen=True, eq=False)
class Findings:
    """One entry per row.

    Attributes
    ----------
    chance_wrong
        Under the noise for which there is evidence, and so 0 where there is none, unless a number is wild.
    suspicion
        The surprise at the label in bits, allowing for some noise of every kind, so it ranks all rows.
    weight
        What the row is worth in training, if it is kept.
    suggested
        The likeliest true label, encoded.
    expected_error, expected_squared_error
        How far the label is from the truth. A wrong class is 1 away.
    squared_residual
        How far the label is from the prediction, squared.
    evidence
        Further columns for the decisions.
    """

    chance_wrong: np.ndarray
    suspicion: np.ndarray
    weight: np.ndarray
    suggested: np.ndarray
    expected_error: np.ndarray
    expected_squared_error: np.ndarray
    squared_residual: np.ndarray
    evidence: dict[str, np.ndarray]

    @classmethod
    def gather(cls, parts: list["Findings"], positions: np.ndarray) -> "Findings":
        """Join findings on parts of a table. `positions` says where in it each of their rows belongs."""
        order = np.argsort(positions)

        def join(columns: Iterable[np.ndarray]) -> np.ndarray:
            return np.concatenate(list(columns))[order]

        arrays = {field.name: join(getattr(part, field.name) for part in parts) for field in fields(cls)[:-1]}
        return cls(**arrays, evidence={name: join(part.evidence[name] for part in parts) for name in parts[0].evidence})


def beats_chance(predicted: np.ndarray, given: np.ndarray) -> bool:
    """Whether out-of-fold predictions agree with the labels clearly more than with shuffled ones.

    Both are (rows, columns).
    """
    predicted, given = predicted - predicted.mean(axis=0), given - given.mean(axis=0)
    variance = ((predicted.T @ predicted) * (given.T @ given)).sum() / len(given)
    return bool((predicted * given).sum() > STANDARD_ERRORS_FOR_SIGNAL * np.sqrt(variance) + 1e-9)

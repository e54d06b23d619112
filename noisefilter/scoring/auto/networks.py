"""Small trained networks that ship with the package. docs/development.md says how to train them again."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

WEIGHTS = Path(__file__).with_name("weights")

# A matrix per layer, whose last row holds the intercepts.
Network = list[np.ndarray]


@dataclass(frozen=True, eq=False)
class Networks:
    """Each field of a subclass is a `Network`."""

    shipped: ClassVar[Path]

    @classmethod
    @cache
    def load(cls, path: Path | None = None) -> Self:
        with np.load(path or cls.shipped) as layers:
            return cls(*([layers[key] for key in sorted(layers) if key.startswith(each.name)] for each in fields(cls)))

    def save(self, path: Path) -> None:
        layers = {f"{name} {at}": layer for name, network in vars(self).items() for at, layer in enumerate(network)}
        np.savez(path, **layers)


def output(network: Network, values: np.ndarray) -> np.ndarray:
    for layer in network:
        sums = values @ layer[:-1] + layer[-1]
        values = sums.clip(min=0)
    return sums[..., 0]

"""Corrupt labels in known ways, to try a filter on a table where the truth is known."""

from noisefilter.simulation.classes import flip_at_random, flip_by_class, flip_to_next_class, flip_with_features
from noisefilter.simulation.corruption import Corruption
from noisefilter.simulation.grades import move_by_frequency, move_one_step
from noisefilter.simulation.numbers import DISTRIBUTIONS, add_noise, shift_decimal_point, swap_labels

__all__ = [
    "DISTRIBUTIONS",
    "Corruption",
    "add_noise",
    "flip_at_random",
    "flip_by_class",
    "flip_to_next_class",
    "flip_with_features",
    "move_by_frequency",
    "move_one_step",
    "shift_decimal_point",
    "swap_labels",
]

"""Lay the selection curve out in pixels. The template draws it as inline SVG."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

WIDTH, HEIGHT = 460, 280
LEFT, RIGHT, TOP, BOTTOM = 56, 16, 24, 44


@dataclass(frozen=True)
class Chart:
    lines: dict[str, str]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    marker: float
    box: tuple[int, int, int, int] = (LEFT, TOP, WIDTH - RIGHT, HEIGHT - BOTTOM)
    size: tuple[int, int] = (WIDTH, HEIGHT)


def curve_chart(curve: pd.DataFrame, columns: list[str], rho_star: float) -> Chart:
    """Plot columns against rho, with a marker at rho*."""
    values = curve[columns].to_numpy()
    # B_T and F dive where few rows are left, which would flatten the part that matters.
    x_ticks = round_ticks(curve["rho"].min(), 1.0)
    y_ticks = round_ticks(max(values.min(), -max(abs(values.max()), 0.1)), values.max())

    def x_of(rho: np.ndarray | float) -> np.ndarray:
        return np.round(np.interp(rho, x_ticks[[0, -1]], [LEFT, WIDTH - RIGHT]), 1)

    def y_of(value: np.ndarray) -> np.ndarray:
        return np.round(np.interp(value, y_ticks[[0, -1]], [HEIGHT - BOTTOM, TOP]), 1)

    lines = {}
    for name in columns:
        shown = curve[curve[name] >= y_ticks[0]]
        lines[name] = " ".join(f"{x},{y}" for x, y in zip(x_of(shown["rho"]), y_of(shown[name]), strict=True))
    return Chart(lines, _labelled(x_of(x_ticks), x_ticks), _labelled(y_of(y_ticks), y_ticks), float(x_of(rho_star)))


def round_ticks(low: float, high: float) -> np.ndarray:
    """About five round numbers that enclose the range."""
    rough = (high - low or 1.0) / 5
    magnitude = 10 ** np.floor(np.log10(rough))
    step = magnitude * next(factor for factor in (1, 2, 5, 10) if factor * magnitude >= rough)
    first, last = np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9)
    return np.arange(first, max(last, first + 1) + 1) * step + 0.0


def _labelled(pixels: np.ndarray, ticks: np.ndarray) -> list[tuple[float, str]]:
    return [(float(pixel), f"{tick:.6g}") for pixel, tick in zip(pixels, ticks, strict=True)]

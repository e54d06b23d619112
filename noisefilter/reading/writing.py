"""Write a frame for a person or another program."""

import os
from pathlib import Path

import pandas as pd

from noisefilter.errors import InputError

OUTPUT_SUFFIXES = (".csv", ".parquet")


def check_destination(destination: Path, *inputs: str | Path) -> None:
    """Refuse a bad output path before any work is done."""
    if destination.suffix.lower() not in OUTPUT_SUFFIXES:
        raise InputError(f"Cannot write {destination.name}: the name must end in {' or '.join(OUTPUT_SUFFIXES)}.")
    if not destination.parent.is_dir():
        raise InputError(f"Cannot write {destination}: there is no folder {destination.parent}.")
    if destination.exists() and any(Path(path).exists() and destination.samefile(path) for path in inputs):
        raise InputError(f"{destination} is the input, which is never changed. Choose another name.")


def write_table(table: pd.DataFrame, destination: Path) -> None:
    """Write whole or not at all."""
    partial = destination.with_name(f".{destination.name}.{os.getpid()}.partial")
    try:
        if destination.suffix.lower() == ".parquet":
            table.to_parquet(partial, index=False)
        else:
            safe_for_spreadsheets(table).to_csv(partial, index=False)
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


def safe_for_spreadsheets(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    safe = table.apply(lambda column: column if column.dtype.kind in "biufMm" else _defused(column.astype("str")))
    return safe.set_axis(_defused(pd.Series(table.columns.map(str))), axis=1)


def _defused(text: pd.Series) -> pd.Series:
    is_formula = text.str.match(r"(?s)[=+\-@\t\r].") & ~text.str.fullmatch(r"[+-]+[\d.,]*(?:[eE][+-]?\d+)?")
    return text.mask(is_formula, "'" + text)

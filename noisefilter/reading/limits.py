"""The largest tables that are read. Each limit is checked before the work that it guards."""

from noisefilter.errors import InputError

MOST_COLUMNS = 50_000
MOST_CELLS = 1_000_000_000
MOST_TEXT_BYTES = 10 * 10**9
# Workbooks, JSON and ARFF become one Python object per cell on the way in.
MOST_CELL_BY_CELL_BYTES = 2 * 10**9


def check_shape(name: str, n_rows: int, n_columns: int) -> None:
    if n_columns > MOST_COLUMNS:
        raise InputError(f"{name} has {n_columns:,} columns, and at most {MOST_COLUMNS:,} are supported.")
    if n_rows * n_columns > MOST_CELLS:
        raise InputError(
            f"{name} has {n_rows:,} rows of {n_columns:,} columns, and at most {MOST_CELLS:,} cells are supported. "
            "Split it by rows."
        )


def check_size(name: str, n_bytes: int, most: int) -> None:
    if n_bytes > most:
        raise InputError(
            f"{name} holds over {most / 10**9:.0f} GB uncompressed, the limit for its format. "
            "Save it as Parquet, or split it by rows."
        )

"""Read a CSV or Parquet file into a frame."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from noisefilter.errors import InputError, listing


def read_table(source: str | Path, *, as_text: tuple[str, ...] = ()) -> pd.DataFrame:
    """Return the table on an index of row positions. CSV columns in `as_text` are never read as numbers."""
    path = Path(source)
    if not path.is_file():
        raise InputError(f"There is no file {str(source)!r}.")
    try:
        table = pd.read_parquet(path) if path.suffix.lower() in (".parquet", ".pq") else _read_csv(path, as_text)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read {path.name}: {error}") from error
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    if table.columns.has_duplicates:
        raise InputError(f"{path.name} repeats column names: {listing(table.columns[table.columns.duplicated()])}.")
    if not len(table):
        raise InputError(f"{path.name} has no rows.")
    return table


def _read_csv(path: Path, as_text: tuple[str, ...]) -> pd.DataFrame:
    conversion = csv.ConvertOptions(column_types=dict.fromkeys(as_text, pa.string()))
    table = csv.read_csv(path, parse_options=csv.ParseOptions(newlines_in_values=True), convert_options=conversion)
    if undecoded := [field.name for field in table.schema if pa.types.is_binary(field.type)]:
        raise InputError(f"{path.name} is not UTF-8 text (see column {undecoded[0]!r}). Save it as UTF-8.")
    frame = table.to_pandas(date_as_object=False)
    # In a column of words, only a blank is a gap: "None" and "NA" may be real classes.
    return frame.apply(lambda column: column.mask(column == "") if column.dtype == "str" else column)

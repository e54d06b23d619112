"""The one way in for a table: on its own, or read the way an earlier one was."""

from pathlib import Path

import pandas as pd

from noisefilter.errors import InputError
from noisefilter.preparing.names import match_names
from noisefilter.preparing.schema import Schema, read_in_style
from noisefilter.reading.formats import read_raw
from noisefilter.reading.header import Expected
from noisefilter.reading.interpreting import Roles, Table, interpret, presumed_style, stated_styles, stray_notes
from noisefilter.reading.raw import RawTable
from noisefilter.settings import ReadingOptions


def read_table(source: str | Path, options: ReadingOptions | None = None) -> Table:
    """Read a table in which no column plays a special part. `load_dataset` reads one that has labels."""
    options = options or ReadingOptions()
    return interpret(read_raw(source, options, Expected()), options, Roles())


def read_like(
    source: str | Path,
    schema: Schema,
    earlier: ReadingOptions,
    given: ReadingOptions | None = None,
    *,
    optional: str | None = None,
) -> Table:
    """Read new rows, labels or reviews for a table that was read with the `earlier` options.

    Columns that the schema knows take its names and forms. Others stay as the file has them, and absent ones are for
    the caller to miss. `given` holds options for this file alone. `optional` names the one column, usually the label,
    that a file without a header may leave out.
    """
    given = given or ReadingOptions()
    # The header is found by its names, wherever it is this time.
    inherited = {name: getattr(given, name) or getattr(earlier, name) for name in ("delimiter", "encoding")}
    inherited["quotes"] = earlier.quotes if given.quotes is None else given.quotes
    raw = read_raw(source, given.model_copy(update=inherited), Expected(schema.names, earlier.sheet))
    cells = _under_known_names(raw, schema, optional, Path(source).name, by_position=given.header_row == 0)

    schema = schema.extended(given.missing, given.not_missing)
    readings = schema.read(cells, stated_styles(given))
    for name, reading in readings.items():
        if reading.doubt is not None:
            readings[name] = read_in_style(cells[name], reading.form, presumed_style(reading, raw), schema.missing)
    values = cells | {name: reading.checked() for name, reading in readings.items()}
    notes = raw.notes + stray_notes(readings)
    return Table(pd.DataFrame(values, copy=False), pd.DataFrame(raw.columns, copy=False), schema, notes)


def _under_known_names(
    raw: RawTable, schema: Schema, optional: str | None, file_name: str, *, by_position: bool
) -> dict[str, pd.Series]:
    names, columns = list(raw.columns), list(raw.columns.values())
    if not raw.has_header and (by_position or Expected(schema.names).has_no_header):
        columns += raw.blank_at_end[: max(0, len(schema.names) - len(columns))]
        names = [name for name in schema.names if name != optional or len(columns) == len(schema.names)]
        if len(names) != len(columns):
            raise InputError(
                f"{file_name} has no header and {len(columns)} columns, but the earlier table had "
                f"{len(schema.names)}. Give it the same columns, or a header."
            )
    else:
        known_as = {found: name for name, found in match_names(schema.names, names).items()}
        names = [known_as.get(name, name) for name in names]
    return {name: column.rename(name) for name, column in zip(names, columns, strict=True)}

"""Cut the table out of a grid that people have edited: name its columns, and drop the rows that are not data."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd

from noisefilter.reading.header import Header
from noisefilter.reading.raw import RawTable, unique_names
from noisefilter.reading.totals import holds_totals, total_word


def table_from_grid(columns: list[pd.Series], header: Header) -> RawTable:
    """`columns` holds the cells below the header."""
    notes = list(header.notes)
    if header.names is None:
        written, names = [""] * len(columns), [f"column_{position + 1}" for position in range(len(columns))]
    else:
        written = [*header.names, *[""] * len(columns)][: len(columns)]
        names = unique_names(written, notes)

    kept = ~_rows_where_all(columns, [""] * len(columns))
    if empty := int((~kept[: np.flatnonzero(kept).max(initial=0)]).sum()):
        notes.append(f"Skipped {empty:,} empty row{'s' * (empty > 1)} inside the table.")
    if (is_header := kept & _rows_where_all(columns, written)).any():
        notes.append(f"Skipped the header where it is repeated ({is_header.sum():,} times).")
        kept &= ~is_header
    if kept.sum() > 2:
        last = int(np.flatnonzero(kept)[-1])
        first_filled = next(column for column in columns if not _is_empty(column[last : last + 1]))
        word = total_word(first_filled, last)
        if word and holds_totals(first_filled[kept], (column[kept] for column in columns)):
            notes.append("Skipped the last row, which holds totals.")
            kept[last] = False
        elif word:
            notes.append(f"Kept the last row, {word!r}, since it holds no sums. If it is not data, delete it.")
    if not kept.all():
        columns = [column[kept].reset_index(drop=True) for column in columns]
    named = {name: column.rename(name) for name, column in zip(names, columns, strict=True)}
    blank = [
        name for name, heading in zip(names, written, strict=True) if not heading.strip() and _is_empty(named[name])
    ]
    if header.names is not None:
        return RawTable({name: column for name, column in named.items() if name not in blank}, notes)
    # Without a header, a column between others keeps its place even when it is empty.
    blank_at_end = [named.pop(name) for name in takewhile(blank.__contains__, reversed(names))]
    notes.append(f"There is no header, so the columns are named column_1 to column_{len(named)}.")
    return RawTable(named, notes, has_header=False, blank_at_end=blank_at_end)


def _rows_where_all(columns: list[pd.Series], spellings: Sequence[str]) -> np.ndarray:
    """Mark the rows that read exactly so. Each column looks only at the rows that the earlier ones left."""
    marked = np.ones(len(columns[0]) if columns else 0, dtype=bool)
    for column, spelling in zip(columns, spellings, strict=True):
        if not marked.any():
            break
        cells = column if marked.all() else column[marked]
        marked[marked.copy()] = _reads(cells, spelling.strip())
    return marked


def _reads(cells: pd.Series, spelling: str) -> np.ndarray:
    same = cells.str.strip() == spelling if cells.dtype == "str" else False
    return np.asarray((cells.isna() & (spelling == "")) | same)


def _is_empty(column: pd.Series) -> bool:
    return bool(_reads(column[:100], "").all() and _reads(column, "").all())

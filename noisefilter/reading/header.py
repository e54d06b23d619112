"""Find the column names and the first row of data among the first rows of a sheet or a text file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from noisefilter.errors import InputError
from noisefilter.preparing.cells import folded
from noisefilter.preparing.gaps import GAP_WORDS

ROWS_SEARCHED = 200
_POSITIONAL_NAME = re.compile(r"column_\d+")
_NUMBER_OR_DATE = re.compile(r"[-+\N{MINUS SIGN}($€£.]*\d[\d.,:/'\s-]*(?:e[+-]?\d+|t[\d:.+z-]+)?[%)€]?")


@dataclass(frozen=True)
class Expected:
    """What the caller knows beforehand: names that the header should have, and the sheet of an earlier file."""

    names: Sequence[str] = ()
    sheet: str | None = None

    @property
    def has_no_header(self) -> bool:
        return bool(self.names) and all(_POSITIONAL_NAME.fullmatch(name) for name in self.names)


@dataclass(frozen=True)
class Header:
    """`names` is None when the file has no header. `data_start` counts rows from 0."""

    names: list[str] | None
    data_start: int
    notes: list[str] = field(default_factory=list)


def find_header(rows: Sequence[Sequence[str]], expected: Expected, header_row: int | None) -> Header:
    """`header_row` counts from 1, and 0 says that there is none."""
    if not any(cell.strip() for row in rows for cell in row):
        return Header(None, len(rows))
    head, notes = _Head(rows), []
    if header_row is None:
        at = head.row_with_names(expected.names)
        if at is None:
            at = head.row_that_looks_like_names(expected.has_no_header)
            if at is not None and not head.value_columns:
                notes.append(f"Took row {at + 1} for the header. If it is data, give --no-header.")
    else:
        at = header_row - 1 if header_row else None
        if at is not None and at not in head.used:
            raise InputError(f"Row {header_row} is empty, so it cannot be the header. --header-row counts from 1.")

    top = at if at is not None else next(row for row in head.used if head.is_full(row) or head.n_values(row))
    if skipped := sum(row < top for row in head.used):
        notes.append(f"Skipped {skipped} row{'s' * (skipped > 1)} above the table, which starts in row {top + 1}.")
    if at is None:
        return Header(None, top, notes)
    below = [row for row in head.used if row > at]
    if len(below) > 2 and head.holds_units(below[0]):
        return Header(
            list(rows[at]), below[0] + 1, [*notes, f"Skipped row {below[0] + 1}, which holds units or notes."]
        )
    return Header(list(rows[at]), at + 1, notes)


class _Head:
    """The first rows, judged against the lower half of them, which is taken to be data."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self.cells = [{at: folded(cell) for at, cell in enumerate(row) if cell.strip()} for row in rows]
        self.used = [row for row, cells in enumerate(self.cells) if cells]
        body = [self.cells[row] for row in self.used[len(self.used) // 2 :][-30:]]
        self.usual_fill = median(map(len, body))
        self.usual_last_column = median(map(max, body))
        balance: Counter[int] = Counter()
        for cells in body:
            for column, cell in cells.items():
                balance[column] += 0 if cell in GAP_WORDS else 1 if _NUMBER_OR_DATE.fullmatch(cell) else -1
        self.value_columns = {column for column, lead in balance.items() if lead > 0}

    def row_with_names(self, names: Sequence[str]) -> int | None:
        # A small number may be a column's position rather than its name, and could be anywhere in the data.
        wanted = {folded(name) for name in names if not (name.isdecimal() and int(name) <= self.usual_fill + 1)}
        first_full = next(row for row in self.used if self.is_full(row))
        ranks = {}
        for row in self.used:
            found = [column for column, cell in self.cells[row].items() if cell in wanted]
            # Names can be numbers, such as years, but then they come first and the label's name does not recur.
            if found and (not self.is_data(row) or (row == first_full and not self.recurs(row, found[0]))):
                ranks[row] = len(found), self.is_full(row), max(self.cells[row]) >= self.usual_last_column
        return max(ranks, key=ranks.__getitem__, default=None)

    def row_that_looks_like_names(self, expects_none: bool) -> int | None:
        first_full = next(row for row in self.used if self.is_full(row))
        cells = self.cells[first_full]
        if len(cells) > 2 and list(cells.values()) == [str(position) for position in range(len(cells))]:
            return first_full  # as pandas writes a frame made from an array
        if not self.value_columns:
            recurring = sum(self.recurs(first_full, column) for column in cells)
            return None if expects_none or recurring > len(cells) / 2 else first_full
        first_data = next((row for row in self.used if self.is_data(row)), len(self.cells))
        above = [row for row in self.used if row < first_data and self.is_full(row) and self.n_words(row)]
        return max(above, key=lambda row: len(self.cells[row]), default=None)

    def holds_units(self, row: int) -> bool:
        if self.n_values(row) or not self.n_words(row):
            return False
        text = [at for at, cell in self.cells[row].items() if at not in self.value_columns and cell not in GAP_WORDS]
        return not text or (self.n_words(row) > 1 and not any(self.recurs(row, column) for column in text))

    def is_full(self, row: int) -> bool:
        return len(self.cells[row]) > self.usual_fill / 2

    def is_data(self, row: int) -> bool:
        return self.is_full(row) and self.n_values(row) > self.n_words(row)

    def n_values(self, row: int) -> int:
        return sum(bool(_NUMBER_OR_DATE.fullmatch(cell)) for cell in self._in_value_columns(row))

    def n_words(self, row: int) -> int:
        """Words where the rows below have numbers or dates."""
        return sum(cell not in GAP_WORDS for cell in self._in_value_columns(row)) - self.n_values(row)

    def recurs(self, row: int, column: int) -> bool:
        return any(cells.get(column) == self.cells[row][column] for cells in self.cells[row + 1 :])

    def _in_value_columns(self, row: int) -> list[str]:
        return [cell for column, cell in self.cells[row].items() if column in self.value_columns]

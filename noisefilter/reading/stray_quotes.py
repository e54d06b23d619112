"""Notice the rows that two stray quotes have joined into one cell, which leaves no row uneven."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pandas as pd

from noisefilter.errors import InputError
from noisefilter.preparing.recognition import FEW_VALUES
from noisefilter.reading.text import TextFile

NO_QUOTES_ADVICE = 'If " is an ordinary character in this file, give --no-quotes.'
_DIGITS = re.compile(r"-?\d+")
_SAMPLE_SIZE = 1000
# Fewer lines than this can resemble rows by chance, in a column that is full of prose.
_LINES_BEYOND_CHANCE = 3


@dataclass(frozen=True)
class _Usual:
    """What a column's cells look like: the values themselves if they are few, or else their pattern of digits."""

    spellings: set[str]
    are_patterns: bool

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        cells = column[:_SAMPLE_SIZE].dropna()
        values = set(cells)
        if len(values) <= min(FEW_VALUES, len(cells) / 2):
            return cls(values, are_patterns=False)
        return cls({_DIGITS.sub("0", value) for value in values}, are_patterns=True)

    def fits(self, field: str) -> bool:
        return (_DIGITS.sub("0", field) if self.are_patterns else field) in self.spellings


def check_no_rows_are_swallowed(text: TextFile, columns: list[pd.Series], delimiter: str) -> None:
    if not _has_a_quote(text):
        return
    usual: list[_Usual] = []
    for position, column in enumerate(columns):
        multi_line = column[column.str.contains(r"[\r\n]")]
        suspects = multi_line[multi_line.str.contains(delimiter, regex=False)]
        if not len(suspects):
            continue
        usual = usual or [_Usual.of(other) for other in columns]
        n_rows = suspects.apply(_n_rows_inside, args=(position, usual, delimiter))
        is_prose = (n_rows > 0).sum() <= len(multi_line) / 2
        if len(found := suspects[n_rows >= (_LINES_BEYOND_CHANCE if is_prose else 1)]):
            raise _swallowed_rows_error(text, found.iloc[0])


def _has_a_quote(text: TextFile) -> bool:
    with text.open() as stream:
        return any(b'"' in block for block in iter(lambda: stream.read(1 << 20), b""))


def _n_rows_inside(cell: str, position: int, usual: list[_Usual], delimiter: str) -> int:
    """How many of the cell's lines read as rows of the table, or 0 unless most of them have a row's width."""
    lines = list(_as_rows(cell, position, len(usual), delimiter))
    even = [fields for fields in lines if len(fields) == len(usual)]
    if len(even) <= len(lines) / 2:
        return 0
    return sum(any(usual[at].fits(field) for at, field in enumerate(fields) if at != position) for fields in even)


def _as_rows(cell: str, position: int, width: int, delimiter: str) -> Iterator[list[str]]:
    """The first line would be the end of a row and the last the start of one, so both are padded."""
    first, *inner, last = (line.split(delimiter.strip(" ") or None) for line in re.split(r"[\r\n]+", cell))
    yield [""] * position + first
    yield from inner
    yield last + [""] * (width - position - 1)


def _swallowed_rows_error(text: TextFile, cell: str) -> InputError:
    lines, content = cell.encode().splitlines(keepends=True), text.read()
    start = content.find(b'"' + b"".join(lines[: min(2, max(1, len(lines) - 1))]).replace(b'"', b'""'))
    where = f"Line {len(content[: start + 1].splitlines()):,}" if start >= 0 else "A row"
    return InputError(
        f"{where} of {text.path.name} opens a quote that makes one cell of {len(lines):,} lines, which look like rows "
        f"of the table: {cell[:60]!r}. {NO_QUOTES_ADVICE} If they are one cell, give --quotes."
    )

"""Read CSV, TSV and space-separated text into columns of text."""

import csv
import re
from codecs import BOM_UTF8, getincrementaldecoder
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from noisefilter.errors import InputError
from noisefilter.preparing.names import match_names
from noisefilter.reading.grid import table_from_grid
from noisefilter.reading.header import ROWS_SEARCHED, Expected, Header, find_header
from noisefilter.reading.limits import MOST_TEXT_BYTES, check_shape
from noisefilter.reading.raw import RawTable
from noisefilter.reading.stray_quotes import NO_QUOTES_ADVICE, check_no_rows_are_swallowed
from noisefilter.reading.text import TextFile, open_text, wrong_encoding
from noisefilter.settings import RUNS_OF_SPACES, ReadingOptions

_HEAD_BYTES = 1 << 22
_SNIFFED_LINES, _SNIFFED_CHARACTERS = 60, 50_000
_MOST_FOOTER_LINES = 10
# Files with commas between fields come from places that write 1,234.5. Those with semicolons come from anywhere.
_ENGLISH_MARKS = {",": ".,", ";": ""}
# Strongest first: commas occur inside fields far more often than tabs do.
_MARKS = "\t;|,"
_QUOTED = rb'("[^"]*")'


@dataclass(frozen=True)
class _Head:
    """The first rows, and the byte at which each starts. `starts` ends with the byte after the last."""

    rows: list[list[str]]
    starts: list[int]


def read_delimited(path: Path, options: ReadingOptions, expected: Expected) -> RawTable:
    text = open_text(path, options.encoding, MOST_TEXT_BYTES)
    quotes = options.quotes is not False
    delimiter = options.delimiter or _sniff(text, expected, quotes)
    text = _without_padding(text, delimiter, quotes)
    delimiter = " " if delimiter == RUNS_OF_SPACES else delimiter

    head = _read_head(text, delimiter, quotes, ROWS_SEARCHED + (options.header_row or 0))
    check_shape(path.name, 0, max(map(len, head.rows), default=0))
    header = find_header(head.rows, expected, options.header_row)
    body = [row for row in head.rows[header.data_start :] if "".join(row).strip()]
    if not body:
        return RawTable({})
    if options.delimiter is None and not match_names(expected.names, header.names or []):
        _check_split(body, delimiter, path.name)
    header, width = _fit_header(header, body, delimiter)
    columns, footer = _read_body(text, head.starts[header.data_start], delimiter, quotes, width, head)
    check_shape(path.name, len(columns[0]), width)
    if quotes:
        _check_last_quote_is_closed(text, columns[-1])
    if options.quotes is None:
        check_no_rows_are_swallowed(text, columns, delimiter)

    table = table_from_grid(columns, header)
    table.notes += text.notes + [f"Skipped the text below the table: {line[:60]!r}." for line in footer[:1]]
    table.english_marks = _ENGLISH_MARKS.get(delimiter, table.english_marks)
    return table


def _first_lines(text: TextFile) -> list[bytes]:
    head = text.read(0, _HEAD_BYTES)
    lines = head.splitlines(keepends=True)
    return lines[:-1] if len(head) == _HEAD_BYTES and len(lines) > 1 else lines


def _decoded(line: bytes) -> str:
    return getincrementaldecoder("utf-8")().decode(line.removeprefix(BOM_UTF8))


def _sniff(text: TextFile, expected: Expected, quotes: bool) -> str:
    lines = [_decoded(line).replace("\0", "").strip(" \r\n") for line in _first_lines(text)[:_SNIFFED_LINES]]
    share = _SNIFFED_CHARACTERS // max(1, len(lines[-1]) if lines else 1)
    # Aligned columns would seem to have a different number of fields in each row.
    sample = re.sub(" +", " ", "\n".join(lines[: max(3, share)]))
    sample = sample if quotes else sample.replace('"', "")
    if len(possible := _possible(sample, expected)) == 1:
        return possible[0]
    from clevercsv import Detector  # takes longer to load than most files take to read

    dialect = Detector().detect(sample, delimiters=possible) if sample.strip() else None
    delimiter = dialect.delimiter if dialect and dialect.delimiter else ","
    return RUNS_OF_SPACES if delimiter == " " else delimiter


def _possible(sample: str, expected: Expected) -> list[str]:
    """The delimiters on the line that names the label. In the rows, prose and vectors can outnumber them."""
    names = "|".join(re.escape(name) for name in expected.names[:10])
    field = rf' ?"? ?(?:{names}) ?"? ?'
    line = re.search(rf"(?im)^(?:.*[{_MARKS}]{field}(?:[{_MARKS}].*)?|{field}[{_MARKS}].*)$", sample)
    if line and names:
        return [mark for mark in _MARKS if mark in line[0]]
    # A tab on every line outranks spaces, however evenly prose and vectors hold them.
    return [*_MARKS] if all("\t" in row for row in sample.split("\n") if row) else [*_MARKS, " "]


def _check_split(body: list[list[str]], delimiter: str, file_name: str) -> None:
    """With no names to confirm the delimiter, a stronger one left inside the fields means that it may be wrong."""
    for mark in _MARKS[: min(_MARKS.index(","), f"{_MARKS} ".index(delimiter))]:
        if sum(mark in "".join(row) for row in body) > max(1, 0.9 * len(body)):
            raise InputError(
                f"The fields of {file_name} could be split at {delimiter!r} or at {mark!r}. Choose with --delimiter."
            )


def _without_padding(text: TextFile, delimiter: str, quotes: bool) -> TextFile:
    """Arrow knows neither runs of spaces, nor a space between a delimiter and an opening quote."""
    if delimiter == RUNS_OF_SPACES:
        content = text.read().removeprefix(BOM_UTF8).replace(b"\t", b" ")
        kept = _QUOTED if quotes else rb"((?!))"
        return replace(text, content=re.sub(kept + rb"|(?<![^\r\n]) +| +(?![^ \r\n])", rb"\1", content))
    if delimiter == " " or not quotes:
        return text
    padded_quote = re.escape(delimiter.encode()) + rb' +"'
    if not re.search(padded_quote, re.sub(rb'(?<! )"(?:[^"]|"")*"', b"", text.read(0, 1 << 16))):
        return text
    padding = rb"(?<=" + re.escape(delimiter.encode()) + rb") +"
    return replace(text, content=re.sub(_QUOTED + b"|" + padding, rb"\1", text.read()))


def _read_head(text: TextFile, delimiter: str, quotes: bool, n_rows: int) -> _Head:
    lines = _first_lines(text)
    line_starts = [0, *accumulate(map(len, lines))]
    csv.field_size_limit(max(csv.field_size_limit(), _HEAD_BYTES))
    reader = csv.reader(
        map(_decoded, lines), delimiter=delimiter, quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    )
    head = _Head([], [0])
    for row in islice(reader, n_rows):
        head.rows.append(row)
        head.starts.append(line_starts[reader.line_num])
    return head


def _fit_header(header: Header, body: list[list[str]], delimiter: str) -> tuple[Header, int]:
    """Return the header and the number of fields that every row must have."""
    width = Counter(map(len, body)).most_common(1)[0][0]
    if header.names is None:
        return header, width
    n_names = len(header.names)
    # A delimiter at the end of the header alone, or of the rows alone, adds nothing.
    if not "".join([*header.names[width:], *(cell for row in body for cell in row[n_names:])]).strip():
        return header, width
    if width == n_names + 1 and delimiter in " \t":  # R writes no name above its row names
        return replace(header, names=["", *header.names]), width
    return header, n_names


def _read_body(
    text: TextFile, start: int, delimiter: str, quotes: bool, width: int, head: _Head
) -> tuple[list[pd.Series], list[str]]:
    """Return the columns, and any lines of prose below them."""
    footer, faults = _footer(text, delimiter), []
    skipped = []

    def on_uneven_row(row: arrow_csv.InvalidRow) -> str:
        line = row.text.strip()
        if line in footer:
            skipped.append(line)
        elif line.strip(f"{delimiter} \t\x1a"):
            faults.append(row)
            return "error"
        return "skip"

    names = [str(position) for position in range(width)]
    # Arrow needs whole rows within a block, and makes one array per column and block.
    block_size = max(_HEAD_BYTES, min(1 << 28, 1000 * head.starts[-1] // len(head.rows)))
    try:
        with text.open() as stream:
            stream.seek(start)
            table = arrow_csv.read_csv(
                stream,
                arrow_csv.ReadOptions(column_names=names, block_size=block_size),
                arrow_csv.ParseOptions(
                    delimiter=delimiter,
                    quote_char='"' if quotes else False,
                    newlines_in_values=True,
                    invalid_row_handler=on_uneven_row,
                ),
                # As text, since Arrow's own guess would turn the code 007 into 7 and 1.234,5 into nothing.
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.large_string()), null_values=[""], strings_can_be_null=True
                ),
            )
    except pa.ArrowInvalid as error:
        if faults:
            raise _uneven_row_error(text, faults[0], delimiter) from error
        if "UTF8" in str(error):
            raise wrong_encoding(text.path) from error
        if "straddl" in str(error):
            raise InputError(
                f"{text.path.name} has a quote that is never closed, or a row of over 4 MB. {NO_QUOTES_ADVICE}"
            ) from error
        raise
    return [pd.Series(column, dtype="str") for column in table.columns], skipped


def _footer(text: TextFile, delimiter: str) -> list[str]:
    """The last lines, as far back as they are prose. A last line with no line end may be a row that was cut off."""
    tail = text.read(-(1 << 14)).decode(errors="replace")
    lines = [line.strip() for line in tail.splitlines() if line.strip()][-_MOST_FOOTER_LINES:]
    prose = []
    for line in reversed(lines):
        is_marked = line.startswith(("#", "```"))
        if not is_marked and (delimiter in line or not tail.endswith(("\n", "\r")) or not re.search(r"[^\W\d]", line)):
            break
        prose.append(line)
    return prose


def _uneven_row_error(text: TextFile, row: arrow_csv.InvalidRow, delimiter: str) -> InputError:
    content, written = text.read(), row.text.encode()
    found = re.search(rb"(?<![^\r\n])" + re.escape(written[:1000]) + rb"(?![^\r\n])" * (len(written) <= 1000), content)
    where = f"Line {len(content[: found.start() + 1].splitlines()):,}" if found else "A row"
    if row.actual_columns < row.expected_columns and content.rstrip().endswith(written.rstrip()):
        advice = "The file seems to be cut off, or a quote is never closed."
    else:
        advice = f"Fields were split at {delimiter!r}. Correct the line, or give --delimiter or --header-row."
    if '"' in row.text:
        advice += f" {NO_QUOTES_ADVICE}"
    return InputError(
        f"{where} of {text.path.name} has {row.actual_columns} fields where {row.expected_columns} are expected: "
        f"{row.text[:80]!r}. {advice}"
    )


def _check_last_quote_is_closed(text: TextFile, last_column: pd.Series) -> None:
    """An open quote in the last column swallows the rest of the file without making any row uneven."""
    if not len(last_column) or pd.isna(cell := last_column.iloc[-1]):
        return
    opened = b'"' + cell.replace('"', '""').encode()
    ending = text.read(-len(opened) - 1)
    if ending.endswith(opened) and not ending.startswith(b'""'):
        raise InputError(
            f"{text.path.name} is cut off, or has a quote that is never closed, at {cell[:40]!r}. {NO_QUOTES_ADVICE}"
        )

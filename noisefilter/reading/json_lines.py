"""Read JSON Lines, or one JSON array of records."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from noisefilter.errors import InputError
from noisefilter.reading.limits import MOST_CELL_BY_CELL_BYTES, check_shape
from noisefilter.reading.raw import RawTable, column_of_cells, unique_names
from noisefilter.reading.text import open_text
from noisefilter.settings import ReadingOptions


def read_json_lines(path: Path, options: ReadingOptions) -> RawTable:
    text = open_text(path, options.encoding, MOST_CELL_BY_CELL_BYTES)
    records = []
    for number, record in enumerate(_records(text.read(), path.name), start=1):
        if not isinstance(record, dict):
            raise InputError(f"Record {number:,} of {path.name} is not an object with one key per column.")
        records.append(_flattened(record))
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_shape(path.name, len(records), len(keys))
    notes = list(text.notes)
    columns = {
        name: column_of_cells([record.get(key) for record in records]).rename(name)
        for key, name in zip(keys, unique_names(keys, notes), strict=True)
    }
    return RawTable(columns, notes)


def _records(content: bytes, file_name: str) -> Iterator[Any]:
    # Arrow's reader is quicker, but refuses a column that mixes types and rounds long IDs.
    is_array = content[:100].decode("utf-8-sig", "ignore").lstrip().startswith("[")
    for lines_before, piece in enumerate([content] if is_array else content.splitlines()):
        try:
            if piece.strip():
                parsed = json.loads(piece)
                yield from parsed if is_array else [parsed]
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {lines_before + error.lineno:,} of {file_name} is not JSON, or is cut off: {error.msg} "
                f"at {error.doc[max(0, error.pos - 20) : error.pos + 20]!r}."
            ) from error


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat

"""Print results for a person to read."""

import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
LONGEST_CELL = 44


def printable(text: str, *, keep_lines: bool = False) -> str:
    """Spell out control characters, so that text from a table cannot steer the terminal."""
    shown = _CONTROL_CHARACTER.sub(
        lambda found: "\n" if keep_lines and found[0] == "\n" else ascii(found[0])[1:-1], text
    )
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "backslashreplace").decode(encoding)


def print_summary(headline: str, lines: Iterable[tuple[str, str]]) -> None:
    print(f"\n{printable(headline)}\n")
    for heading, sentence in lines:
        print(f"  {heading:<15}{printable(sentence)}".rstrip())


def print_columns(rows: Iterable[Sequence[str]]) -> None:
    cells = [[_clipped(printable(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def _clipped(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else f"{cell[: LONGEST_CELL - 3]}..."

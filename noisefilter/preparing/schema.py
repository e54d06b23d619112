"""How a table was written, so that later tables are read the same way."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from noisefilter.preparing.cells import as_text, cell_text
from noisefilter.preparing.forms import Form, Reading, content_of_type, read_column
from noisefilter.preparing.names import match_names
from noisefilter.preparing.numbers import parse_numbers

# The decimal mark under "number", and the order of day and month under "date".
Styles = dict[str, str]


@dataclass(frozen=True)
class Schema:
    """`names` lists all the table's columns, `forms` those that are read, and `missing` the stated codes for a gap."""

    names: list[str] = field(default_factory=list)
    forms: dict[str, Form] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    styles: Styles = field(default_factory=dict)
    id: str | None = None

    def narrowed_to(self, names: Collection[str]) -> Self:
        return replace(self, forms={name: form for name, form in self.forms.items() if name in names})

    def extended(self, missing: list[str], not_missing: list[str]) -> Self:
        """Add what the user says about the gaps of a later table."""
        words = [word.strip().lower() for word in not_missing]
        forms = {
            name: form if form.words is None else replace(form, words=form.words + words)
            for name, form in self.forms.items()
        }
        return replace(self, forms=forms, missing=self.missing + missing)

    def with_known_names(self, table: pd.DataFrame) -> pd.DataFrame:
        """Spell the table's column names as they were in training."""
        labels = {str(label): label for label in table.columns}
        return table.rename(columns={labels[found]: name for name, found in match_names(self.names, labels).items()})

    def read(self, cells: Mapping[str, pd.Series], stated: Styles) -> dict[str, Reading]:
        """Read the known columns. Where cells read both ways, this table's own evidence outranks training's."""
        readings = {
            name: read_in_style(cells[name], form, None, [] if name == self.id else self.missing)
            for name, form in self.forms.items()
            if name in cells
        }
        styles = proven_styles(readings.values()) | stated
        for name, reading in readings.items():
            if reading.doubt is not None:
                form = self.forms[name]
                style = styles.get(form.content) or form.style or self.styles.get(form.content)
                readings[name] = read_in_style(cells[name], form, style, self.missing)
        return readings

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        table = self.with_known_names(table)
        for name, reading in self.read(dict(table.items()), {}).items():
            table[name] = reading.checked()
        return table

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return replace(cls(**stored), forms={name: Form(**form) for name, form in stored["forms"].items()})


def proven_styles(readings: Collection[Reading]) -> Styles:
    """The styles on which all the columns with evidence agree."""
    found = {(reading.form.content, reading.evidence) for reading in readings if reading.evidence}
    contents = [content for content, _ in found]
    return {content: style for content, style in found if contents.count(content) == 1}


def read_in_style(cells: pd.Series, form: Form, style: str | None, missing: list[str]) -> Reading:
    return without_coded_numbers(read_column(without_coded_text(cells, missing), replace(form, style=style)), missing)


def without_coded_text(cells: pd.Series, missing: list[str]) -> pd.Series:
    """Blank the cells that are spelled like a missing-value code."""
    content = content_of_type(cells) if missing else None
    if content not in ("text", "date"):
        return cells
    spellings = as_text(cells).str.strip().str.lower()
    if content == "date":
        spellings = spellings.str.removesuffix(" 00:00:00")
    codes = [code.strip().lower() for code in missing] + [cell_text(number) for number in _coded_numbers(missing)]
    is_code = spellings.isin(codes)
    return cells.mask(is_code) if is_code.any() else cells


def without_coded_numbers(reading: Reading, missing: list[str]) -> Reading:
    """Blank the numbers that equal a missing-value code, however they were written: -200, -200.0 or -200,0."""
    if not missing or reading.form.content != "number":
        return reading
    values, codes = reading.values, _coded_numbers(missing)
    is_code = values.isin(codes.astype(np.float32) if values.dtype == np.float32 else codes)
    if not is_code.any():
        return reading
    return replace(reading, values=(values.convert_dtypes() if values.dtype.kind in "iu" else values).mask(is_code))


def _coded_numbers(missing: list[str]) -> np.ndarray:
    return parse_numbers(pd.Series(missing, dtype="str"), ".").values.dropna().to_numpy()

"""How a column is written, and reading its cells accordingly."""

import unicodedata
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from noisefilter.errors import InputError, listing
from noisefilter.preparing.cells import as_numbers, as_text, factorize_text, spread_over_rows
from noisefilter.preparing.dates import in_utc, parse_dates, parse_durations
from noisefilter.preparing.gaps import GAP_WORDS, gap_words_in
from noisefilter.preparing.numbers import has_huge_numbers, parse_numbers, plain_numbers
from noisefilter.preparing.rival_readings import Parsed
from noisefilter.preparing.vectors import holds_sequences, parse_vectors

Content = Literal["number", "date", "duration", "flag", "vector", "text"]

_CONTENT_OF_TYPE: dict[str, Content] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta"), "duration"),
    "boolean": "flag",
}
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0"), False),
}


@dataclass(frozen=True)
class Form:
    """
    Attributes
    ----------
    content : str
        What the cells hold.
    style : str, optional
        The decimal mark of numbers, or the order of day and month in dates, for cells that read both ways.
    unit : str
        What is written beside each number.
    length : int
        How many numbers a vector has.
    has_strays : bool
        Training met a few unreadable cells and took them for gaps, so prediction does too.
    words : list of str, optional
        For text, the gap words that are values here. None takes the text exactly as it is.
    """

    content: Content
    style: str | None = None
    unit: str = ""
    length: int = 0
    has_strays: bool = False
    words: list[str] | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """A column as read. `strays` are the cells that did not fit the form; see `Parsed` for `evidence` and `doubt`."""

    form: Form
    values: pd.Series
    strays: pd.Series = field(default_factory=pd.Series)
    gap_words: set[str] = field(default_factory=set)
    evidence: str | None = None
    doubt: str | None = None

    def checked(self) -> pd.Series:
        """The values, unless some could have been misread."""
        name, content = self.values.name, self.form.content
        if self.doubt is not None:
            raise InputError(f"Column {name!r} is ambiguous: {_DOUBTS[content].format(self.doubt)}")
        if len(self.strays) and not self.form.has_strays:
            held = f"lists of {self.form.length} numbers" if content == "vector" else f"{content}s"
            raise InputError(
                f"Column {name!r} held {held} in training, but here has {describe_strays(self.strays)}. "
                "Correct them, leave them blank, or name them with --missing."
            )
        return self.values


_DOUBTS = {
    "number": "{!r} could have a decimal mark or a thousands separator, and nothing else says which. "
    "Give --decimal point or --decimal comma (in Python, convert the column to numbers).",
    "date": "{!r} could have the day or the month first, and nothing else says which. "
    "Give --dates day-first or --dates month-first (in Python, convert the column with pandas.to_datetime).",
}


def describe_strays(strays: pd.Series) -> str:
    return f"{listing(as_text(strays).str[:40].unique())} in rows {listing(strays.index)}"


def content_of_type(column: pd.Series) -> Content:
    """What the column's type says that it holds, without looking into any text."""
    if isinstance(column.dtype, pd.StringDtype | pd.CategoricalDtype):
        return "text"
    if holds_sequences(column):
        return "vector"
    inferred = infer_dtype(column, skipna=True)
    return "text" if inferred == "integer" and has_huge_numbers(column) else _CONTENT_OF_TYPE.get(inferred, "text")


def read_column(cells: pd.Series, form: Form) -> Reading:
    """Read cells of any type in the given form."""
    if form.content == "text":
        return Reading(form, cells if form.words is None else _read_text(cells, GAP_WORDS - set(form.words)))
    held = content_of_type(cells)
    if form.content == "vector" and held == "vector":
        vectors = parse_vectors(cells, form.length)
        return Reading(form, vectors, cells[vectors.isna().to_numpy() & cells.notna().to_numpy()])
    if held == form.content or (held, form.content) in (("flag", "number"), ("number", "duration")):
        return Reading(form, _in_usual_type(cells, form.content))
    text = as_text(cells)
    if form.content == "number" and (plain := read_plain_numbers(text, form)):
        return plain
    codes, spellings = factorize_text(text)
    distinct = pd.Series(spellings, dtype="str").str.strip()
    is_gap = distinct.str.lower().isin(GAP_WORDS)
    parsed = parse_text(distinct[~is_gap], form)
    is_stray = (~is_gap & parsed.values.isna().reindex(distinct.index, fill_value=False)).to_numpy()
    values = spread_over_rows(parsed.values.reindex(distinct.index), codes, cells)
    if form.content == "number":
        values = _whole_if_possible(values)
    strays = cells[np.append(is_stray, False)[codes]]
    return Reading(form, values, strays, gap_words_in(distinct[is_gap]), parsed.evidence, parsed.doubt)


def read_plain_numbers(text: pd.Series, form: Form) -> Reading | None:
    """Most columns of most files, without the cost of looking at each spelling."""
    plain = plain_numbers(text)
    if plain is None:
        return None
    gap_words = gap_words_in(text[plain.values.isna()]) if plain.values.hasnans else set()
    return Reading(form, plain.values, gap_words=gap_words, evidence=plain.evidence)


def parse_text(text: pd.Series, form: Form) -> Parsed:
    """`text` has no gaps and no surrounding spaces."""
    if form.content == "number":
        return parse_numbers(text, form.style, form.unit)
    if form.content == "date":
        return parse_dates(text, form.style)
    if form.content == "duration":
        return parse_durations(text)
    if form.content == "vector":
        return Parsed(parse_vectors(text, form.length))
    return Parsed(text.str.lower().map(_FLAGS).astype("boolean"))


def _in_usual_type(cells: pd.Series, content: Content) -> pd.Series:
    if content == "date":
        return in_utc(cells)
    if content == "duration":
        return cells if cells.dtype.kind == "m" else pd.to_timedelta(cells, unit="s")
    if content == "number" and cells.dtype.kind not in "iuf":
        return pd.Series(as_numbers(cells), index=cells.index, name=cells.name)
    return cells.astype(np.float32) if cells.dtype == np.float16 else cells  # pandas cannot count half-precision values


def _whole_if_possible(numbers: pd.Series) -> pd.Series:
    filled = numbers.dropna()
    if has_huge_numbers(filled) or (filled != filled.round()).any():
        return numbers
    return numbers.astype("Int64" if numbers.hasnans else "int64")


def _read_text(cells: pd.Series, gaps: frozenset[str]) -> pd.Series:
    codes, spellings = factorize_text(cells)
    written = pd.Series(spellings, dtype="str")
    # The apostrophe is how a CSV file, ours included, keeps a spreadsheet from running text as a formula.
    tidy = written.str.strip().str.strip("\0").str.replace(r"^'([=+@-].)", r"\1", regex=True)
    accented = ~tidy.str.isascii()
    tidy[accented] = [unicodedata.normalize("NFC", text) for text in tidy[accented].tolist()]
    tidy = tidy.mask(tidy.str.lower().isin(gaps))
    return cells if cells.dtype == "str" and tidy.equals(written) else spread_over_rows(tidy, codes, cells)

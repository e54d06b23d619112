"""Work out the form of a column from its cells."""

from dataclasses import replace

import pandas as pd

from noisefilter.preparing.cells import as_text
from noisefilter.preparing.forms import Form, Reading, content_of_type, parse_text, read_column, read_plain_numbers
from noisefilter.preparing.gaps import GAP_WORDS
from noisefilter.preparing.numbers import are_codes, common_unit
from noisefilter.preparing.vectors import vector_length

# Up to this many different values serve well as categories, so there is no call to force them into another form.
FEW_VALUES = 20
FEW_TIMES_OF_DAY = 50
# The share of a column's different values that must be readable, for the rest to count as slips.
READABLE_SHARE = 0.8
_SAMPLE_SIZE = 100


def recognise(cells: pd.Series, *, has_types: bool = True) -> Reading:
    """Read a column in the form that fits it best.

    `has_types` says that the source could have stored numbers as numbers, so that digits stored as text are probably
    codes. Text is returned as it is.
    """
    content = content_of_type(cells)
    if content == "text":
        reading = None if isinstance(cells.dtype, pd.CategoricalDtype) else _look_into_text(cells, has_types)
    else:
        reading = read_column(cells, Form(content))
    # Lists of several lengths are sets of things, not points in a space.
    if reading is None or (reading.form.content == "vector" and len(reading.strays) > len(cells) * 0.05):
        return Reading(Form("text"), cells)
    length = vector_length(reading.values.dropna()) if reading.form.content == "vector" else 0
    form = replace(reading.form, style=reading.evidence, length=length, has_strays=len(reading.strays) > 0)
    return replace(reading, form=form)


def mostly_readable(n_readable: int, n_unreadable: int, n_filled: int) -> bool:
    """Whether the unreadable values are slips. The first two arguments count different values, the last cells."""
    return n_readable > min(FEW_VALUES, n_filled / 2) and n_readable > READABLE_SHARE * (n_readable + n_unreadable)


def _look_into_text(cells: pd.Series, has_types: bool) -> Reading | None:
    text = as_text(cells)
    if not has_types and text.count() and (plain := read_plain_numbers(text, Form("number"))):
        return plain
    distinct = pd.Series(text.dropna().unique(), dtype="str").str.strip()
    distinct = distinct[~distinct.str.lower().isin(GAP_WORDS)]
    sample = distinct.iloc[:: max(1, len(distinct) // _SAMPLE_SIZE)]
    if not has_types and len(sample) and distinct.str.lower().isin(["true", "false"]).all():
        return read_column(text, Form("flag"))
    if sample.str.contains(r"\d").sum() <= len(sample) / 2:
        return None
    if has_types and len(distinct) <= min(FEW_VALUES, text.count() / 2) and sample.str.len().max() < len("1/2/24"):
        return None  # the usual coded category, spared the trials below
    for form in (Form("number", unit=common_unit(sample)), Form("date"), Form("duration"), Form("vector")):
        if parse_text(sample, form).values.count() <= len(sample) / 2:
            continue
        if form.content == "number" and _better_as_categories(distinct, text, form.unit, has_types):
            return None
        if form.content == "duration" and len(distinct) <= FEW_TIMES_OF_DAY:
            return None
        reading = read_column(text, form)
        n_strays = reading.strays.nunique()
        if not n_strays or mostly_readable(len(distinct) - n_strays, n_strays, text.count()):
            return reading
    return None


def _better_as_categories(distinct: pd.Series, text: pd.Series, unit: str, has_types: bool) -> bool:
    are_few = len(distinct) <= min(FEW_VALUES, text.count() / 2)
    if are_codes(distinct) or (are_few and (has_types or unit[:1].isalpha())):
        return True
    if not has_types or not text.dropna().str.fullmatch(r"\d+").all():
        return False
    # Bare digits that were stored as text on purpose: a category if they repeat, and an ID if none does.
    return len(distinct) <= text.count() / 2 or len(distinct) == text.count()

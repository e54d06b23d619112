"""Read the label column, where a wrong guess costs most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from noisefilter.preparing.cells import as_text
from noisefilter.preparing.forms import Form, Reading, content_of_type, read_column
from noisefilter.preparing.labels import MOST_WHOLE_NUMBER_CLASSES, words_are_slips
from noisefilter.preparing.numbers import common_unit
from noisefilter.preparing.recognition import recognise


@dataclass(frozen=True)
class Label:
    """`classes` are those that the user has named, in an order of grades or as protected."""

    name: str
    task: str = "auto"
    classes: Sequence[str] = ()


def recognise_label(cells: pd.Series, label: Label, has_types: bool) -> Reading:
    """Numbers, true/false or text. Words that are slips among numbers come back as strays."""
    as_words = Reading(Form("text"), cells)
    if content_of_type(cells) != "text":
        return recognise(cells) if content_of_type(cells) in ("number", "flag") else as_words
    if isinstance(cells.dtype, pd.CategoricalDtype) and label.task != "regression":
        return as_words
    text = as_text(cells)
    reading = recognise(text, has_types=has_types)
    if reading.form.content == "flag":
        return reading
    if reading.form.content != "number" or label.task == "regression":
        unit = common_unit(text.dropna()[:1000].str.strip()) if label.task == "regression" else ""
        reading = read_column(text, Form("number", unit=unit))
        reading = replace(reading, form=replace(reading.form, style=reading.evidence))
        # Codes such as 007 are classes, unless there are so many that they must be a padded quantity.
        are_codes = not len(reading.strays) and reading.values.nunique() <= MOST_WHOLE_NUMBER_CLASSES
        if label.task != "regression" and (are_codes or label.task == "classification"):
            return as_words
    if label.task == "regression":
        return reading
    if len(reading.strays):
        return reading if _has_slips(reading, label) else as_words
    are_classes = label.task != "auto" or bool(label.classes)
    are_few = reading.values.nunique() <= min(MOST_WHOLE_NUMBER_CLASSES, text.count() / 2)
    if (are_classes or are_few) and _differ_from_their_numbers(text, reading.values):
        return Reading(Form("text"), _with_whole_numbers_alike(text))
    # As a class, "2 kg" is a name.
    return as_words if are_classes and reading.form.unit else reading


def note_on_gap_word(labels: pd.Series, word: str, is_class: bool) -> str:
    found = labels[labels.str.strip().str.lower() == word].str.strip()
    taken, remedy = ("a class", "--missing") if is_class else ("no label", "--not-missing")
    return f"{found.iloc[0]!r} ({len(found):,} rows) was taken for {taken}. If not, give {remedy}={found.iloc[0]}"


def _has_slips(reading: Reading, label: Label) -> bool:
    if label.task == "classification" or reading.strays.str.strip().isin(label.classes).any():
        return False
    numbers, words = reading.values.value_counts(), reading.strays.value_counts()
    counts = pd.concat([numbers, words], ignore_index=True)
    return words_are_slips(counts.to_numpy(dtype=int), counts.index >= len(numbers))


def _differ_from_their_numbers(text: pd.Series, numbers: pd.Series) -> bool:
    """As classes, 1.1 and 1.10 are two, and the grade 1- is not minus one. But 1, +1 and 1.0 are the same."""
    spellings = pd.Series(text[numbers.notna()].unique()).str.strip()
    if spellings.str.contains(r"^\(|-$").any():
        return True
    return numbers.nunique() < spellings.str.replace(r"^\+|[.,]0+$", "", regex=True).nunique()


def _with_whole_numbers_alike(text: pd.Series) -> pd.Series:
    """Write 1.0 as 1 where the column has both."""
    whole = text.str.strip().str.replace(r"^(\d+)[.,]00?$", r"\1", regex=True)
    return text.mask(whole.isin(text.dropna().unique()), whole)

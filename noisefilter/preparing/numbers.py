"""Read numbers from text: decimal commas, thousands separators, accountants' minus signs and units."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from noisefilter.preparing.gaps import GAP_WORDS
from noisefilter.preparing.rival_readings import Parsed, choose_reading

# From here on a float cannot tell neighbouring whole numbers apart, so they can only be codes.
LARGEST_EXACT_WHOLE_NUMBER = 2**53
_FIRST_CELLS = 200
_GAP_WORDS = pa.array(sorted(GAP_WORDS))
_READS_BOTH_WAYS = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
_CODE = r"0\d+|\d{16,}"
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪])"
_UNIT_BEFORE = rf"^[+-]?(?P<unit>{_CURRENCY}|(?:USD|EUR|GBP|CHF|JPY|INR) )"
_UNIT_AFTER = rf"\d ?(?P<unit>%|{_CURRENCY}|[A-Za-zμ°][A-Za-z/]{{0,9}}|[ck]?m[23])$"


def plain_numbers(text: pd.Series) -> Parsed | None:
    """The quick way, for a column that holds nothing but gaps and numbers as programs write them."""
    cells = pa.array(text)
    # A cast that fails on many cells is slow, so the first few go ahead.
    if _cast(_without_gap_words(cells[:_FIRST_CELLS])) is None:
        return None
    numbers = None if _cast(cells[:_FIRST_CELLS]) is None else _cast(cells)
    if numbers is None and (numbers := _cast(cells := _without_gap_words(cells))) is None:
        return None
    values = numbers.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get if numbers.null_count else None)
    values = values.set_axis(text.index).rename(text.name)
    if numbers.type == pa.int64():
        padded = cells.filter(pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1)))
        return None if len(padded) or has_huge_numbers(values) else Parsed(values)
    # The first cells nearly always settle it.
    for part in (cells[:_FIRST_CELLS], cells):
        with_point = part.filter(pc.match_substring(part, "."))
        if pc.any(pc.invert(pc.match_substring_regex(with_point, _READS_BOTH_WAYS))).as_py():
            return Parsed(values, evidence=".")
    return None


def _cast(cells: pa.Array) -> pa.Array | None:
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            cells[:_FIRST_CELLS].cast(kind)
            return cells.cast(kind)
    return None


def _without_gap_words(cells: pa.Array) -> pa.Array:
    trimmed = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.is_in(pc.ascii_lower(trimmed), _GAP_WORDS), None, trimmed)


def has_huge_numbers(numbers: pd.Series) -> bool:
    return bool((numbers >= LARGEST_EXACT_WHOLE_NUMBER).any() or (numbers <= -LARGEST_EXACT_WHOLE_NUMBER).any())


def are_codes(text: pd.Series) -> bool:
    """Whether these are digits that a number would not give back: 007, or an ID of 19 digits."""
    digits = text[text.str.fullmatch(r"-?\d+")].str.lstrip("-")
    coded = digits[digits.str.fullmatch(_CODE)]
    if text.str.fullmatch(r"[+-]?\d*[.,]\d+").any():
        return False
    return bool(coded.str.startswith("0").any()) or has_huge_numbers(coded.astype(np.float64))


def common_unit(text: pd.Series) -> str:
    """The unit that most of these cells carry, or an empty string."""
    cells = pa.array(_signed(text))
    for pattern in (_UNIT_BEFORE, _UNIT_AFTER):
        units = pc.struct_field(pc.extract_regex(cells, pattern), "unit").to_pandas().value_counts()
        if len(units) and units.iloc[0] > len(text) / 2:
            return str(units.index[0]).strip()
    return ""


def parse_numbers(text: pd.Series, decimal: str | None, unit: str = "") -> Parsed:
    """`decimal` is the mark to assume where the cells leave it open. Any unit but `unit` makes a cell unreadable."""
    bare = _signed(text)
    if unit:
        bare = bare.str.replace(unit, "", n=1, regex=False).str.strip().str.replace(r"^([+-]) ", r"\1", regex=True)
    return choose_reading(text, {".": _with_mark(bare, ".", ","), ",": _with_mark(bare, ",", ".")}, decimal)


def _signed(text: pd.Series) -> pd.Series:
    """Plain digits and spaces, with any minus sign in front."""
    # NFKC turns full-width digits and no-break spaces into the usual ones.
    plain = pd.Series(pc.utf8_normalize(pa.array(text), "NFKC"), index=text.index, dtype="str")
    plain = plain.str.replace("^[\N{MINUS SIGN}\N{EN DASH}]", "-", regex=True)
    return plain.str.replace(r"^\(([^()]+)\)$|^([\d., ]+)-$", r"-\1\2", regex=True)


def _with_mark(text: pd.Series, decimal: str, thousands: str) -> pd.Series:
    separator = f"[{thousands} '\N{RIGHT SINGLE QUOTATION MARK}]"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else ""  # 12,34,567
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{separator}\d{{3}})+{indian})"
    number = rf"[+-]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))"
    fits = text.str.fullmatch(number)
    digits = text.where(fits).str.replace(separator, "", regex=True).str.replace(",", ".", regex=False)
    return pa.array(digits).cast(pa.float64()).to_pandas().set_axis(text.index)

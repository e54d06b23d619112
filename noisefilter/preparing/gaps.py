"""The words that people write where they have no value, and when such a word is a value after all."""

from collections.abc import Collection

import pandas as pd

_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
ALWAYS_GAPS = frozenset({"", "?", "<na>", "\\n", *_SPREADSHEET_ERRORS})
USUALLY_GAPS = frozenset({"na", "n/a", "n.a.", "nan", "nat", "null"})
USUALLY_WORDS = frozenset({"none", "nil", "missing", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "."})
# Among numbers and dates, every one of them is a gap.
GAP_WORDS = ALWAYS_GAPS | USUALLY_GAPS | USUALLY_WORDS


def gap_words_in(cells: pd.Series) -> set[str]:
    words = pd.Series(cells.dropna().unique(), dtype="str").str.strip().str.lower()
    return set(words[words.isin(GAP_WORDS)])


def real_words(cells: pd.Series, marks_gaps_elsewhere: Collection[str], *, is_label: bool) -> list[str]:
    """Pick the gap words that are values in this column of text, such as the class None or the region NA."""
    counts = cells.value_counts()
    words = counts.index.str.strip().str.lower()
    is_gap_word = words.isin(GAP_WORDS)
    others = counts[~is_gap_word]
    real = []
    for word, count in counts[is_gap_word].groupby(words[is_gap_word]).sum().items():
        if word in ALWAYS_GAPS:
            continue
        is_common = not len(others) or count >= others.median() / 2
        among_codes = word == "na" and _are_codes(others)
        if word in marks_gaps_elsewhere:
            is_real = is_common and (among_codes or word in USUALLY_WORDS)
        elif is_label:
            is_real = word in USUALLY_WORDS or is_common or among_codes
        else:
            is_real = word in USUALLY_WORDS or (is_common and among_codes)
        if is_real:
            real.append(word)
    return real


def _are_codes(counts: pd.Series) -> bool:
    spellings = counts.index.str.strip()
    is_code = spellings.str.fullmatch("[A-Z]{2,5}") & ~spellings.isin(["NO", "YES"])
    return bool(counts[is_code].sum() > 0.75 * counts.sum())

"""Read dates and times of day from text, and turn them into features."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from noisefilter.preparing.rival_readings import Parsed, choose_reading

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_CLOCK = r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
_ZONE = r"(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?"
_ONE_READING = (
    rf"(?P<year>[12]\d{{3}})[-/.]{_MONTH}[-/.]{_DAY}",
    rf"{_WEEKDAY}{_DAY}(?:st|nd|rd|th|\.)?[ /-]?{_MONTH_NAME},?[ /-]?{_YEAR}",
    rf"{_WEEKDAY}{_MONTH_NAME}[ /-]{_DAY}(?:st|nd|rd|th)?,?[ /-]{_YEAR}",
    # Nobody writes the month first with points. Short years need padding, or version 1.2.10 would be a date.
    rf"{_DAY}\. ?{_MONTH}\. ?(?P<year>\d{{4}})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
)
_TWO_READINGS = (rf"{_DAY}/{_MONTH}/{_YEAR}", rf"{_DAY}-{_MONTH}-(?P<year>\d{{4}})")
_FIRST_SHORT_YEAR_OF_LAST_CENTURY = 69  # as POSIX has it
_EPOCH = pd.Timestamp("2020-01-01")
_MOMENT = "datetime64[us]"

# A tree cannot work a season or a weekend out from a count of days.
DATE_PARTS: dict[str, Callable[[pd.Series], pd.Series]] = {
    "days": lambda moments: (moments - _EPOCH).dt.total_seconds() / 86400,
    "month": lambda moments: moments.dt.month,
    "weekday": lambda moments: moments.dt.day_of_week,
    "hour": lambda moments: moments.dt.hour,
}


def in_utc(moments: pd.Series) -> pd.Series:
    """Dates of any type as plain timestamps. Those with a time zone move to UTC."""
    return pd.to_datetime(moments, errors="coerce", utc=True).dt.tz_localize(None).astype(_MOMENT)


def parse_dates(text: pd.Series, order: str | None) -> Parsed:
    """`order` says how to read 01/02/2024 where the other cells leave it open."""
    with suppress(pa.ArrowInvalid):
        pa.array(text[:10]).cast(pa.timestamp("us"))
        return Parsed(pa.array(text).cast(pa.timestamp("us")).to_pandas().set_axis(text.index))
    day_first = pd.Series(pd.NaT, index=text.index, dtype=_MOMENT)
    month_first, unread = day_first.copy(), text
    for pattern in (*_TWO_READINGS, *_ONE_READING):
        if len(parts := _extract(unread, rf"{pattern}(?:(?:t|,? +){_CLOCK} ?{_ZONE})?")):
            swapped = parts.rename(columns={"day": "month", "month": "day"}) if pattern in _TWO_READINGS else None
            day_first[parts.index] = _moments(parts)
            month_first[parts.index] = day_first[parts.index] if swapped is None else _moments(swapped)
            unread = unread.drop(parts.index)
    return choose_reading(text, {DAY_FIRST: day_first, MONTH_FIRST: month_first}, order)


def parse_durations(text: pd.Series) -> Parsed:
    """Times of day, as the time since midnight, and durations as pandas writes them."""
    # With points, only 18.00.00 is a time: 18.00 is a number.
    timelike = text[text.str.contains(r":|^\d\d\.[0-5]\d\.[0-5]\d$")]
    parts = _extract(timelike, rf"(?:(?P<days>\d+) days?,? )?{_CLOCK}")
    seconds = _seconds(parts) + 86400 * _number(parts["days"])
    return Parsed(_as_duration(seconds).reindex(text.index))


def _extract(text: pd.Series, pattern: str) -> pd.DataFrame:
    """One column per named group, for the cells that match."""
    found = pc.extract_regex(pa.array(text), f"(?i)^{pattern}$")
    matches = found.is_valid()
    parts = pa.Table.from_struct_array(found.filter(matches)).to_pandas()
    return parts.set_axis(text.index[matches.to_numpy(zero_copy_only=False)])


def _moments(parts: pd.DataFrame) -> pd.Series:
    year = _number(parts["year"])
    year += np.select([year >= 100, year >= _FIRST_SHORT_YEAR_OF_LAST_CENTURY], [0, 1900], 2000)
    month = parts["month"]
    is_named = month.iloc[0].isalpha()
    month = month.str[:3].str.lower().map(_MONTHS.index) + 1 if is_named else _number(month)
    day = _number(parts["day"]) if "day" in parts else 1
    digits = (year * 10_000 + month * 100 + day).astype(np.int64).astype("str")
    days = pd.to_datetime(digits, format="%Y%m%d", errors="coerce").astype(_MOMENT)
    offset = 3600 * _number(parts["zone_hours"]) + 60 * _number(parts["zone_minutes"])
    return days + _as_duration(_seconds(parts) - offset.where(parts["sign"] != "-", -offset))


def _seconds(parts: pd.DataFrame) -> pd.Series:
    hour, minute, half = _number(parts["hour"]), _number(parts["minute"]), parts["half"].str.lower()
    hour = hour.where(half == "", hour % 12 + 12 * (half == "pm"))
    return (3600 * hour + 60 * minute + _number(parts["second"])).where(minute < 60)


def _as_duration(seconds: pd.Series) -> pd.Series:
    return pd.to_timedelta((seconds * 1e6).round(), unit="us").astype("timedelta64[us]")


def _number(digits: pd.Series) -> pd.Series:
    """An absent part counts as zero."""
    return pa.array(digits.mask(digits == "", "0")).cast(pa.float64()).to_pandas().set_axis(digits.index).copy()

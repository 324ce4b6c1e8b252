"""Reads time from one or more columns: dates, year and week, hours and minutes, or numbers."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from ....common.errors import InputError, listing
from ...data.targets import letters_of
from ...readers.cells import as_text
from ...readers.table import RawTable, remembered
from ...utils.arrays import Array

Clock = Literal["date", "elapsed", "number"]

DAY_SECONDS = 86_400
_PARTS = {
    "year": r"(iso|epi)?(year|yr|yyyy)",
    "month": r"month(ofyear)?|mon|mo|mm",
    "week": r"(iso|epi|calendar)?(week|wk)(ofyear|no|num|number)?|woy",
    "day of year": r"doy|dayofyear|julian(day)?|yday",
    "day": r"day(ofmonth)?|dd|dom",
    "hour": r"hours?|hh",
}
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES, 1)}
_ELAPSED = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ])(\d\d?)[-/. ](\d{4}|\d\d)(?:,? (.+))?")
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?([-/.]\d\d?([ T].+)?)?")
_MONTH_OF_YEAR = re.compile(r"(?P<month>[A-Za-z]{3,9}|\d\d?(?=.\d{4}))[-/. ](?P<year>\d{4}|\d\d)")
_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})[-/. ](?P<month>[A-Za-z]{3,9}|\d\d?)")
_MONTH_IN_DIGITS = re.compile(r"(0?[1-9]|1[0-2])[-/](19|20)\d\d")
_WEEK = re.compile(r"([12]\d{3})[- ]?W(\d\d?)", re.IGNORECASE)
_MONTH_NAME = re.compile(rf"(?=.*\d\d)(?=.*(?<![a-z])({'|'.join(_MONTHS)})).+", re.IGNORECASE)
_LONGEST_CALENDAR = 100_000
_SPREADSHEET_EPOCH = 25_569  # 1970-01-01 in a spreadsheet's count of days


@dataclass(frozen=True)
class Times:
    """Dates are days since 1970, and elapsed times are days too. A week is its last day."""

    values: Array
    clock: Clock


def calendar_part(name: str) -> str | None:
    return next((p for p, rule in _PARTS.items() if re.fullmatch(rule, letters_of(name))), None)


@remembered
def clock_of(table: RawTable, name: str) -> Clock | None:
    """What kind of time a column seems to hold, judged by some of its cells."""
    if name not in table.frame:
        return None
    if table.is_numeric(name) and not re.search("date|timestamp", name.casefold()):
        return None
    column = table.frame[name]
    some = [as_text(cell) for cell in column.iloc[:: max(1, len(column) // 40)].dropna()]
    if table.is_numeric(name):
        return None if _numbered_dates(some) is None else "date"
    rules: dict[Clock, tuple[re.Pattern[str], ...]] = {
        "elapsed": (_ELAPSED,),
        "date": (_YEAR_FIRST, _YEAR_LAST, _WEEK, _MONTH_NAME, _MONTH_IN_DIGITS),
    }
    for clock, patterns in rules.items():
        if 2 * sum(any(p.fullmatch(cell) for p in patterns) for cell in some) > len(some):
            return clock
    return None


def as_dates(days: Array) -> Array:
    return np.round(days * DAY_SECONDS).astype(np.int64).astype("datetime64[s]")


def month_ends(months: Array) -> Array:
    """The last day of each month, counted from January 1970."""
    return _days((months + 1).astype(np.int64).astype("datetime64[M]")) - 1


@remembered
def read_times(table: RawTable, names: tuple[str, ...], order: str) -> Times:
    clocks = {clock_of(table, name): name for name in names}
    parts = {calendar_part(name): name for name in names if not clock_of(table, name)}
    hours: Array | float = 0.0
    if "elapsed" in clocks:
        hours = _column(table, clocks["elapsed"], "elapsed", order)
    elif "hour" in parts and len(names) > 1:
        hours = _whole(table, parts["hour"], 0, 24) / 24
    if "date" in clocks:
        days = _column(table, clocks["date"], "date", order)
        return Times(days + hours if len(names) > 1 else days, "date")
    if "year" in parts and None not in parts and table.numbers(parts["year"]).max() > 1000:
        return Times(_from_parts(table, parts) + hours, "date")
    if len(names) > 1:
        raise InputError(
            f"The columns {listing(names)} do not make a time together. Choose one column, a date "
            "and a time of day, or a year with a week, a month or a day."
        )
    if "elapsed" in clocks:
        return Times(_past_midnight(np.asarray(hours)), "elapsed")
    if not table.is_numeric(names[0]):
        return Times(_column(table, names[0], "date", order), "date")
    return Times(_complete(table, names[0], table.numbers(names[0])), "number")


def _past_midnight(days: Array) -> Array:
    """A clock that goes from late evening to early morning has entered the next day."""
    if days.max() >= 1:
        return days
    return np.asarray(days + np.cumsum(np.diff(days, prepend=days[0]) < -0.9))


def _complete(table: RawTable, name: str, values: Array) -> Array:
    if (wrong := np.isnan(values)).any():
        problem = "where a date or time is needed. Correct it, as in 2024-01-31, or remove the row."
        raise table.error_at(wrong, name, problem)
    return values


def _whole(table: RawTable, name: str, low: int, high: int) -> Array:
    if table.is_numeric(name):
        values = table.numbers(name)
    else:
        cells = table.categories(name)
        named = [_MONTHS.get(text[:3].casefold(), np.nan) for text in cells.names]
        values = np.array([*named, np.nan])[cells.codes]
    return _complete(table, name, np.where((values >= low) & (values <= high), values, np.nan))


def _from_parts(table: RawTable, parts: dict[str | None, str]) -> Array:
    years = _whole(table, parts["year"], 1000, 9999)
    if "month" in parts and ("day" in parts or "week" not in parts):
        months = 12 * (years - 1970) + _whole(table, parts["month"], 1, 12) - 1
        if "day" not in parts:
            return month_ends(months)
        days = month_ends(months - 1) + _whole(table, parts["day"], 1, 31)
        return _complete(table, parts["day"], np.where(days > month_ends(months), np.nan, days))
    if "week" in parts:
        weeks = _whole(table, parts["week"], 0, 53)
        return _week_ends(_week_years(years, weeks), weeks)
    if day := parts.get("day of year") or parts.get("day"):
        return np.asarray(month_ends(12 * (years - 1970) - 1) + _whole(table, day, 1, 366))
    return month_ends(12 * (years - 1970) + 11)


def _week_years(years: Array, weeks: Array) -> Array:
    """People pair the calendar's year with the ISO week, so 1 January may be in “week 52”."""
    turn = np.flatnonzero((weeks[:-2] >= 52) & (weeks[1:-1] == 1) & (years[:-2] == years[1:-1]))
    mended = years.copy()
    late = years[turn + 2] > years[turn + 1]
    mended[turn[late] + 1] += 1
    # The last week of one site's year, before the first of the next site's, is in order.
    early = turn[~late]
    mended[early[(early == 0) | (years[early - 1] != years[early])]] -= 1
    return mended


def _week_ends(years: Array, weeks: Array) -> Array:
    """Counted from week 1, since files also hold a week 0, and a week 53 that ISO lacks."""
    distinct, year = np.unique(years, return_inverse=True)
    sundays = [date.fromisocalendar(int(each), 1, 7) for each in distinct]
    return np.asarray(_days(np.array(sundays, "datetime64[D]"))[year] + 7 * (weeks - 1))


def _column(table: RawTable, name: str, clock: Clock, order: str) -> Array:
    cells = table.frame[name].to_numpy()
    if clock == "date" and (first := _YEAR_FIRST.fullmatch(str(cells[0]))) and first[1]:
        # Sites that share a calendar repeat it, and one copy is enough to read.
        again = np.flatnonzero(cells[1:_LONGEST_CALENDAR] == cells[0])
        period = again[0] + 1 if len(again) else len(cells)
        period = period if (cells[period:] == cells[:-period]).all() else len(cells)
        days = _parsed(cells[:period], "ISO8601")
        if not np.isnan(days).any():
            return np.resize(days, len(cells))
    codes, distinct = pd.factorize(cells)
    texts = [as_text(cell) for cell in distinct.tolist()]
    if clock == "elapsed":
        found = [_ELAPSED.fullmatch(text) for text in texts]
        split = [[float(part or 0) for part in m.groups()] if m else [np.nan] * 3 for m in found]
        days = np.array(split) @ [3600, 60, 1] / DAY_SECONDS
    elif (numbered := _numbered_dates(texts)) is not None:
        days = numbered
    else:
        day_first = _is_day_first(table, name, texts, codes, order)
        spelled = np.array([_year_first(text, day_first) for text in texts], object)
        days = _parsed(spelled, "ISO8601")
        # Only the rest are left to the slow reader, which would also take “5” for a date.
        dated = [bool(_YEAR_FIRST.match(text) or _MONTH_NAME.match(text)) for text in spelled]
        rest = np.isnan(days) & dated
        days[rest] = _parsed(spelled[rest], "mixed")
        for place, text in enumerate(texts):
            if week := _WEEK.fullmatch(text):
                days[place] = _week_ends(np.array(float(week[1])), np.array(float(week[2])))
            elif month := _MONTH_OF_YEAR.fullmatch(text) or _YEAR_AND_MONTH.fullmatch(text):
                days[place] = _month_end(month["year"], month["month"])
    return _complete(table, name, np.append(days, np.nan)[codes])


def _is_day_first(table: RawTable, name: str, texts: list[str], codes: Array, order: str) -> bool:
    found = {place: m for place, text in enumerate(texts) if (m := _YEAR_LAST.fullmatch(text))}
    if order != "auto" or not found:
        return order == "day"
    if any(int(m[1]) > 12 or m[2] == "." for m in found.values()):
        return True
    unclear = [place for place, m in found.items() if int(m[1]) != int(m[3])]
    if unclear and all(int(m[3]) <= 12 for m in found.values()):
        raise table.error_at(
            codes == unclear[0],
            name,
            "and no date shows whether the day or the month comes first. Choose the date order "
            "(--date-order on the command line).",
        )
    return False


def _year_first(text: str, day_first: bool) -> str:
    if not (match := _YEAR_LAST.fullmatch(text)):
        return text
    day, month = (match[1], match[3]) if day_first else (match[3], match[1])
    if int(month) > 12:
        return ""
    return f"{_full_year(match[4])}-{month:0>2}-{day:0>2} {match[5] or ''}".strip()


def _full_year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 1900 if int(digits) >= 69 else 2000)


def _month_end(year: str, month: str) -> float:
    number = int(month) if month.isdecimal() else _MONTHS.get(month[:3].casefold(), 0)
    if not 1 <= number <= 12:
        return np.nan
    return float(month_ends(np.array(12 * (_full_year(year) - 1970) + number - 1)))


def _numbered_dates(texts: list[str]) -> Array | None:
    """20240131, a spreadsheet's count of days, or a count of seconds since 1970."""
    numbers = np.asarray(pd.to_numeric(np.array(texts, object), errors="coerce"), float)
    low, high = numbers.min(initial=np.inf), numbers.max(initial=0)
    if 1.5e7 < low <= high < 2.2e7:
        return _parsed(np.array(texts, object), "%Y%m%d")
    if 1e4 < low <= high < 8e4:
        return np.asarray(numbers - _SPREADSHEET_EPOCH)
    return numbers / DAY_SECONDS if 1e8 < low <= high < 5e9 else None


def _parsed(texts: Array, form: str) -> Array:
    stamps = pd.to_datetime(texts, format=form, errors="coerce", utc=True, cache=False)
    return _days(stamps.tz_localize(None).to_numpy())


def _days(dates: Array) -> Array:
    return np.asarray((dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"))

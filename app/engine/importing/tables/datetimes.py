"""Reads time from one or more columns: dates, periods, hours and minutes, or numbers.

Local time stays local: a day is the day that the file names, whatever its offset from UTC.
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ....common.errors import InputError, UnclearDates, listing
from ...data.calendar import (
    DAY_SECONDS,
    MONTHS,
    Clock,
    days_of,
    in_one_century,
    month_ends,
    month_number,
    week_ends,
)
from ...data.recipe import DatePart, Weeks
from ...readers.cells import as_text
from ...readers.table import RawTable, remembered
from ...utils.arrays import Array
from .date_parts import (
    calendar_years,
    complete,
    days_from_parts,
    first_year,
    part_values,
    week_years,
    whole_numbers,
)

_ELAPSED = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?(?:\s?([AaPp])\.?[Mm]\.?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ])(\d\d?)[-/. ](\d{4}|\d\d)(?:,? (.+))?")
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?([-/.]\d\d?([ T].+)?)?")
_MONTH_OF_YEAR = re.compile(r"(?P<month>[A-Za-z]{3,9}|\d\d?(?=.\d{4}))[-/. ](?P<year>\d{4}|\d\d)")
_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})[-/. ](?P<month>[A-Za-z]{3,9}|\d\d?)")
_MONTH_IN_DIGITS = re.compile(r"(0?[1-9]|1[0-2])[-/](19|20)\d\d")
_WEEK = re.compile(r"([12]\d{3})[- ]?W(\d\d?)", re.IGNORECASE)
_MONTH_NAME = re.compile(
    rf"(?=.*\d\d)(?=.*(?<![a-z])({'|'.join(name[:3] for name in MONTHS.split())})).+", re.IGNORECASE
)
_ZONED = re.compile(
    r"(.*\d:\d\d\S*?(?: ?[AP]M)?) ?(?:(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?|(Z|UTC|GMT))"
)
_BETWEEN = re.compile(r" (?:to|until|-) | ?(?:--|[/–—_]) ?")
_TIME_WORD = re.compile("date|time|day|week|month|period|yyyy|ymd")
_PACKED = {7: "%Y%j", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_SPREADSHEET_DATE = re.compile(r"^(\d{4})-(\d\d)-(\d\d)")
_LEAST_SWAPPED = 8
_EASTMOST = 14 / 24  # days ahead of UTC
_LONGEST_CALENDAR = 100_000
_SPREADSHEET_EPOCH = 25_569  # 1970-01-01 in a spreadsheet's count of days


@dataclass(frozen=True)
class Times:
    """Dates are days since 1970, and elapsed times are days too. A week is its last day."""

    values: Array
    clock: Clock
    offset: float | None = None  # from UTC in days, if the file gives one
    weeks: tuple[Array, Array] | None = None  # the years and week numbers, if it is made of such
    latest: Array | None = None  # the last day that each could stand for, if that is in doubt


@remembered
def clock_of(table: RawTable, name: str) -> Clock | None:
    """What kind of time a column seems to hold, judged by some of its cells."""
    if name not in table.frame:
        return None
    column, dated = table.frame[name], re.search("date|timestamp", name.casefold())
    if column.dtype.kind == "f" and not dated and not column.to_numpy()[0] > 160_000:
        return None
    some = _some(column.to_numpy())
    if not table.is_numeric(name):
        return clock_of_texts(some)
    if dated:
        return None if _numbered_dates(some, name, "iso") is None else "date"
    # With a name that says nothing, numbers must run on into another year or month.
    passing = len({cell[: 4 if len(cell) < 8 else 6] for cell in some}) > 1 and len(set(some)) > 9
    likely = _TIME_WORD.search(name.casefold()) or passing
    return "date" if likely and _packed_dates(some, name, "iso") is not None else None


def clock_of_texts(texts: list[str]) -> Clock | None:
    if 2 * sum(_ELAPSED.fullmatch(text) is not None for text in texts) > len(texts):
        return "elapsed"
    if all(map(first_year, texts)) and (len(set(texts)) > 1 or max(texts, default="") > "2012"):
        return None  # seasons, though 2011/12 alone would be a month
    return "date" if 2 * sum(is_date(_period_end(text)) for text in texts) > len(texts) else None


def is_date(text: str) -> bool:
    patterns = (_YEAR_FIRST, _YEAR_LAST, _WEEK, _MONTH_NAME, _MONTH_IN_DIGITS)
    return any(pattern.fullmatch(text) for pattern in patterns)


def _some(cells: Array) -> list[str]:
    some = cells[:: max(1, len(cells) // 40)]
    return [as_text(cell) for cell in some[pd.notna(some)].tolist()]


def _period_end(text: str) -> str:
    """A period such as 2010-01-04/2010-01-10 is known when it ends."""
    for gap in _BETWEEN.finditer(text):
        if is_date(text[: gap.start()]) and is_date(text[gap.end() :]):
            return text[gap.end() :]
    return text


@remembered
def read_times(
    table: RawTable,
    names: tuple[str, ...],
    named_parts: tuple[DatePart | None, ...],
    order: str,
    weeks: Weeks,
) -> Times:
    clocks = {clock_of(table, name): name for name in names}
    parts = {
        p: name for p, name in zip(named_parts, names, strict=True) if not clock_of(table, name)
    }
    hours: Array | float = 0.0
    if "elapsed" in clocks:
        hours = _elapsed(table, clocks["elapsed"])
    elif "hour" in parts and len(names) > 1:
        hours = part_values(table, parts["hour"], "hour") / 24
        hours += part_values(table, parts["minute"], "minute") / 1440 if "minute" in parts else 0
    if "date" in clocks:
        dates = _dates(table, clocks["date"], order, weeks)
        return replace(dates, values=dates.values + hours) if len(names) > 1 else dates
    if "year" in parts and None not in parts and (whole_numbers(table, parts["year"]) > 1000).any():
        days, numbered = days_from_parts(table, parts, weeks), None
        if "week" in parts and "day" not in parts:
            years, week = calendar_years(table, parts), whole_numbers(table, parts["week"])
            numbered = week_years(years, week), week
        return Times(days + hours, "date", weeks=numbered)
    if len(names) > 1 and "day" in parts and parts.keys() <= {"day", "hour", "minute"}:
        return Times(complete(table, parts["day"], table.numbers(parts["day"])) + hours, "elapsed")
    if len(names) > 1:
        raise InputError(
            f"The columns {listing(names)} do not make a time together. Choose one column, a date "
            "or a study's day with a time of day, or a year with a week, a month or a day, and say "
            "under Columns which part of the date each is."
        )
    if "elapsed" in clocks:
        return Times(_past_midnight(np.asarray(hours)), "elapsed")
    if not table.is_numeric(names[0]):
        return _dates(table, names[0], order, weeks)
    return Times(complete(table, names[0], table.numbers(names[0])), "number")


def _past_midnight(days: Array) -> Array:
    """A clock that goes from late evening to early morning has entered the next day."""
    if days.max() >= 1:
        return days
    return np.asarray(days + np.cumsum(np.diff(days, prepend=days[0]) < -0.9))


def _elapsed(table: RawTable, name: str) -> Array:
    codes, distinct = pd.factorize(table.frame[name].to_numpy())
    seconds = [_seconds(as_text(cell)) for cell in distinct.tolist()]
    return complete(table, name, np.append(seconds, np.nan)[codes] / DAY_SECONDS)


def _seconds(text: str) -> float:
    if not (match := _ELAPSED.fullmatch(text)):
        return np.nan
    hours, minutes, seconds, half = match.groups("")
    hour = int(hours) % 12 + 12 * (half in "Pp") if half else int(hours)
    return 3600 * hour + 60 * int(minutes) + float(seconds or 0)


def _dates(table: RawTable, name: str, order: str, weeks: Weeks) -> Times:
    cells = table.frame[name].to_numpy()
    if any(_period_end(text) != text for text in _some(cells)):
        cells = pd.Series(cells).map(_period_end, na_action="ignore").to_numpy(object)
    if not any(map(_ZONED.fullmatch, _some(cells))):
        return _local_dates(table, name, cells, order, weeks)
    local, sign, hours, minutes, _ = (
        pd.Series(cells, dtype=str).str.extract(_ZONED).to_numpy(object).T
    )
    times = _local_dates(table, name, np.where(pd.isna(local), cells, local), order, weeks)
    size = np.nan_to_num(hours.astype(float)) / 24 + np.nan_to_num(minutes.astype(float)) / 1440
    offsets = np.where(sign == "-", -size, size)
    if not (times.values % 1).any():
        return times
    if np.diff(np.unique(times.values)).min(initial=1) > 0.9:
        # A day stamped 23:00 in UTC may be tomorrow, from its midnight further east.
        eastmost = np.floor(times.values - offsets + _EASTMOST + 1e-6)
        local = np.floor(times.values)
        return replace(
            times, latest=np.maximum(local, eastmost) if (eastmost > local).any() else None
        )
    # Within days, summer time would repeat an hour. The latest clock never moves a row back.
    return replace(
        times, values=times.values + offsets.max() - offsets, offset=float(offsets.max())
    )


def _local_dates(table: RawTable, name: str, cells: Array, order: str, weeks: Weeks) -> Times:
    if (first := _YEAR_FIRST.fullmatch(str(cells[0]))) and first[1]:
        # Sites that share a calendar repeat it, and one copy is enough to read.
        again = np.flatnonzero(cells[1:_LONGEST_CALENDAR] == cells[0])
        period = again[0] + 1 if len(again) else len(cells)
        period = period if (cells[period:] == cells[:-period]).all() else len(cells)
        days = _parsed(cells[:period], "ISO8601")
        if not np.isnan(days).any():
            return Times(np.resize(days, len(cells)), "date")
    codes, distinct = pd.factorize(cells)
    texts = [as_text(cell) for cell in distinct.tolist()]
    if (times := _numbered_dates(texts, name, weeks)) is None:
        texts = _unswapped(texts)
        times = _spelled_dates(texts, _is_day_first(table, name, texts, codes, order), weeks)
    return replace(times, values=complete(table, name, np.append(times.values, np.nan)[codes]))


def _unswapped(texts: list[str]) -> list[str]:
    """A spreadsheet that expects the other order swaps day and month wherever it can.

    Those cells become its own dates, none after the 12th, and all the rest stay as they were typed.
    """
    typed = [match for text in texts if (match := _YEAR_LAST.fullmatch(text))]
    if len(typed) < _LEAST_SWAPPED or any(max(int(m[1]), int(m[3])) <= 12 for m in typed):
        return texts
    own = [text for text in texts if _SPREADSHEET_DATE.match(text)]
    if len(own) < _LEAST_SWAPPED or any(int(text[8:10]) > 12 for text in own):
        return texts
    return [_SPREADSHEET_DATE.sub(r"\1-\3-\2", text) for text in texts]


def _spelled_dates(texts: list[str], day_first: bool, weeks: Weeks) -> Times:
    spelled = np.array([_year_first(text, day_first) for text in texts], object)
    days = _parsed(spelled, "ISO8601")
    # Only the rest are left to the slow reader, which would also take “5” for a date.
    dated = [bool(_YEAR_FIRST.match(text) or _MONTH_NAME.match(text)) for text in spelled]
    rest = np.isnan(days) & dated
    days[rest] = _parsed(spelled[rest], "mixed")
    for place, text in enumerate(texts):
        if month := _MONTH_OF_YEAR.fullmatch(text) or _YEAR_AND_MONTH.fullmatch(text):
            days[place] = _month_end(month["year"], month["month"])
    if numbered := {n: m.groups() for n, text in enumerate(texts) if (m := _WEEK.fullmatch(text))}:
        years, week = np.array(list(numbered.values()), float).T
        days[list(numbered)] = week_ends(years, week, weeks)
        return Times(days, "date", weeks=(years, week))
    whole_years = any(
        re.search(r"(?<![:.\d])\d{4}", text) or _ends_in_year(text) for text in texts[:1000]
    )
    return Times(days if whole_years else in_one_century(days), "date")


def _ends_in_year(text: str) -> bool:
    return (match := _YEAR_LAST.fullmatch(text)) is not None and len(match[4]) == 4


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
            "(--date-order on the command line), or write the dates as in 2024-01-31.",
            UnclearDates,
        )
    return False


def _year_first(text: str, day_first: bool) -> str:
    if not (match := _YEAR_LAST.fullmatch(text)):
        return re.sub(r"(?<=[A-Za-z]{3}\d{4}):", " ", text)  # as in SAS's 01MAR2024:10:00
    day, month = (match[1], match[3]) if day_first else (match[3], match[1])
    if int(month) > 12:
        return ""
    return f"{_full_year(match[4])}-{month:0>2}-{day:0>2} {match[5] or ''}".strip()


def _full_year(digits: str) -> int:
    """`in_one_century` settles the century afterwards."""
    return int(digits) + 2000 * (len(digits) < 4)


def _month_end(year: str, month: str) -> float:
    number = int(month) if month.isdecimal() else month_number(month[:3])
    if not 1 <= number <= 12:
        return np.nan
    return float(month_ends(np.array(12 * (_full_year(year) - 1970) + number - 1)))


def _numbered_dates(texts: list[str], name: str, weeks: Weeks) -> Times | None:
    """Digits such as 20240131, a spreadsheet's count of days, or seconds since 1970."""
    if (packed := _packed_dates(texts, name, weeks)) is not None:
        return packed
    numbers = np.asarray(pd.to_numeric(np.array(texts, object), errors="coerce"), float)
    low, high = numbers.min(initial=np.inf), numbers.max(initial=0)
    if 1e4 < low <= high < 8e4:
        return Times(numbers - _SPREADSHEET_EPOCH, "date")
    return Times(numbers / DAY_SECONDS, "date") if 1e8 < low <= high < 5e9 else None


def _packed_dates(texts: list[str], name: str, weeks: Weeks) -> Times | None:
    """A year, and then a month, a week or more. One slip among them is left as NaN."""
    digits = len(texts[0]) if texts else 0
    if not all(len(text) == digits and text.isdecimal() and "18" <= text < "21" for text in texts):
        return None
    if digits in _PACKED:
        times = Times(_parsed(np.array(texts, object), _PACKED[digits]), "date")
    elif digits == 6:
        years, part = np.divmod(np.array(texts, float), 100)
        if part.max() > 13 or re.search("week|wk", name.casefold()):
            days, most, numbered = week_ends(years, part, weeks), 53, (years, part)
        else:
            days, most, numbered = month_ends(12 * (years - 1970) + part - 1), 12, None
        times = Times(np.where((part > 0) & (part <= most), days, np.nan), "date", weeks=numbered)
    else:
        return None
    return times if np.isnan(times.values).mean() < 0.05 else None


def _parsed(texts: Array, form: str) -> Array:
    stamps = pd.to_datetime(texts, format=form, errors="coerce", utc=True, cache=False)
    return days_of(stamps.tz_localize(None).to_numpy())

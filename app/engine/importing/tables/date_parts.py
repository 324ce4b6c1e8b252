"""Time that is spread over several columns, such as a year and a week."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime

import numpy as np

from ....common.errors import InputError
from ...data.calendar import month_ends, month_number, week_ends, year_ends
from ...data.recipe import DatePart, Weeks
from ...data.targets import letters_of
from ...readers.table import ORIGINS, RawTable, remembered
from ...utils.arrays import Array

_NAMES: dict[DatePart, str] = {
    "year": r"(iso|epi|mmwr)?(year|yr|yyyy)",
    "month": r"month(ofyear)?|mon|mo|mm",
    "week": r"(iso|epi|mmwr|calendar)?(week|wk)(ofyear|no|num|number)?|woy",
    "day of year": r"doy|dayofyear|julian(day)?|yday",
    "day": r"day(ofmonth)?|dd|dom",
    "hour": r"hours?|hh",
}
_RANGES: dict[DatePart, tuple[int, int]] = {
    "year": (1600, 2200),
    "month": (1, 12),
    "week": (0, 53),
    "day of year": (1, 366),
    "day": (1, 31),
    "hour": (0, 24),
    "minute": (0, 59),
}
_FINER: dict[DatePart | None, tuple[DatePart, ...]] = {
    None: ("year",),
    "year": ("month", "week", "day of year"),
    "month": ("day",),
    "day": ("hour",),
    "day of year": ("hour",),
    "hour": ("minute",),
}


def calendar_part(name: str) -> DatePart | None:
    return next((p for p, rule in _NAMES.items() if re.fullmatch(rule, letters_of(name))), None)


@remembered
def whole_numbers(table: RawTable, name: str) -> Array:
    """With months and weeks (W7) as their numbers, and NaN for what else is no whole number."""
    if name not in ORIGINS and table.is_numeric(name):
        with suppress(InputError):
            values = table.numbers(name)
            return np.where(values % 1 == 0, values, np.nan)
    cells = table.categories(name)
    texts = (re.sub(r"(?i)^w(k|eek)? ?(?=\d)", "", text) for text in cells.names)
    found = [
        int(text) if text.isdecimal() else month_number(text) or first_year(text) or np.nan
        for text in texts
    ]
    return np.asarray(np.array([*found, np.nan])[cells.codes])


def first_year(season: str) -> int | None:
    """Of a season that runs over New Year, such as 2015/16."""
    match = re.fullmatch(r"(\d{4}|\d\d(?=/)) ?[-–/] ?(?:\d\d)?(\d\d)", season)
    if match is None or (int(match[1]) + 1) % 100 != int(match[2]):
        return None
    return datetime.strptime(match[1], "%y" if len(match[1]) == 2 else "%Y").year


def calendar_years(table: RawTable, names: Mapping[DatePart | None, str]) -> Array:
    """A season starts where the rows usually pass from one to the next, or else at midsummer."""
    years = part_values(table, names["year"], "year")
    part = next((each for each in _FINER["year"] if each in names), None)
    if part is None or not all(map(first_year, table.categories(names["year"]).names.tolist())):
        return years
    within, midsummer = part_values(table, names[part], part), _RANGES[part][1] // 2 + 1
    turns = np.append(np.flatnonzero(np.diff(years) == 1) + 1, np.flatnonzero(np.diff(years) == -1))
    start = np.bincount(within[turns].astype(int)).argmax() if len(turns) else within[0]
    if start <= 1 and midsummer in within:
        raise InputError(
            f"In “{table.title}” each season begins with {part} 1, so it is unclear whether "
            f"“{names[part]}” counts from New Year or from the season's start. Add a column of "
            "dates, or give the calendar year in place of the season."
        )
    # A single season may be cut short, and one that was sorted by number has a gap for summer.
    starts = np.full(len(years), start if start > 1 and len(turns) else midsummer)
    # One season may begin a little early. Far earlier is another site's first row.
    for turn in turns[
        (within[turns] < starts[turns]) & (within[turns] > starts[turns] - midsummer / 3)
    ]:
        own = years == years[turn]
        starts[own] = np.minimum(starts[own], within[turn])
    return np.asarray(years + (within < starts))


def parts_by_values(
    table: RawTable, names: Sequence[str], given: Mapping[str, DatePart]
) -> dict[str, DatePart]:
    """From the year down. Of two columns that could be a part, it is the one that turns slower."""
    found = {name: part for name in names if (part := given.get(name) or calendar_part(name))}
    turns = {name: np.count_nonzero(np.diff(whole_numbers(table, name))) for name in names}
    coarser: DatePart | None = None
    while finer := _FINER.get(coarser):
        free = sorted((name for name in names if name not in found), key=turns.__getitem__)
        if not (known := [part for part in finer if part in found.values()]):
            fitting = [(n, p) for n in free for p in finer if fits(whole_numbers(table, n), p)]
            found, known = found | dict(fitting[:1]), [part for _, part in fitting[:1]]
        if not known:
            break
        coarser = known[0]
    return found


def fits(values: Array, part: DatePart) -> bool:
    low, high = _RANGES[part]
    return bool(((values >= low) & (values <= high)).mean() > 0.98)


def counts_time(values: Array) -> bool:
    """Whether whole numbers go round as a part of the date does: by one, or else starting over."""
    moves = np.diff(values)
    moves = moves[moves != 0]
    return bool(len(moves) and max((moves == 1).mean(), (moves == -1).mean()) >= 0.5)


def part_values(table: RawTable, name: str, part: DatePart) -> Array:
    values, (low, high) = whole_numbers(table, name), _RANGES[part]
    low, high = (1000, 9999) if part == "year" else (low, high)
    return complete(table, name, np.where((values >= low) & (values <= high), values, np.nan))


def complete(table: RawTable, name: str, values: Array) -> Array:
    if (wrong := np.isnan(values)).any():
        problem = "where a date or time is needed. Correct it, as in 2024-01-31, or remove the row."
        raise table.error_at(wrong, name, problem)
    return values


def days_from_parts(table: RawTable, names: Mapping[DatePart | None, str], weeks: Weeks) -> Array:
    def values(part: DatePart, read_as: DatePart | None = None) -> Array:
        return part_values(table, names[part], read_as or part)

    years = calendar_years(table, names)
    if "month" in names and ("day" in names or "week" not in names):
        months = 12 * (years - 1970) + values("month") - 1
        if "day" not in names:
            return month_ends(months)
        days = month_ends(months - 1) + values("day")
        return complete(table, names["day"], np.where(days > month_ends(months), np.nan, days))
    if "week" in names:
        return week_ends(week_years(years, values("week")), values("week"), weeks)
    if "day of year" in names or "day" in names:
        day = values("day of year" if "day of year" in names else "day", "day of year")
        return np.asarray(year_ends(years - 1) + day)
    return year_ends(years)


def week_years(years: Array, weeks: Array) -> Array:
    """People pair the calendar's year with the ISO week, so 1 January may be in “week 52”."""
    turn = np.flatnonzero((weeks[:-2] >= 52) & (weeks[1:-1] == 1) & (years[:-2] == years[1:-1]))
    mended = years.copy()
    late = years[turn + 2] > years[turn + 1]
    mended[turn[late] + 1] += 1
    # The last week of one site's year, before the first of the next site's, is in order.
    early = turn[~late]
    mended[early[(early == 0) | (years[early - 1] != years[early])]] -= 1
    return mended

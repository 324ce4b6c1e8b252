"""Months, weeks and centuries. Dates are days since 1970, and elapsed times are days too."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from ..utils.arrays import Array
from ..utils.stored import stored
from .recipe import Weeks
from .time_axis import TimeAxis

Clock = Literal["date", "elapsed", "number"]

DAY_SECONDS = 86_400
MONTHS = "january february march april may june july august september october november december"

_MONTH = 30.4375  # days
_MONTH_NUMBERS = {
    name[:letters]: number
    for number, name in enumerate(MONTHS.split(), 1)
    for letters in range(3, 10)
}


def month_number(name: str) -> int:
    """0 for a word that is no month, whole or shortened."""
    return _MONTH_NUMBERS.get(name.casefold().rstrip("."), 0)


def as_dates(days: Array) -> Array:
    return np.round(days * DAY_SECONDS).astype(np.int64).astype("datetime64[s]")


def days_of(dates: Array) -> Array:
    return np.asarray((dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"))


def month_ends(months: Array) -> Array:
    """The last day of each month, counted from January 1970."""
    return days_of((months + 1).astype(np.int64).astype("datetime64[M]")) - 1


def year_ends(years: Array) -> Array:
    return month_ends(12 * (years - 1970) + 11)


def week_ends(years: Array, weeks: Array, calendar: Weeks) -> Array:
    """Counted from week 1, since files also hold a week 0, and a week 53 that a calendar lacks."""
    eve = year_ends(years - 1)
    if calendar == "even":
        count = np.where(np.isin(years, years[weeks == 53]), 53, 52)
        return np.asarray(eve + weeks * (year_ends(years) - eve) // count)
    # Week 1 holds 4 January. Day 3 was a Sunday, and day 2 a Saturday.
    first = eve + 4 + ((3 if calendar == "iso" else 2) - (eve + 4)) % 7
    return np.asarray(first + 7 * (weeks - 1))


def week_misfits(years: Array, weeks: Array, calendar: Weeks, gaps: bool) -> int:
    """The turns of the year at which two weeks fall together or, with `gaps`, one is skipped."""
    years, weeks = np.unique(np.column_stack([years, weeks]), axis=0).T
    turns = (np.diff(years) == 1) & (weeks[:-1] >= 52) & (weeks[1:] == 1)
    apart = np.diff(week_ends(years, weeks, calendar))
    return int((turns & ((apart < 5) | (gaps & (apart > 9)))).sum())


def in_one_century(days: Array) -> Array:
    """For years of two digits: the shortest span that they can lie in, and not in the future."""
    if not (known := ~np.isnan(days)).any():
        return days
    months = as_dates(days[known]).astype("datetime64[M]").astype(int)
    years = months // 12 + 1970
    seen = np.unique(years % 100)
    last = seen[np.diff(seen, append=seen[0] + 100).argmax()]
    latest = date.today().year + 1
    last = latest - (latest - last) % 100
    moved = months + 12 * (last - (last - years) % 100 - years)
    shifted = days.copy()
    shifted[known] += month_ends(moved - 1) - month_ends(months - 1)
    return shifted


@stored("pace")
@dataclass(frozen=True)
class Pace:
    """How a table's time moves on."""

    spacing: float
    clock: Clock
    working_days: bool = False

    @property
    def time_axis(self) -> TimeAxis:
        if self.clock == "number":
            return TimeAxis()
        return TimeAxis.of_seconds(self.spacing * DAY_SECONDS)

    def after(self, stamps: Array, steps: Array | int) -> Array:
        """A month later is the same day of the next month, or its last."""
        months = round(self.spacing / _MONTH)
        if self.clock == "date" and self.working_days and self.spacing == 1:
            days = as_dates(stamps).astype("datetime64[D]")
            return np.asarray(days_of(np.busday_offset(days, steps, "backward")) + stamps % 1)
        if self.clock != "date" or abs(self.spacing - months * _MONTH) > 1.5 or not months:
            return np.asarray(stamps + steps * self.spacing)
        month = as_dates(stamps).astype("datetime64[M]").astype(int)
        later, day = month + steps * months, stamps - month_ends(month - 1)
        moved = np.minimum(month_ends(later - 1) + day, month_ends(later) + stamps % 1)
        return np.where(stamps == month_ends(month), month_ends(later), moved)

    def in_words(self, stamps: Array) -> Array:
        if self.clock == "date":
            unit = "D" if self.spacing >= 1 else "s" if self.spacing * DAY_SECONDS >= 0.99 else "ms"
            moments = (
                np.round(stamps * DAY_SECONDS * 1000).astype(np.int64).astype("datetime64[ms]")
            )
            return np.char.replace(moments.astype(f"datetime64[{unit}]").astype(str), "T", " ")
        hours = self.clock == "elapsed"
        return np.char.mod("%.10g h" if hours else "%.10g", stamps * (24 if hours else 1))

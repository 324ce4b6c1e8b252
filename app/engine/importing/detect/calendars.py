"""Guesses how the tables spell their time: which way it runs, its parts, and whose weeks."""

from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from ....common.errors import InputError
from ...data.calendar import week_misfits
from ...data.recipe import DatePart, Reading, Weeks
from ...readers.table import HEADING, RawTable
from ..tables.across import headings_of
from ..tables.date_parts import parts_by_values
from ..tables.datetimes import Times, clock_of
from .columns import sampled
from .roles import ColumnRoles

_LEAST_DATED_COLUMNS = 6


def guess_time_runs(tables: Sequence[RawTable]) -> str:
    wide = any(len(headings_of(table, "dates")) >= _LEAST_DATED_COLUMNS for table in tables)
    return "dates" if wide else "down"


def guess_parts(all_roles: list[ColumnRoles], given: dict[str, DatePart]) -> dict[str, DatePart]:
    """They are kept in the recipe: in a short new file, weeks 1 to 9 would pass for months."""
    parts = dict(given)
    for roles in all_roles:
        names = [name for name in roles.having("time") if not clock_of(roles.table, name)]
        if len(roles.having("time")) > 1 or names == [HEADING]:
            parts |= parts_by_values(sampled(roles.table), names, given)
    return parts


def guess_weeks(all_roles: list[ColumnRoles], reading: Reading) -> Weeks:
    """One calendar for all the tables, or their rows would be joined a week apart."""
    found: list[Times] = []
    for roles in all_roles:
        with suppress(InputError):
            found += filter(None, [roles.part(reading).times])
    numbered = [times.weeks for times in found if times.weeks]
    # A week 53 may just have been dropped. Moving the weeks for that could bring in later days.
    gaps = len(numbered) == len(found)
    calendars: tuple[Weeks, ...] = get_args(Weeks)
    return min(calendars, key=lambda c: sum(week_misfits(*each, c, gaps) for each in numbered))

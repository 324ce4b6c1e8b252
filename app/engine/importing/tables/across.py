"""Tables whose time runs across the columns, as statistical offices publish them."""

import re

from ...data.calendar import month_number
from ...readers.cells import is_number
from ...readers.table import RawTable, remembered
from .datetimes import is_date
from .numbered import numbered_columns

LEAST_TIMES = 3


@remembered
def headings_of(table: RawTable, time_runs: str) -> dict[str, object]:
    """The columns that are each one time, with that time."""
    names = [] if time_runs == "down" else list(table.frame.columns)
    found: dict[str, object] = {name: name for name in names if _names_a_time(name)}
    if time_runs == "numbers" and not found:
        longest = max(numbered_columns(names).values(), key=len, default={})
        found = {name: number for number, name in longest.items()}
    found = {name: time for name, time in found.items() if table.is_numeric(name)}
    return found if len(found) >= LEAST_TIMES else {}


def _names_a_time(name: str) -> bool:
    """Not marker_01, though it starts like March, nor a wavelength such as 1900.5."""
    words = re.findall(r"[^\W\d_]{2,}", name)
    dated = is_date(name) and not is_number(name) and all(map(month_number, words))
    return dated or bool(month_number(name))


def with_time_down(table: RawTable, time_runs: str) -> RawTable:
    headings = headings_of(table, time_runs)
    return table.lengthened(tuple(headings.items())) if headings else table

"""Guesses what the columns of one table are for, from their names and what they hold."""

import re
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from ...data.recipe import DatePart, Role
from ...data.targets import letters_of
from ...readers.table import FILE, ORIGINS, TAB, RawTable, remembered, without_unit
from ...utils.arrays import Array
from ..tables.date_parts import calendar_part, counts_time, fits, parts_by_values, whole_numbers
from ..tables.datetimes import clock_of
from ..tables.near_names import matched

_WORDS = {
    "names": "(parameter|variable|measure(ment)?|analyte|feature|channel|sensor"
    "|metric|indicator|element|test|characteristic|datatype)(name)?",
    "values": "(data|obs|observed|result|resultmeasure)?value|result|reading|measurement|val",
    "time": "time(s|ms|min|h|step|point)?|t|step|elapsed|(second|minute|hour|day|week|month)s?",
    "trial": "(trial|visit|session|epoch|run|segment|sample|episode)(id|no|number)?",
    "latitude": "lat|latitude",
    "longitude": "lon|long|lng|longitude",
    "counter": r"index|row|no|n?r|unnamed\d*",
    "centre": "(study|trial|field|recruiting|harvest)?(site|hospital|cent(re|er)|clinic|farm"
    "|station|region|village|school|block|herd|litter|cage|batch|year)(id|name|no|number|code)?",
    "institution": "(hospital|clinic|cent(re|er))(name)?",  # a hospital number is a patient's
    "plot": "(plot|trap|quadrat|transect)(id|no|number|code)?",
    "calendar": "dow|weekday|dayofweek|quarter",
}
_ANY_WORD = {
    "subject": "id|mrn|subject|subj|patient|participant|person|site|station|city|trap"
    "|plot|location|name|animal|region|country",
    "person": "subject|subj|patient|participant|person|mrn|animal",
    "place": "sites?|stations?|city|town|village|trap|plot|transect|location|region|country|state"
    "|county|district|province|area|municipality|farm|field|ward|lake|river|stream"
    "|pond|forest|orchard|hive|reef|island|park|species",
    "equipment": "scanner|device|machine|amplifier|headset|lab|medication|drug",
    "class": "class|label|group|condition|activity|diagnosis|stage|type|category|gesture|code",
    "identifier": "id|code|mrn|uuid|zip|postcode|phone|key",
    "demographic": "age|sex|gender|height|weight|bmi|education|smoker|smoking|handedness",
    "visit": "visits?|days?|weeks?|months?|years?",
    "running": "cumulative|cumul|cum|running|ytd",
    "count": "counts?|cases|deaths?|abundance|catch",
    "event": "event|onset|admission|attack|stroke|seizure",
    "foresight": "fitted|predicted|prediction|pred|forecast|smoothed|residuals?|next|future|ahead",
}
_TARGET_WORDS = (
    "target|label|class|outcome",
    "diagnosis|dx|deaths?|numdeaths|died|mortality|outbreak|cases|incidence",
    "group|condition|activity|counts?|abundance|catch",
)
_WITHIN_YEAR: tuple[tuple[DatePart, ...], ...] = (
    ("month", "day", "hour"),
    ("month", "day"),
    ("week",),
    ("day of year",),
    ("month",),
)
_SAMPLED_ROWS, _MOST_DATE_CANDIDATES = 20_000, 12


def is_called(name: str, *kinds: str) -> bool:
    """Whether the name suggests any of these kinds of column."""
    letters = letters_of(without_unit(name))
    return any(
        re.fullmatch(_WORDS[kind], letters) if kind in _WORDS else _has_word(name, _ANY_WORD[kind])
        for kind in kinds
    )


def _has_word(name: str, rule: str) -> bool:
    """Upper-case SITEID and TOTALCOUNT have no gaps between their words."""
    joined = f"(total|num|record|patient|subject|site|station)({rule})"
    return any(re.fullmatch(f"{rule}|{joined}", word.casefold()) for word in _words(name))


def _words(name: str) -> list[str]:
    return re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)


def target_rank(name: str) -> int | None:
    """How surely a name is the target's: 0 is surest."""
    if name in ORIGINS or is_called(name, "foresight", "running"):
        return None
    return next((rank for rank, rule in enumerate(_TARGET_WORDS) if _has_word(name, rule)), None)


@remembered
def first_rows(table: RawTable) -> RawTable:
    """Unlike a sample, they keep their spacing in time."""
    return table.part_of(slice(_SAMPLED_ROWS))


def sampled(table: RawTable) -> RawTable:
    """Runs of rows from all over a large table, which are enough to guess from."""
    return table if len(table) <= 2 * _SAMPLED_ROWS else _runs_of_rows(table)


@remembered
def _runs_of_rows(table: RawTable) -> RawTable:
    run = _SAMPLED_ROWS // 4
    starts = np.linspace(0, len(table) - run, 4).astype(int)
    chosen = np.zeros(len(table), bool)
    chosen[starts[:, None] + np.arange(run)] = chosen[:: len(table) // 2000] = True
    return table.part_of(np.flatnonzero(chosen))


def guess_long(table: RawTable, given: Mapping[str, Role]) -> dict[str, Role]:
    """The columns of names and of values, in a table with one row per measurement."""
    found: dict[str, Role] = {}
    free = [name for name in table.frame.columns if name not in given]
    for role in ("names", "values"):
        overridden = [name for name in table.frame.columns if given.get(name) == role]
        named = (name for name in free if is_called(name, role))
        fitting = [name for name in named if table.is_numeric(name) == (role == "values")]
        found |= dict.fromkeys((overridden or fitting)[:1], role)
    return found if len(found) == 2 else {}


def guess_time(table: RawTable, free: Sequence[str]) -> list[str]:
    names = (name for name in reversed(free) if not re.search("birth|dob", name.casefold()))
    clocks = {clock_of(table, name): name for name in names}
    parts = {calendar_part(name): name for name in reversed(free) if not clock_of(table, name)}
    within_day = clocks.get("elapsed") or parts.get("hour")
    if "date" in clocks:
        repeats = table.frame[clocks["date"]].duplicated().any()
        return [clocks["date"], within_day] if within_day and repeats else [clocks["date"]]
    if parts.keys() & {"week", "month", "day of year"} and "year" not in parts:
        years = (
            name for name in free if name in ORIGINS and fits(whole_numbers(table, name), "year")
        )
        parts |= dict.fromkeys(["year"], year) if (year := next(years, None)) else {}
    if "year" in parts:
        for rest in _WITHIN_YEAR:
            if all(part in parts for part in rest):
                named = [parts["year"], *(parts[part] for part in rest)]
                finer = _spread_date(table, [n for n in free if n in named or not calendar_part(n)])
                return (
                    finer
                    if _repeats(_combined(table, finer)) < _repeats(_combined(table, named))
                    else named
                )
    if spread := _spread_date(table, free):
        return spread
    if "day" in parts and within_day and _starts_again(table, within_day, parts["day"]):
        return [parts["day"], within_day]
    counters = [name for name in free if is_called(name, "time") and table.is_numeric(name)]
    single = clocks.get("elapsed") or next(iter(counters), None) or parts.get("year")
    return [single] if single else []


def _starts_again(table: RawTable, hour: str, day: str) -> bool:
    """Whether the hours are those of each day, and do not count on through the study."""
    on_a_clock = clock_of(table, hour) or (
        letters_of(hour) == "hour" and (whole_numbers(table, hour) <= 24).all()
    )
    several = _repeats(_combined(table, [day, hour])) < _repeats(_combined(table, [day]))
    return bool(several and on_a_clock)


def _spread_date(table: RawTable, free: Sequence[str]) -> list[str]:
    """Columns that count like a year and its parts, whatever they are called."""
    names = [name for name in free if name in table.frame][:_MOST_DATE_CANDIDATES]
    counting = [n for n in names if calendar_part(n) or counts_time(whole_numbers(table, n))]
    parts = parts_by_values(table, counting, {})
    by_part = {part: name for name, part in reversed(parts.items())}
    if "year" not in by_part or not by_part.keys() & {"month", "week", "day of year"}:
        return []
    return list(by_part.values())[::-1]


def guess_subject(table: RawTable, free: Sequence[str], time: Sequence[str]) -> str | None:
    """The column that best tells apart rows of the same time."""
    candidates = [name for name in free if _may_name_subjects(table, name, time)]
    moments = _combined(table, time)
    repeats = _repeats(moments) if time else 0
    scores = {}
    for name in candidates:
        cells, named = table.categories(name), is_called(name, "subject") and name not in ORIGINS
        left = _repeats(moments * (len(cells.names) + 1) + cells.codes) if time else 0
        if (cells.codes < 0).mean() > 0.2 or (time and 2 * len(cells.names) > len(table)):
            continue
        if named or (repeats and left < 0.9 * repeats) or (name in ORIGINS and not time):
            apart = -round(20 * left / len(table))
            scores[name] = apart, named, len(cells.names), is_called(name, "identifier")
    return max(scores, key=scores.__getitem__, default=None)


def numbered_afresh(table: RawTable, free: Sequence[str], subject: str) -> list[str]:
    """A site and its plots, if each site has a plot 1. Unlike a patient, a plot cannot move."""
    sites = [name for name in free if is_called(name, "centre") and not calendar_part(name)]
    for pair in product(sites, (name for name in free if is_called(name, "plot"))):
        apart = (_repeats(_combined(table, [name])) for name in pair)
        if subject in pair and _repeats(_combined(table, pair)) < min(apart):
            return list(pair)
    return []


def _may_name_subjects(table: RawTable, name: str, time: Sequence[str]) -> bool:
    if name in ORIGINS:
        return name in (FILE, TAB)
    is_text = not table.is_numeric(name)
    return is_text or ends_as_subject(name) or _numbers_series(table, name, time)


def _numbers_series(table: RawTable, name: str, time: Sequence[str]) -> bool:
    """Whether a column numbers runs of rows within which no time repeats."""
    if not time or time[0] in ORIGINS or not table.frame[time[0]].duplicated().any():
        return False
    values = table.frame[name].to_numpy()
    runs = 1 + np.count_nonzero(values[1:] != values[:-1])
    return bool(
        runs == len(pd.unique(values))
        and 5 * runs < len(values)
        and calendar_part(name) is None
        and not is_called(name, "trial")
        and not table.frame.duplicated([name, *time]).any()
    )


def ends_as_subject(name: str) -> bool:
    """A station_id names a site; a station_temperature does not."""
    last = "".join(_words(name)[-1:])
    is_number = last.casefold() in ("no", "nr", "number", "code")
    return is_called(name, "subject") and (is_number or is_called(last, "subject"))


def guess_shared_key(table: RawTable, free: Sequence[str], subjects: Sequence[str]) -> str | None:
    """The column that holds most of another table's subjects."""
    places = {
        name: matched(table.categories(name).names.tolist(), subjects, near=True)
        for name in free
        if not table.is_numeric(name) or is_called(name, "subject") or name == free[0]
    }
    return best_matched(places)


def best_matched(places: Mapping[str, Array]) -> str | None:
    """The column whose names found the most places, if any found one."""
    counts = {name: (found >= 0).sum() for name, found in places.items()}
    return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def _combined(table: RawTable, names: Sequence[str]) -> Array:
    codes = np.zeros(len(table), int)
    for name in names:
        cells = (
            table.frame[name].to_numpy() if name in table.frame else table.categories(name).codes
        )
        own, distinct = pd.factorize(cells)
        codes = codes * (len(distinct) + 1) + own
    return codes


def tells_apart(table: RawTable, name: str, keys: Sequence[str]) -> bool:
    """Whether most rows share their keys with another, and none does once this column is one."""
    shared = 4 * _repeats(_combined(table, keys)) > len(table)
    return shared and not _repeats(_combined(table, [*keys, name]))


def repeats_times(table: RawTable, time: Sequence[str]) -> bool:
    return _repeats(_combined(table, time)) > 0


def _repeats(codes: Array) -> int:
    return len(codes) - len(pd.unique(codes))

"""Columns that are numbered by their time point, such as hr_1, hr_2 or V1_CRP, V2_CRP."""

import re
from collections import Counter
from collections.abc import Iterable

from ...data.targets import letters_of

_GAPS, _LONGEST_UNIT = " _.-", 5
_TIME_WORD = re.compile("|h(our)?|v(isit)?|t(ime)?|d(ay)?|w(k|eek)?|m(onth)?|y(ear)?|wave|session")
_BASELINE = re.compile(r"(?<![^\W_])(baseline|bl)(?![^\W_])", re.IGNORECASE)

Pattern = tuple[str, str]
"""What stands before a name's number, and what after."""


def numbered_columns(names: Iterable[str]) -> dict[str, dict[int, str]]:
    """By variable, the column of each time point."""
    readings = {name: _readings(name) for name in names}
    uses = Counter(pattern for each in readings.values() for pattern in each)
    series: dict[Pattern, dict[int, str]] = {}
    for name, each in readings.items():
        if each:  # of two numbers, as in V1_SpO2 or ch1_t1, a word of time tells, or else the last
            pattern = max(reversed(each), key=lambda p: (uses[p] > 1) * (1 + _is_timed(p)))
            series.setdefault(pattern, {})[each[pattern]] = name
    for name in filter(_BASELINE.search, readings):
        variable = letters_of(_BASELINE.sub("", name))
        for pattern, columns in series.items():
            if len(columns) > 1 and _letters_without_time(pattern) == variable:
                columns[min(columns) - 1] = name
    starts = Counter(before for before, _ in series)
    return {_variable(each, starts[each[0]] > 1): columns for each, columns in series.items()}


def are_time_points(columns: dict[int, str]) -> bool:
    """Whether a few numbers count time, unlike those of IL-2, IL-6 and IL-10."""
    counted = min(columns) <= 1 and max(columns) - min(columns) == len(columns) - 1
    return counted or any(_is_timed(each) for each in _readings(columns[max(columns)]))


def _is_timed(pattern: Pattern) -> bool:
    before, after = (re.findall(r"[^\W\d_]+|\d+", each.casefold()) for each in pattern)
    return any(map(_TIME_WORD.fullmatch, before[-1:] + after[:1]))


def _readings(name: str) -> dict[Pattern, int]:
    numbers = re.finditer(r"\d+", name)
    return {
        (name[: each.start()].rstrip(_GAPS), _ending(name[each.end() :])): int(each[0])
        for each in numbers
    }


def _ending(text: str) -> str:
    """1st, 2nd, 1 week and 2 weeks each count one thing."""
    text = re.sub(r"^(st|nd|rd|th)\b", "", text).strip(_GAPS)
    return re.sub(r"^(hour|day|week|month|year)s$", r"\1", text)


def _letters_without_time(pattern: Pattern) -> str:
    words = re.split(r"[\W_]+", " ".join(pattern))
    return letters_of("".join(w for w in words if not _TIME_WORD.fullmatch(w.casefold())))


def _variable(pattern: Pattern, shares_start: bool) -> str:
    before, after = pattern
    if not shares_start and len(after) <= _LONGEST_UNIT:
        return before or "value"
    return (
        after if after and _TIME_WORD.fullmatch(before.casefold()) else f"{before} {after}".strip()
    )

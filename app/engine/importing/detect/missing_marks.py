"""Finds numbers such as -999 or 9999.9, which stand far from all other values."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from ...readers.cells import as_text
from ...utils.arrays import Array

_MARK = re.compile(r"-1|-9+(\.9+)?|-\d9{3,}|9{3,}(\.9+)?|99\.9+|-32768|32767|65535")
_FAR, _LEAST_OTHERS = 10, 6  # usual gaps between values, and values to measure those by


def guess_missing_marks(columns: Sequence[tuple[str, Array]]) -> tuple[str, dict[str, str]]:
    """Those for all columns, and by column those that are real values in another."""
    distinct = [(name, np.unique(values[np.isfinite(values)])) for name, values in columns]
    lonely = [(name, mark) for name, values in distinct for mark in _lonely(values)]
    real = {mark for _, mark in lonely if any(_is_real(mark, values) for _, values in distinct)}
    own: dict[str, str] = {}
    for name, mark in lonely:
        if mark in real:
            own[name] = f"{own.get(name, '')} {as_text(mark)}".strip()
    return " ".join(map(as_text, sorted({mark for _, mark in lonely} - real))), own


def _marks_at_ends(values: Array) -> list[float]:
    lowest, highest = values[:2][values[:2] < 0], values[:-3:-1][values[:-3:-1] > 0]
    marks: list[float] = []
    for end in (lowest, highest):
        marks += takewhile(lambda value: _MARK.fullmatch(as_text(value)), end.tolist())
    return marks


def _gap(mark: float, values: Array) -> float:
    """From a mark to the nearest value that is none, in usual gaps. 0 if values lie beyond it."""
    others = values[~np.isin(values, [mark, *_marks_at_ends(values)])]
    if len(others) and others[0] < mark < others[-1]:
        return 0
    return (
        abs(others - mark).min() / np.diff(others).mean()
        if len(others) >= _LEAST_OTHERS
        else np.nan
    )


def _lonely(values: Array) -> list[float]:
    return [mark for mark in _marks_at_ends(values) if _gap(mark, values) > _FAR]


def _is_real(mark: float, values: Array) -> bool:
    """A count can reach 999, and humidity 99.9. What is never negative cannot be -1."""
    return mark in values and (_gap(mark, values) == 0 or (mark > 0 and _gap(mark, values) <= _FAR))

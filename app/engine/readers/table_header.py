"""Finds a table's column names among the titles, notes and units above its first values."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise, zip_longest

from ..data.dataset import plain_name
from .cells import MISSING_MARKS, is_number

HEAD_ROWS = 120

_TIME = re.compile(r"\d+[-/.: ]\w+[-/.:, \w+]*|[^\W\d]{3,9}\.? \d{1,2},? \d{4}.*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_row: int  # the place, among the given rows, at which the values start


def find_header(head: list[list[str]], counted_names: bool = True) -> Header | None:
    """From a table's first rows. None if they hold no values."""
    filled = [number for number, cells in enumerate(head) if "".join(cells).strip()]
    if not filled:
        return None
    names, first = _names([head[number] for number in filled], counted_names)
    return Header(names, filled[first]) if first < len(filled) else None


def _names(rows: list[list[str]], counted_names: bool) -> tuple[list[str], int]:
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    later = rows[len(rows) // 2 :]
    usual = Counter(sum(map(bool, row)) for row in later).most_common(1)[0][0]
    width = max(map(len, later))
    rows = [row + [""] * (width - len(row)) for row in rows]
    last = rows[-len(later) :][:: 1 + len(later) // 16]
    valued = [c for c in range(width) if _is_mostly_values([row[c] for row in last])]
    full = [n for n, row in enumerate(rows) if sum(map(bool, row)) >= min(usual, usual // 2 + 1)]
    first = next((n for n in full if _is_mostly_values([rows[n][c] for c in valued])), full[0] + 1)
    if counted_names and first == full[0] and _counts_up([rows[first][c] for c in valued]):
        first += 1  # years or time points as column names
    above = [n for n in full if n < first]
    if not above:
        return _distinct([""] * width), first
    top = max(above, key=lambda n: (sum(map(bool, rows[n])), -n))
    # Below the names come units, and then perhaps rows that hold a date and little else.
    end = next((n for n in range(top + 1, first) if any(map(_is_value, rows[n]))), first)
    names = rows[top]
    if top and sum(map(bool, rows[top - 1])) > 1 and len(set(names)) < len(names):
        # A merged cell is written once, at its left.
        spans: Iterable[str] = accumulate(rows[top - 1], lambda left, cell: cell or left)
        names = [f"{span} {name}".strip() for span, name in zip(spans, names, strict=False)]
    for units in rows[top + 1 : end]:
        names = [_with_unit(*pair) for pair in zip_longest(names, units, fillvalue="")]
    return _distinct(names), end


def unnamed_place(name: str) -> int | None:
    """Where a column lay that had no name of its own."""
    match = re.fullmatch(r"column (\d+)", name)
    return int(match[1]) - 1 if match else None


def _with_unit(name: str, unit: str) -> str:
    if unit.casefold() in MISSING_MARKS or unit == name:
        return name
    return f"{name} ({unit.strip('()[]')})" if name else unit


def _is_value(cell: str) -> bool:
    return is_number(cell) or _TIME.fullmatch(cell) is not None


def _is_mostly_values(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.casefold() not in MISSING_MARKS]
    return 2 * sum(map(_is_value, filled)) > len(filled)


def _counts_up(cells: list[str]) -> bool:
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    return len(numbers) == len(cells) > 3 and {b - a for a, b in pairwise(numbers)} == {1}


def _distinct(names: list[str]) -> list[str]:
    uses: Counter[str] = Counter()
    distinct = []
    for number, given in enumerate(names, 1):
        name = given or f"column {number}"
        uses[plain_name(name)] += 1
        distinct.append(name if (use := uses[plain_name(name)]) == 1 else f"{name} #{use}")
    return distinct

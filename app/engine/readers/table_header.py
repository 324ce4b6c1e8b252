"""Finds a table's column names among the titles, notes and units above its first values."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, zip_longest

from ..data.dataset import plain_name
from .cells import MISSING_MARKS, is_number

HEAD_ROWS = 120

Cells = Sequence[Sequence[str]]

_TIME = re.compile(r"\d+[-/.: ]\w+[-/.:, \w+]*|[^\W\d]{3,9}\.? \d{1,2},? \d{4}.*")


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_row: int  # the place, among the given rows, at which the values start


def find_header(
    head: list[list[str]],
    counted_names: bool = True,
    named: Collection[str] = (),
    spaced: bool = False,
) -> Header | None:
    """From a table's first rows. None if they hold no values.

    The first row with a cell that is `named` holds the names. `spaced` rows cannot skip a cell.
    """
    filled = [number for number, cells in enumerate(head) if "".join(cells).strip()]
    wanted = set(map(plain_name, named))
    given = [n for n, row in enumerate(filled) if wanted & set(map(plain_name, head[row]))][:1]
    if not (filled := filled[sum(given) :]):
        return None
    rows = [[" ".join(cell.split()) for cell in head[number]] for number in filled]
    rows = [without_remark(row, rows[len(rows) // 2]) for row in rows] if spaced else rows
    names, first = _names(rows, counted_names, bool(given), spaced)
    return Header(names, filled[first]) if first < len(filled) else None


def without_remark(row: list[str], usual: list[str]) -> list[str]:
    """Where spaces part the columns, words may follow the last one, such as “Provisional”."""
    cells, width = [cell for cell in row if cell], len([cell for cell in usual if cell])
    is_remark = any(map(is_number, cells[:1])) and not any(map(_is_value, cells[width:]))
    return cells[:width] if is_remark else cells


def _names(
    rows: list[list[str]], counted_names: bool, given: bool, spaced: bool
) -> tuple[list[str], int]:
    later = rows[len(rows) // 2 :]
    usual = Counter(sum(map(bool, row)) for row in later).most_common(1)[0][0]
    width = max(map(len, later))
    rows = [row + [""] * (width - len(row)) for row in rows]
    last = rows[-len(later) :][:: 1 + len(later) // 16]
    valued = [c for c in range(width) if _is_mostly_values([row[c] for row in last])]
    full = [n for n, row in enumerate(rows) if sum(map(bool, row)) >= min(usual, usual // 2 + 1)]
    first = next(
        (n for n in full if n >= given and _is_mostly_values([rows[n][c] for c in valued])),
        full[0] + 1,
    )
    cells, below = ([row[c] for c in valued] for row in (rows[min(first, len(rows) - 1)], rows[-1]))
    if counted_names and not given and _heads_times(cells, below, first == full[0]):
        first += 1
    above = [n for n in full if n < first]
    # A row with more cells than the table, such as a logger's own, cannot name its columns.
    too_wide = [n for n in above[:-1] if any(rows[n][width:])]
    above = [0] if given else [n for n in above if n > max(too_wide, default=-1)]
    if not above:
        return _distinct([""] * width), first
    top = max(above, key=lambda n: (sum(map(bool, rows[n])), -n))
    # Below the names come units, and then perhaps rows that hold a date and little else.
    end = next((n for n in range(top + 1, first) if any(map(_is_value, rows[n]))), first)
    names = rows[top]
    if top and not spaced and sum(map(bool, rows[top - 1])) > 1 and len(set(names)) < len(names):
        # A merged cell is written once, at its left.
        spans: Iterable[str] = accumulate(rows[top - 1], lambda left, cell: cell or left)
        names = [f"{span} {name}".strip() for span, name in zip(spans, names, strict=False)]
    for units in (row for row in rows[top + 1 : end] if all(row) or not spaced):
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


def _heads_times(cells: list[str], last: list[str], at_top: bool) -> bool:
    """Whether dates, years or time points stand as names above columns of numbers."""
    dated = sum(
        _is_value(a) and not is_number(a) and is_number(b) for a, b in zip(cells, last, strict=True)
    )
    return 2 * dated > len(cells) > 2 or (at_top and _counts_up(cells))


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

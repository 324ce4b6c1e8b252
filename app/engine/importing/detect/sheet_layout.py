"""Undoes what people do to a table by hand: a column added one year, a name written only once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pandas as pd

from ....common.errors import listing
from ...data.dataset import plain_name
from ...readers.table import RawTable, is_remark, one_table, stacked
from ...readers.table_file import Sheet
from ..tables.date_parts import calendar_part
from ..tables.datetimes import clock_of
from .columns import ends_as_subject, is_called, target_rank

_KEYS = ("subject", "trial", "time", "counter", "identifier", "latitude", "longitude")
_SAME_ROWS = 0.9  # of the shorter table, beyond which the other only says more about them
_MOST_KINDS = 40  # of tables that are compared


def tables_of(sheets: Iterable[Sheet]) -> list[RawTable]:
    kinds = stacked(map(_filled_down, sheets))
    if len(kinds) > _MOST_KINDS:
        return kinds
    families: list[list[RawTable]] = []
    for table in kinds:
        fitting = (each for each in families if any(_continues(table, other) for other in each))
        if (family := next(fitting, None)) is None:
            families.append([table])
        else:
            family.append(table)
    return [
        one_table([s for table in family for s in table.sheets]) if family[1:] else family[0]
        for family in families
    ]


def sheet_notes(tables: Sequence[RawTable]) -> Iterator[str]:
    sheets = [sheet for table in tables for sheet in table.sheets]
    if rows := dict.fromkeys(row for sheet in sheets for row in sheet.left_out):
        yield f"Rows of totals or notes were left out (row {listing(rows)})."
    if names := dict.fromkeys(name for sheet in sheets for name in sheet.filled_down):
        yield f"Empty cells of {listing(names)} are read as the one above."
    for table in tables:
        everywhere = set.intersection(*(_names(sheet.frame) for sheet in table.sheets))
        if some := [name for name in table.frame.columns if plain_name(name) not in everywhere]:
            yield f"Only some of the sheets or files have {listing(some)}."


def _names(frame: pd.DataFrame) -> set[str]:
    return set(map(plain_name, frame.columns))


def _is_key(table: RawTable, name: str) -> bool:
    """Whether a column says whose a row is, or when."""
    return bool(is_called(name, *_KEYS) or calendar_part(name) or clock_of(table, name))


def _continues(table: RawTable, other: RawTable) -> bool:
    """Whether two tables hold the same measurements for other rows, but for a column or so."""
    spelled = {plain_name(name): name for name in other.frame.columns}
    shared = [name for name in table.frame.columns if plain_name(name) in spelled]
    both = set(map(plain_name, shared))
    own = [[n for n in each.frame.columns if plain_name(n) not in both] for each in (table, other)]
    extra = [(each, n) for each, names in zip((table, other), own, strict=True) for n in names]
    numbers = [(each, name) for each, name in extra if each.is_numeric(name)]
    measured = [
        name
        for name in shared
        if table.is_numeric(name) and not (_is_key(table, name) or is_called(name, "demographic"))
    ]
    if 2 * len(measured) < max(1, len(numbers)) or any(
        not is_remark(name) and (_is_key(each, name) or target_rank(name) is not None)
        for each, name in extra
    ):
        return False
    # With a measurement more, one of two tables is another source for the same times. That is not
    # so if both hold the target, or if it is one of many sites' sheets.
    of_sites = len(table.sheets) + len(other.sheets) > 2 and not all(own)
    may_join = numbers and not of_sites and all(target_rank(name) is None for name in measured)
    if not (compared := [name for name in shared if not (may_join and name in measured)]):
        return False
    ours = pd.MultiIndex.from_frame(table.frame[compared])
    theirs = pd.MultiIndex.from_frame(other.frame[[spelled[plain_name(n)] for n in compared]])
    repeated = max(ours.isin(theirs).mean(), theirs.isin(ours).mean())
    return bool(repeated == 0 if may_join else repeated < _SAME_ROWS)


def _filled_down(sheet: Sheet) -> Sheet:
    """A patient, site or year that stands only in the first of its rows, in a leading column."""
    frame, filled = sheet.frame, {}
    if len(frame) < 3:
        return sheet
    for place, name in enumerate(frame.columns[:3]):
        blank = frame[name].iloc[:1000].isna()
        if not blank.any():
            continue
        is_key = ends_as_subject(name) or calendar_part(name) in ("year", "month")
        if blank.iloc[0] or blank.mean() < 0.5 or not is_key:
            break
        before = frame.iloc[:1000, :place].ffill()
        before = before[[each for each in before.columns if ends_as_subject(each)]]
        if (blank & (before != before.shift()).any(axis=1)).any():  # it would be someone else's
            break
        filled[name] = frame[name].ffill()
    if not filled:
        return sheet
    return replace(sheet, frame=frame.assign(**filled), filled_down=tuple(filled))

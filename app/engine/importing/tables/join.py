"""Lays a recipe's roles on the tables at hand, and matches their subjects or sites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ....common.errors import InputError, listing
from ...data.dataset import plain_name
from ...data.recipe import Columns, Reading, Role
from ...data.targets import natural_order
from ...readers.table import (
    FILE,
    FOLDER,
    ORIGINS,
    TOP_FOLDER,
    Categories,
    RawTable,
    find_name,
    is_remark,
    no_such_column,
)
from ...utils.arrays import Array
from ..job import ImportJob
from .across import with_time_down
from .date_parts import calendar_part
from .datetimes import Times, clock_of, read_times
from .near_names import matched, merged_names, near_key, unaccented

INPUTS: tuple[Role, ...] = ("input", "total")
FACTS: tuple[Role, ...] = ("static", "person", "centre")  # one value for each series


@dataclass(frozen=True, eq=False)
class Part:
    """A table with its roles. Columns go by the recipe's names, however the file spells them."""

    table: RawTable
    columns: Columns
    reading: Reading
    borrowed: Times | None = None

    def having(self, *roles: Role) -> list[str]:
        return self.columns.having(*roles)

    def numbers(self, name: str) -> Array:
        if (found := self.table.find(name)) is None:
            return np.full(len(self.table), np.nan)
        return self.table.numbers(found, self.reading.marks(name))

    def values(self, name: str) -> Array:
        if (found := self.table.find(name)) is None:
            return self.numbers(name)
        values = self.table.values(found, self.reading.marks(name))
        is_count = self.columns.roles.get(name) == "target" and values.dtype.kind == "f"
        return self._with_zeros(values) if is_count and self.reading.blank_is_zero else values

    def _with_zeros(self, counts: Array) -> Array:
        """Rows after the latest count of all are still to be filled in."""
        times = np.arange(len(counts)) if self.times is None else self.times.values
        blank = np.isnan(counts)
        return np.where(blank & (times <= times[~blank].max(initial=-np.inf)), 0, counts)

    def keys(self, role: Role) -> Categories | None:
        """Each row's subject or trial. Several columns with that role name it together."""
        keys, names = None, list(filter(None, map(self.table.find, self.having(role))))
        if role == "trial" and self.reading.classes_apart:
            targets = filter(None, map(self.table.find, self.having("target")))
            # New samples may have no class yet.
            names += [name for name in targets if len(self.table.categories(name).names)]
        for name in names:
            cells = self.table.categories(name)
            if (empty := cells.codes < 0).any():
                problem = f"but every row needs its {role}. Fill it in."
                raise self.table.error_at(empty, name, problem)
            if self.reading.near_keys and name not in ORIGINS:
                cells = self._respelled(cells)
            keys = cells if keys is None else paired(keys, cells)
        return keys

    def _respelled(self, cells: Categories) -> Categories:
        """Files differ in how they write a site. Within one file, only its accents may."""
        origin = self.table.origin
        cells = merged_names(cells, unaccented, lambda: {"file": origin, "time": self._moments})
        return (
            merged_names(cells, near_key, lambda: {"file": origin})
            if len(self.table.sheets) > 1
            else cells
        )

    @property
    def _moments(self) -> Array | int:
        return self.times.values if self.having("time") and self.times else 0

    @cached_property
    def subjects(self) -> Categories | None:
        return self.keys("subject")

    @cached_property
    def times(self) -> Times | None:
        names = self.having("time") or self.having("event")
        if self.borrowed is not None or not names:
            return self.borrowed
        found = tuple(map(self.table.spelling, names))
        parts = tuple(self.reading.parts.get(name) or calendar_part(name) for name in names)
        return read_times(self.table, found, parts, self.reading.date_order, self.reading.weeks)

    def names_files(self, job: ImportJob) -> bool:
        """Whether each sample should carry the name of its file."""
        return self.named_by_files if job.predicting else self.having("subject") == [FILE]

    @property
    def named_by_files(self) -> bool:
        return bool(set(self.having("subject", "trial")) & {FILE, FOLDER, TOP_FOLDER})


def paired(first: Categories, second: Categories) -> Categories:
    size = len(second.names)
    codes, pairs = pd.factorize(first.codes * size + second.codes)
    return Categories(codes, first.names[pairs // size] + " " + second.names[pairs % size])


def parts_of(tables: Sequence[RawTable], job: ImportJob) -> list[Part]:
    """The tables that the recipe uses. To predict, one that holds only the target may be absent."""
    parts, recipe = [], job.recipe
    free = [with_time_down(table, recipe.reading.time_runs) for table in tables]
    for columns in recipe.tables:
        if not columns.having(*INPUTS, *FACTS, "target", "event", "latitude", "threshold"):
            continue
        long = columns.having("names") + columns.having("values")
        if len(long) not in (0, 2):
            raise InputError(
                "A long table needs one column used as “Variable names” and one as “Variable "
                "values”. Choose both."
            )
        needed = long + columns.having("time", "event")
        inputs = columns.having(*INPUTS)
        if recipe.inputs.static:
            inputs += columns.having("static")
        if not long:
            needed += inputs if job.predicting else inputs + columns.having("target")
        if not (job.predicting and columns.having(*INPUTS)):
            needed += columns.having("subject")
        known = [sum(t.find(name) is not None for name in columns.roles) for t in free]
        best = free[int(np.argmax(known))] if free else None
        absent = [name for name in needed if best is None or best.find(name) is None]
        if best is None or absent:
            if job.predicting and not inputs:
                continue
            raise no_such_column(absent, tables)
        free = [table for table in free if table is not best]
        table = best.widened(*map(best.spelling, long)) if long else best
        if job.predicting:
            _refuse_respelled(table, columns)
            table = _without_other_variables(table, best, columns) if long else table
        parts.append(Part(table, columns, recipe.reading))
    return [_without_logged_events(_with_dates_of(part, parts)) for part in parts]


def _refuse_respelled(table: RawTable, columns: Columns) -> None:
    """A variable that goes on under a near name would seem to have stopped."""
    known = set(map(table.find, columns.roles))
    for other in (
        name
        for name in table.frame.columns
        if name not in known and table.is_numeric(name) and not is_remark(name)
    ):
        for name in filter(None, map(table.find, columns.having(*INPUTS))):
            if not (find_name(name, [other]) or find_name(other, [name])):
                continue
            ours, theirs = (table.frame[each].notna() for each in (name, other))
            if theirs.any() and not (ours & theirs).any():
                raise InputError(
                    f"“{table.title}” has both “{name}” and “{other}”, and never at one time. If "
                    "they are one variable, spell it one way. If not, remove the second."
                )


def _without_other_variables(wide: RawTable, long: RawTable, columns: Columns) -> RawTable:
    """A time at which only unknown variables were measured is no part of a series."""
    used = [name for name in map(wide.find, columns.roles) if name not in long.frame]
    filled = wide.frame[[name for name in used if name in wide.frame]].notna().any(axis=1)
    return wide if filled.all() or not filled.any() else wide.part_of(np.flatnonzero(filled))


def _without_logged_events(part: Part) -> Part:
    """A logger writes a row with no values, between its steps, whenever someone handles it."""
    names = part.having(*INPUTS)
    if (
        not names
        or not part.having("time")
        or part.borrowed
        or is_known(part.values(names[0])).all()
    ):
        return part
    used = names + part.having("target", *FACTS)
    if (filled := np.any([is_known(part.values(name)) for name in used], axis=0)).sum() < 3:
        return part
    times = part.times.values if part.times else np.zeros(len(filled))
    stamps = np.unique(times[filled])
    if len(stamps) < 3:
        return part
    before = stamps[np.maximum(0, np.searchsorted(stamps, times, "right") - 1)]
    steps = (times - before) / np.median(np.diff(stamps))
    kept = filled | (abs(steps - steps.round()) < 0.05 * abs(steps.round())) | (steps == 0)
    return part if kept.all() else replace(part, table=part.table.part_of(np.flatnonzero(kept)))


def _with_dates_of(part: Part, others: Sequence[Part]) -> Part:
    """A table with only year and week takes the dates of one that lists both."""
    names = part.having("time")
    for other in others if len(names) > 1 and not _has_dates(part) else ():
        shared = names + part.having("subject")
        if not _has_dates(other) or not all(map(other.table.find, shared)):
            continue
        ours, theirs = (_row_keys(each.table, shared) for each in (part, other))
        if theirs.is_unique and other.times and (rows := theirs.get_indexer(ours)).min() >= 0:
            return replace(part, borrowed=replace(other.times, values=other.times.values[rows]))
    return part


def _has_dates(part: Part) -> bool:
    names = map(part.table.spelling, part.having("time"))
    return any(clock_of(part.table, name) == "date" for name in names)


def _row_keys(table: RawTable, names: list[str]) -> pd.MultiIndex:
    cells = [table.categories(table.spelling(name)).texts for name in names]
    return pd.MultiIndex.from_arrays([np.char.lower(texts) for texts in cells])


def joined_subjects(part: Part, subjects: Array, notes: list[str], private: bool) -> Array:
    """The place of each row's subject among `subjects`. `private` names stay out of the notes."""
    written = replace(part, reading=part.reading.model_copy(update={"near_keys": False})).subjects
    assert written is not None
    names, ours = written.names.tolist(), subjects.tolist()
    places = matched(names, ours, part.reading.near_keys)
    column = listing(part.having("subject"))
    if (places < 0).all():
        raise InputError(
            f"No name in the column “{column}” of “{part.table.title}” ({listing(names, 3)}) "
            f"matches a subject or site of the other files ({listing(ours, 3)}). Choose the "
            "column that they share as “Subject or site”, or leave this table out."
        )
    pairs = [(name, ours[place]) for name, place in zip(names, places, strict=True) if place >= 0]
    near = [f"{name} = {our}" for name, our in pairs if plain_name(name) != plain_name(our)]
    findings = {
        "Matched by a near name in": near,
        "Not used, as they are only in": [n for n, p in zip(names, places, strict=True) if p < 0],
        "Not found in": np.delete(subjects, places[places >= 0]).tolist(),
    }
    whose = "".join(f" of the table with “{name}”" for name in part.having("input")[:1])
    for finding, items in findings.items():
        if items:
            which = f"{len(items):,} subjects" if private else listing(items, 12)
            notes.append(f"{finding} “{column}”{whose}: {which}.")
    return np.asarray(places[written.codes])


def blanks(count: int, like: Array) -> Array:
    """Unknown values: empty text, or NaN."""
    return np.full(count, "" if like.dtype.kind == "U" else np.nan, like.dtype)


def per_subject(values: Array, owners: Array, count: int | None = None) -> Array:
    """Each owner's first known value; blank if it has none."""
    rows = np.flatnonzero(is_known(values) & (owners >= 0))[::-1]
    firsts = blanks(owners.max() + 1 if count is None else count, values)
    firsts[owners[rows]] = values[rows]
    return firsts


def varies_within(values: Array, owners: Array) -> Array:
    """The rows whose value differs from their owner's first."""
    firsts = per_subject(values, owners)
    return np.asarray(is_known(values) & (owners >= 0) & (values != firsts[owners]))


def is_constant_within(values: Array, owners: Array) -> bool:
    """The first rows mostly settle it."""
    return not any(varies_within(values[:n], owners[:n]).any() for n in (1000, len(values)))


def stray_cells(values: Array, owners: Array) -> Array:
    """The one or two rows that keep a label from being the same throughout each subject."""
    other, known = varies_within(values, owners), is_known(values)
    differing, rows = np.bincount(owners, other), np.bincount(owners, known)
    strays = known & (other == (2 * differing <= rows)[owners])
    counts = np.bincount(owners, strays)
    steady = per_subject(values, owners, len(rows))[(counts == 0) & (rows > 0)]
    few = (
        np.count_nonzero(counts) <= max(1, len(rows) / 10)
        and (counts <= np.minimum(2, rows / 4)).all()
    )
    return np.asarray(strays & (few and len(np.unique(steady)) > 1))


def changes_later(part: Part, values: Array, owners: Array) -> Array:
    """The rows that differ from their owner's first value, and were not entered along with it."""
    other = varies_within(values, owners)
    if part.times is None or not other.any():
        return other
    times = part.times.values
    entered = per_subject(np.where(is_known(values), times, np.nan), owners)
    return np.asarray(other & (times != entered[owners]))


def one_per_subject(
    part: Part, name: str, owners: Array, count: int, notes: list[str] | None = None
) -> Array:
    """With `notes` to say so in, values that disagree at one time count as missing."""
    values = part.values(name)
    other = varies_within(values, owners)
    if notes is not None and other.any() and not changes_later(part, values, owners).any():
        disputed = np.unique(owners[other])
        notes.append(f"“{name}” is left blank for {len(disputed):,} subjects with several values.")
        owners = np.where(np.isin(owners, disputed), -1, owners)
    elif other.any():
        raise part.table.error_at(
            other,
            name,
            "but an earlier row of the same subject holds something else. It must have one value "
            "for each: correct it, or give the column another role.",
        )
    return per_subject(values, owners, count)


def is_known(values: Array) -> Array:
    return np.asarray(values != "" if values.dtype.kind == "U" else ~np.isnan(values))


def neutral_codes(names: Array) -> Array:
    """S01, S02… in alphabetical order, so that the owner of the files can tell which is which."""
    ordered = sorted(set(names.tolist()), key=natural_order)
    own = {name: Path(name).stem for name in ordered}
    # Numbering such codes anew would give one person another's.
    if len(set(own.values())) == len(own) and all(
        re.fullmatch(r"[Ss]\d+", c) for c in own.values()
    ):
        return np.array([own[name] for name in names.tolist()])
    digits = max(2, len(str(len(ordered))))
    codes = {name: f"S{number:0{digits}}" for number, name in enumerate(ordered, 1)}
    return np.array([codes[name] for name in names.tolist()])

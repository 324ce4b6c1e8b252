"""Gives each column of a table a role, and says why one is not used."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ....common.errors import InputError
from ...data.recipe import Columns, Reading, Role, Wishes
from ...readers.table import FOLDER, ORIGINS, TRUTHS, RawTable
from ..recordings.participants import are_classes
from ..tables.align import series_of
from ..tables.datetimes import calendar_part, clock_of
from ..tables.features import MOST_LEVELS
from ..tables.join import Part, changes_later, is_known, per_subject
from ..tables.wide_rows import numbered_columns
from .columns import SAMPLED_ROWS, guess_long, guess_missing_marks, is_called, sampled, target_rank


@dataclass
class Draft:
    """A table on its way to having a role for every column."""

    table: RawTable  # widened, if it was long
    roles: dict[str, Role]
    reasons: dict[str, str] = field(default_factory=dict)  # why a column is not used
    chosen: frozenset[str] = frozenset()  # columns whose role is the user's, and so is final

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.roles]

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def part(self, reading: Reading) -> Part:
        return Part(self.table, Columns(roles=self.roles), reading)

    def sample(self, reading: Reading) -> Part:
        return Part(sampled(self.table), Columns(roles=self.roles), reading)

    def head(self, reading: Reading) -> Part:
        """The first rows: unlike a sample, they keep their spacing in time."""
        head = self.table.remembered("head", lambda: self.table.part_of(slice(SAMPLED_ROWS)))
        return Part(head, Columns(roles=self.roles), reading)

    def leave_out(self, name: str, reason: str) -> None:
        self.roles[name], self.reasons[name] = "ignore", reason

    @property
    def columns(self) -> Columns:
        order = dict.fromkeys([*self.having("names", "values"), *self.table.columns, *self.roles])
        return Columns(roles={name: self.roles[name] for name in order})


def draft_tables(tables: Sequence[RawTable], wishes: Wishes) -> list[Draft]:
    drafts = []
    for table in tables:
        long = guess_long(table, _wished(table, wishes))
        wide = table.widened(*long) if long else table
        wished = _wished(wide, wishes)
        drafts.append(Draft(wide, long | wished, chosen=frozenset(wished)))
    return drafts


def _wished(table: RawTable, wishes: Wishes) -> dict[str, Role]:
    found = {table.find(name): role for name, role in wishes.roles.items()}
    columns = table.columns
    return {
        name: role
        for name, role in found.items()
        if name is not None and (name in columns or (name in ORIGINS and role == "subject"))
    }


def guess_target(drafts: list[Draft]) -> None:
    if any(draft.having("target", "event") for draft in drafts):
        return
    ranks = [
        (rank, place, name)
        for place, draft in enumerate(drafts)
        for name in draft.free
        if (rank := 3 if name == FOLDER and _has_class_folders(draft) else target_rank(name))
        is not None
    ]
    if ranks:
        _, place, name = min(ranks, key=lambda found: found[0])
        drafts[place].roles[name] = "target"


def _has_class_folders(draft: Draft) -> bool:
    return any(
        are_classes(draft.table.categories(FOLDER).codes, draft.table.categories(name).codes)
        for name in draft.having("subject")
    )


def missing_marks(drafts: list[Draft]) -> str:
    numbers = []
    for draft in drafts:
        some = sampled(draft.table)
        for name in filter(some.is_numeric, some.columns):
            with suppress(InputError):
                numbers.append(some.numbers(name))
    return " ".join(map(str, guess_missing_marks(numbers)))


def _obvious(draft: Draft, name: str) -> bool:
    """Settles a column whose name or kind says enough."""
    some = sampled(draft.table)
    numeric = some.is_numeric(name)
    if name in ORIGINS:
        draft.leave_out(name, "")
    elif (
        calendar_part(name)
        or clock_of(some, name)
        or is_called(name, "time")
        or is_called(name, "calendar")
    ):
        draft.leave_out(name, "part of the calendar")
    elif is_called(name, "identifier") or is_called(name, "counter") or is_called(name, "trial"):
        draft.leave_out(name, "an identifier")
    elif name == "column 1" and "column 2" not in some.frame:
        draft.leave_out(name, "it has no name, as with row numbers")
    elif is_called(name, "foresight"):
        draft.leave_out(name, "its name suggests that it was made from later values")
    elif not numeric and (
        is_called(name, "subject") or len(some.categories(name).names) > MOST_LEVELS
    ):
        draft.leave_out(name, "text")
    elif numeric and some.frame[name].isna().all() and draft.table.frame[name].isna().all():
        draft.leave_out(name, "empty")
    return name in draft.roles


def _static_role(draft: Draft, name: str) -> Role:
    for role in ("latitude", "longitude"):
        if is_called(name, role) and draft.table.is_numeric(name):
            return role
    return "static"


def sort_series(draft: Draft, reading: Reading) -> None:
    """Inputs, and static variables, in a table whose rows follow one another in time."""
    part = draft.sample(reading)
    for name in draft.free:
        if _obvious(draft, name):
            continue
        draft.roles[name] = "input"
        with suppress(InputError):
            values = part.values(name)
            varied = changes_later(part, values, series_of(part).codes).any()
            if not varied and _is_static(draft.part(reading), name):
                draft.roles[name] = _static_role(draft, name)
            elif values.dtype.kind == "U" and not set(np.char.lower(values)) <= {"", *TRUTHS}:
                draft.leave_out(name, "text")
            elif (
                values.dtype.kind == "f"
                and len(values) > 20
                and (np.diff(values) == 1).mean() > 0.9
            ):
                draft.leave_out(name, "a row number")


def _is_static(part: Part, name: str) -> bool:
    """The same throughout each series, and known from its first row."""
    values, series = part.values(name), series_of(part).codes
    if changes_later(part, values, series).any():
        return False
    first = np.unique(series, return_index=True)[1]
    ever = is_known(per_subject(values, series, len(first))).sum()
    return bool(len(first) > 1 and is_known(values[first]).sum() >= 0.9 * ever > 0)


def sort_facts(draft: Draft, inputs: bool = False, with_outcome: bool = False) -> None:
    """A table with one row per subject, event or sample."""
    numbered = numbered_columns(filter(draft.table.is_numeric, draft.free)) if inputs else {}
    for columns in numbered.values():
        draft.roles |= dict.fromkeys(columns.values() if len(columns) > 1 else (), "input")
    for name in draft.free:
        if not (inputs or draft.having("subject", "event")):
            draft.leave_out(name, "its table shares no subject or time with the others")
        elif _obvious(draft, name):
            continue
        elif (with_outcome or draft.having("target")) and not is_called(name, "demographic"):
            draft.leave_out(name, "listed with the outcome, so perhaps known only afterwards")
        else:
            draft.roles[name] = _static_role(draft, name)


def target_of(drafts: list[Draft]) -> tuple[Draft, str] | None:
    return next(((draft, name) for draft in drafts for name in draft.having("target")), None)

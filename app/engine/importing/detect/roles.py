"""Gives each column of a table a role, and says why one is not used."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ....common.errors import InputError
from ...data.recipe import Columns, Reading, RecipeOverrides, Role
from ...readers.table import FOLDER, ORIGINS, TRUTHS, RawTable
from ..recordings.participants import are_classes
from ..tables.align import series_of
from ..tables.datetimes import calendar_part, clock_of
from ..tables.features import MOST_LEVELS
from ..tables.join import Part, changes_later, is_known, per_subject
from ..tables.layouts.rows import numbered_columns
from .columns import SAMPLED_ROWS, guess_long, guess_missing_marks, is_called, sampled, target_rank


@dataclass
class ColumnRoles:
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


def start_roles(tables: Sequence[RawTable], overrides: RecipeOverrides) -> list[ColumnRoles]:
    all_roles = []
    for table in tables:
        long = guess_long(table, _overridden(table, overrides))
        wide = table.widened(*long) if long else table
        overridden = _overridden(wide, overrides)
        all_roles.append(ColumnRoles(wide, long | overridden, chosen=frozenset(overridden)))
    return all_roles


def _overridden(table: RawTable, overrides: RecipeOverrides) -> dict[str, Role]:
    found = {table.find(name): role for name, role in overrides.roles.items()}
    columns = table.columns
    return {
        name: role
        for name, role in found.items()
        if name is not None and (name in columns or (name in ORIGINS and role == "subject"))
    }


def guess_target(all_roles: list[ColumnRoles]) -> None:
    if any(table_roles.having("target", "event") for table_roles in all_roles):
        return
    ranks = [
        (rank, place, name)
        for place, table_roles in enumerate(all_roles)
        for name in table_roles.free
        if (rank := 3 if name == FOLDER and _has_class_folders(table_roles) else target_rank(name))
        is not None
    ]
    if ranks:
        _, place, name = min(ranks, key=lambda found: found[0])
        all_roles[place].roles[name] = "target"


def _has_class_folders(table_roles: ColumnRoles) -> bool:
    return any(
        are_classes(
            table_roles.table.categories(FOLDER).codes, table_roles.table.categories(name).codes
        )
        for name in table_roles.having("subject")
    )


def missing_marks(all_roles: list[ColumnRoles]) -> str:
    numbers = []
    for table_roles in all_roles:
        some = sampled(table_roles.table)
        for name in filter(some.is_numeric, some.columns):
            with suppress(InputError):
                numbers.append(some.numbers(name))
    return " ".join(map(str, guess_missing_marks(numbers)))


def _obvious(table_roles: ColumnRoles, name: str) -> bool:
    """Settles a column whose name or kind says enough."""
    some = sampled(table_roles.table)
    numeric = some.is_numeric(name)
    if name in ORIGINS:
        table_roles.leave_out(name, "")
    elif (
        calendar_part(name)
        or clock_of(some, name)
        or is_called(name, "time")
        or is_called(name, "calendar")
    ):
        table_roles.leave_out(name, "part of the calendar")
    elif is_called(name, "identifier") or is_called(name, "counter") or is_called(name, "trial"):
        table_roles.leave_out(name, "an identifier")
    elif name == "column 1" and "column 2" not in some.frame:
        table_roles.leave_out(name, "it has no name, as with row numbers")
    elif is_called(name, "foresight"):
        table_roles.leave_out(name, "its name suggests that it was made from later values")
    elif not numeric and (
        is_called(name, "subject") or len(some.categories(name).names) > MOST_LEVELS
    ):
        table_roles.leave_out(name, "text")
    elif numeric and some.frame[name].isna().all() and table_roles.table.frame[name].isna().all():
        table_roles.leave_out(name, "empty")
    return name in table_roles.roles


def _static_role(table_roles: ColumnRoles, name: str) -> Role:
    for role in ("latitude", "longitude"):
        if is_called(name, role) and table_roles.table.is_numeric(name):
            return role
    return "static"


def sort_series(table_roles: ColumnRoles, reading: Reading) -> None:
    """Inputs, and static variables, in a table whose rows follow one another in time."""
    part = table_roles.sample(reading)
    for name in table_roles.free:
        if _obvious(table_roles, name):
            continue
        table_roles.roles[name] = "input"
        with suppress(InputError):
            values = part.values(name)
            varied = changes_later(part, values, series_of(part).codes).any()
            if not varied and _is_static(table_roles.part(reading), name):
                table_roles.roles[name] = _static_role(table_roles, name)
            elif values.dtype.kind == "U" and not set(np.char.lower(values)) <= {"", *TRUTHS}:
                table_roles.leave_out(name, "text")
            elif (
                values.dtype.kind == "f"
                and len(values) > 20
                and (np.diff(values) == 1).mean() > 0.9
            ):
                table_roles.leave_out(name, "a row number")


def _is_static(part: Part, name: str) -> bool:
    """The same throughout each series, and known from its first row."""
    values, series = part.values(name), series_of(part).codes
    if changes_later(part, values, series).any():
        return False
    first = np.unique(series, return_index=True)[1]
    ever = is_known(per_subject(values, series, len(first))).sum()
    return bool(len(first) > 1 and is_known(values[first]).sum() >= 0.9 * ever > 0)


def sort_facts(table_roles: ColumnRoles, inputs: bool = False, with_outcome: bool = False) -> None:
    """A table with one row per subject, event or sample."""
    numbered = (
        numbered_columns(filter(table_roles.table.is_numeric, table_roles.free)) if inputs else {}
    )
    for columns in numbered.values():
        table_roles.roles |= dict.fromkeys(columns.values() if len(columns) > 1 else (), "input")
    for name in table_roles.free:
        if not (inputs or table_roles.having("subject", "event")):
            table_roles.leave_out(name, "its table shares no subject or time with the others")
        elif _obvious(table_roles, name):
            continue
        elif (with_outcome or table_roles.having("target")) and not is_called(name, "demographic"):
            table_roles.leave_out(name, "listed with the outcome, so perhaps known only afterwards")
        else:
            table_roles.roles[name] = _static_role(table_roles, name)


def target_of(all_roles: list[ColumnRoles]) -> tuple[ColumnRoles, str] | None:
    return next(
        ((table_roles, name) for table_roles in all_roles for name in table_roles.having("target")),
        None,
    )

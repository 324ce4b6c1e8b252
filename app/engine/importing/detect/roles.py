"""Gives each column of a table a role, and says why one is not used."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ....common.errors import InputError
from ...data.recipe import Columns, Reading, RecipeOverrides, Role
from ...readers.table import FILE, FOLDER, HEADING, ORIGINS, TOP_FOLDER, TRUTHS, RawTable, is_remark
from ...utils.arrays import Array
from ..people.guess import are_classes
from ..tables.across import with_time_down
from ..tables.align import series_of
from ..tables.date_parts import calendar_part
from ..tables.datetimes import clock_of
from ..tables.features import MOST_LEVELS
from ..tables.join import Part, changes_later, is_known, per_subject
from ..tables.numbered import numbered_columns
from .columns import guess_long, is_called, sampled, target_rank
from .missing_marks import guess_missing_marks

_UNDECIDED = re.compile("unknown|not known|pending|missing|tb[cd]", re.IGNORECASE)
_LEAD = re.compile(r"(?<!e[ck]g)[_.]lead_?\d+$|^lead\d+[_.]", re.IGNORECASE)
_SHARE = re.compile(r"(?=.*pred).*(%|pct|per ?cent)", re.IGNORECASE)


@dataclass
class ColumnRoles:
    """A table on its way to having a role for every column."""

    table: RawTable  # widened, if it was long
    roles: dict[str, Role]
    reasons: dict[str, str] = field(default_factory=dict)  # why a column is not used
    chosen: frozenset[str] = frozenset()  # columns whose role is the user's, and so is final
    carried: frozenset[str] = frozenset()  # those that a wide or long table had beside its values

    @property
    def free(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.roles]

    @property
    def numeric(self) -> list[str]:
        """The free columns that hold numbers."""
        return list(filter(self.table.is_numeric, self.free))

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def subjects(self) -> list[str]:
        columns = self.having("subject")
        return self.table.categories(columns[0]).names.tolist() if columns else []

    def part(self, reading: Reading, rows: RawTable | None = None) -> Part:
        return Part(self.table if rows is None else rows, Columns(roles=self.roles), reading)

    def assign(self, role: Role, *names: str) -> None:
        self.roles |= dict.fromkeys(names, role)

    def leave_out(self, name: str, reason: str) -> None:
        self.roles[name], self.reasons[name] = "ignore", reason

    @property
    def columns(self) -> Columns:
        order = dict.fromkeys([*self.having("names", "values"), *self.table.columns, *self.roles])
        return Columns(roles={name: self.roles[name] for name in order})


def start_roles(
    tables: Sequence[RawTable], overrides: RecipeOverrides, time_runs: str = "down"
) -> list[ColumnRoles]:
    all_roles = []
    for given in tables:
        table = with_time_down(given, time_runs)
        long = guess_long(table, _overridden(table, overrides))
        wide = table.widened(*long) if long else table
        overridden = _overridden(wide, overrides)
        roles = ColumnRoles(wide, long | overridden, chosen=frozenset(overridden))
        roles.carried = frozenset(() if wide is given else given.frame.columns)
        all_roles.append(roles)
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
    if any(roles.having("target", "event") for roles in all_roles):
        return
    ranks = [
        (rank, roles, name)
        for roles in all_roles
        for name in roles.free
        if (rank := 3 if _holds_classes(roles, name) else target_rank(name)) is not None
    ]
    if ranks:
        # What is counted in a person, such as platelets, is seldom the outcome.
        people = any(is_called(name, "person") for r in all_roles for name in r.having("subject"))
        _, roles, name = min(ranks, key=lambda f: (f[0], people and is_called(f[2], "count")))
        roles.assign("target", name)


def _holds_classes(roles: ColumnRoles, name: str) -> bool:
    """Whether the column is the files' top folder, and those folders are classes."""
    table, subjects = roles.table, roles.having("subject")
    if name not in (FOLDER, TOP_FOLDER) or table.origins(name) != table.origins(TOP_FOLDER):
        return False
    if subjects == [FILE]:
        return are_classes([sheet.path for sheet in table.sheets])
    folders = table.categories(name).codes
    pairs = (
        np.unique(table.categories(key).codes * len(table.sheets) + folders) for key in subjects
    )
    return any(np.median(np.bincount(each % len(table.sheets))) > 1 for each in pairs)


def missing_marks(all_roles: list[ColumnRoles]) -> dict[str, object]:
    numbers = []
    for roles in all_roles:
        some = sampled(roles.table)
        for name in filter(some.is_numeric, some.columns):
            with suppress(InputError):
                numbers.append((name, some.numbers(name)))
    everywhere, by_column = guess_missing_marks(numbers)
    if (found := target_of(all_roles)) and not found[0].table.is_numeric(found[1]):
        labels = sampled(found[0].table).categories(found[1]).names.tolist()
        open_cases = [label for label in labels if _UNDECIDED.fullmatch(label)]
        if open_cases and len(labels) - len(open_cases) > 1:
            by_column |= {found[1]: " ".join(open_cases)}
    return {"reading.missing": everywhere, "reading.missing_in": by_column}


def _obvious(roles: ColumnRoles, name: str) -> bool:
    """Settles a column whose name or kind says enough."""
    some = sampled(roles.table)
    numeric = some.is_numeric(name)
    if name in ORIGINS:
        roles.leave_out(name, "")
    elif len(name) <= 2 and numeric and _is_measured(some.frame[name].to_numpy()):
        return False  # as T for temperature, or NO for a gas
    elif calendar_part(name) or clock_of(some, name) or is_called(name, "time", "calendar"):
        roles.leave_out(name, "part of the calendar")
    elif is_called(name, "identifier", "counter", "trial"):
        roles.leave_out(name, "an identifier")
    elif name == "column 1" and "column 2" not in some.frame:
        roles.leave_out(name, "it has no name, as with row numbers")
    elif _looks_ahead(name):
        roles.leave_out(name, "its name suggests that it was made from later values")
    elif not numeric and (
        is_called(name, "subject") or len(some.categories(name).names) > MOST_LEVELS
    ):
        roles.leave_out(name, "text")
    elif numeric and some.frame[name].isna().all() and roles.table.frame[name].isna().all():
        roles.leave_out(name, "empty")
    return name in roles.roles


def _is_measured(values: Array) -> bool:
    """Times and numberings are whole, or else mostly rise."""
    known = values[~np.isnan(values)] if values.dtype.kind == "f" else np.zeros(0)
    return bool((known % 1).any() and 4 * (np.diff(known) < 0).sum() > len(known))


def _looks_ahead(name: str) -> bool:
    """An ECG's lead II does not, nor does a lung's volume in per cent of that predicted."""
    return bool(_LEAD.search(name) or (is_called(name, "foresight") and not _SHARE.match(name)))


def _static_role(roles: ColumnRoles, name: str) -> Role:
    for role in ("latitude", "longitude"):
        if is_called(name, role) and roles.table.is_numeric(name):
            return role
    return "static"


def sort_series(roles: ColumnRoles, reading: Reading) -> None:
    """Inputs, and static variables, in a table whose rows follow one another in time."""
    part = roles.part(reading, sampled(roles.table))
    for name in roles.free:
        if _obvious(roles, name):
            continue
        roles.assign("input", name)
        with suppress(InputError):
            values = part.values(name)
            varied = changes_later(part, values, series_of(part).codes).any()
            if not is_known(values).any() and not is_known(roles.part(reading).values(name)).any():
                roles.leave_out(name, "empty")
            elif not varied and _is_static(roles.part(reading), name):
                roles.assign(_static_role(roles, name), name)
            elif name in roles.carried and HEADING in roles.table.frame:
                roles.leave_out(name, "it stands for a whole row, and so for later times too")
            elif name in roles.carried and (is_remark(name) or not varied):
                roles.leave_out(name, "a remark on the measurements")
            elif values.dtype.kind == "U":
                if not set(np.char.lower(values)) <= {"", *TRUTHS}:
                    roles.leave_out(name, "text")
            elif (name in roles.carried or not roles.carried) and _counts_rows(values):
                roles.leave_out(name, "a row number")


def _counts_rows(values: Array) -> bool:
    return bool(len(values) > 20 and (np.diff(values) == 1).mean() > 0.9)


def _is_static(part: Part, name: str) -> bool:
    """The same throughout each series, and known from its first row."""
    values, series = part.values(name), series_of(part).codes
    if changes_later(part, values, series).any():
        return False
    first = np.unique(series, return_index=True)[1]
    ever = is_known(per_subject(values, series, len(first))).sum()
    return bool(len(first) > 1 and is_known(values[first]).sum() >= 0.9 * ever > 0)


def sort_facts(roles: ColumnRoles, inputs: bool = False, with_outcome: bool = False) -> None:
    """A table with one row per subject, event or sample."""
    numbered = numbered_columns(roles.numeric) if inputs else {}
    for columns in numbered.values():
        if len(columns) > 1:
            roles.assign("input", *columns.values())
    for name in roles.free:
        if not (inputs or roles.having("subject", "event")):
            roles.leave_out(name, "its table shares no subject or time with the others")
        elif _obvious(roles, name):
            continue
        elif (with_outcome or roles.having("target")) and not is_called(name, "demographic"):
            roles.leave_out(name, "listed with the outcome, so perhaps known only afterwards")
        else:
            roles.assign(_static_role(roles, name), name)


def target_of(all_roles: list[ColumnRoles]) -> tuple[ColumnRoles, str] | None:
    return next(((roles, name) for roles in all_roles for name in roles.having("target")), None)

"""Proposes a recipe for tables, around whatever the user has already decided."""

from collections.abc import Sequence

import numpy as np

from ....common.errors import InputError
from ...data.recipe import Recipe, RecipeOverrides
from ...readers.table import RawTable
from ..tables.datetimes import clock_of
from ..tables.layouts.rows import numbered_columns
from .columns import guess_shared_key, guess_subject, guess_time, is_called, sampled, target_rank
from .roles import ColumnRoles, guess_target, missing_marks, sort_facts, sort_series, start_roles
from .target_leakage import leave_out_target_leakage
from .windows import guess_threshold, guess_windows


def propose_for_tables(
    tables: Sequence[RawTable], overrides: RecipeOverrides
) -> tuple[Recipe, list[ColumnRoles]]:
    all_roles = start_roles(tables, overrides)
    for table_roles in all_roles:
        if not table_roles.having("time", "event"):
            table_roles.roles |= dict.fromkeys(
                guess_time(sampled(table_roles.table), table_roles.free), "time"
            )
    main = max(
        all_roles,
        key=lambda table_roles: (
            bool(table_roles.having("time")),
            _width(table_roles),
            len(table_roles.table),
        ),
    )
    _guess_subjects(main, all_roles)
    guess_target(all_roles)
    recipe = (
        Recipe().changed({"reading.missing": missing_marks(all_roles)}).changed(overrides.changes)
    )
    by_row = _is_by_row(main)
    for table_roles in all_roles:
        if (table_roles is main and not by_row) or table_roles.having("time"):
            sort_series(table_roles, recipe.reading)
        else:
            sort_facts(table_roles, inputs=table_roles is main)
    try:
        shape = (
            {"windows.layout": "rows"}
            if by_row
            else guess_windows(main, all_roles, recipe, overrides)
        )
        recipe = recipe.changed(shape).changed(overrides.changes)
        leave_out_target_leakage(all_roles, recipe, overrides)
        if "windows.threshold" not in overrides.changes:
            recipe = recipe.changed({"windows.threshold": guess_threshold(all_roles, recipe)})
    except InputError:
        pass  # Following the recipe meets the same fault, and the user can then mend the roles.
    return recipe.changed({"tables": [table_roles.columns for table_roles in all_roles]}), all_roles


def _width(table_roles: ColumnRoles) -> int:
    return sum(map(table_roles.table.is_numeric, table_roles.table.columns))


def _guess_subjects(main: ColumnRoles, all_roles: list[ColumnRoles]) -> None:
    time = main.having("time")
    _guess_own_subject(main)
    for name in main.free:
        some = sampled(main.table)
        if is_called(name, "trial") and 4 * len(some.categories(name).names) <= len(some):
            keys = [key for key in (*main.having("subject"), *time) if key in some.frame]
            if not time or some.frame.duplicated(keys).mean() > 0.2:
                main.roles[name] = "trial"
    known = _subjects_in(main)
    # Tables with times come first, as one of them may name the sites that the main one lacks.
    for table_roles in sorted(all_roles, key=lambda table_roles: not table_roles.having("time")):
        if table_roles is main:
            continue
        if not table_roles.having("subject") and (
            key := guess_shared_key(table_roles.table, table_roles.free, known)
        ):
            table_roles.roles[key] = "subject"
        if len(time := table_roles.having("time")) == 1 and _lists_events(table_roles, time[0]):
            table_roles.roles[time[0]] = "event"
            people = [name for name in table_roles.free if is_called(name, "subject")]
            if people and not known and not table_roles.having("subject"):
                table_roles.roles[people[0]] = "subject"
        elif table_roles.having("subject") and len(
            table_roles.table.categories(table_roles.having("subject")[0]).names
        ) == len(table_roles.table):
            for name in time:
                if name not in table_roles.chosen:
                    table_roles.leave_out(name, "a date in a table with one row per subject")
        elif time and sampled(table_roles.table).frame.duplicated(time).any():
            _guess_own_subject(table_roles)
            known = known or _subjects_in(table_roles)
        for name in main.having("trial"):
            if (trial := table_roles.table.find(name)) and trial not in table_roles.roles:
                table_roles.roles[trial] = "trial"


def _guess_own_subject(table_roles: ColumnRoles) -> None:
    if table_roles.having("subject"):
        return
    free = [name for name in table_roles.free if target_rank(name) is None]
    if name := guess_subject(sampled(table_roles.table), free, table_roles.having("time")):
        table_roles.roles[name] = "subject"


def _subjects_in(table_roles: ColumnRoles) -> list[str]:
    subject = next(iter(table_roles.having("subject")), None)
    return table_roles.table.categories(subject).names.tolist() if subject else []


def _lists_events(table_roles: ColumnRoles, date: str) -> bool:
    if date in table_roles.chosen or table_roles.having("target", "input", "total"):
        return False
    measures = [name for name in table_roles.free if table_roles.table.is_numeric(name)]
    personal = all(
        is_called(name, "demographic") or is_called(name, "subject") for name in measures
    )
    return clock_of(table_roles.table, date) == "date" and (
        is_called(date, "event")
        or (
            personal
            and len(table_roles.free) <= len(measures) + 2
            and not any(target_rank(name) is not None for name in table_roles.free)
        )
    )


def _is_by_row(main: ColumnRoles) -> bool:
    numbered = numbered_columns(filter(main.table.is_numeric, main.free))
    long_enough = max(map(len, numbered.values()), default=0) >= 8
    if main.having("time") or not long_enough:
        return False
    # Channels are numbered too, but there a label lasts for many rows.
    keys = main.having("subject") or main.having("target")
    turns = [np.diff(main.table.categories(name).codes) != 0 for name in keys]
    return any(turn.mean() > 0.2 for turn in turns) or (
        bool(keys) and len(main.table) < 5 * _width(main)
    )

"""Proposes a recipe for tables, around whatever the user has already decided."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ....common.errors import InputError
from ...data.make_dataset import require_few_variables
from ...data.recipe import Recipe, RecipeOverrides
from ...readers.table import FILE, HEADING, RawTable
from ..tables.date_parts import whole_numbers
from ..tables.datetimes import clock_of
from ..tables.features import MOST_LEVELS
from ..tables.numbered import are_time_points, numbered_columns
from .calendars import guess_parts, guess_time_runs, guess_weeks
from .centre_column import guess_centre
from .columns import (
    guess_shared_key,
    guess_subject,
    guess_time,
    is_called,
    numbered_afresh,
    repeats_times,
    sampled,
    target_rank,
    tells_apart,
)
from .person_column import guess_person
from .roles import ColumnRoles, guess_target, missing_marks, sort_facts, sort_series, start_roles
from .target_leakage import leave_out_target_leakage
from .windows import guess_threshold, guess_windows

_LEAST_FILES = 4
_BY_ROW = {"windows.layout": "rows"}


def propose_for_tables(
    tables: Sequence[RawTable], overrides: RecipeOverrides
) -> tuple[Recipe, list[ColumnRoles]]:
    recipe = Recipe().changed({"reading.time_runs": guess_time_runs(tables)})
    recipe = recipe.changed(overrides.changes)
    all_roles = start_roles(tables, overrides, recipe.reading.time_runs)
    for roles in all_roles:
        if not roles.having("time", "event"):
            roles.assign("time", *guess_time(sampled(roles.table), roles.free))
        if HEADING in roles.free:
            roles.assign("time", HEADING)
    timed = [roles for roles in all_roles if roles.having("time")]
    main = max(timed or all_roles, key=lambda roles: (_width(roles), len(roles.table)))
    _guess_subjects(main, all_roles)
    guess_target(all_roles)
    if not main.having("subject") and _has_a_label_for_each_file(main):
        main.assign("subject", FILE)
    parts = {"reading.parts": guess_parts(all_roles, recipe.reading.parts)}
    overrides = replace(overrides, changes={**overrides.changes, **parts})
    recipe = recipe.changed(missing_marks(all_roles)).changed(overrides.changes)
    recipe = recipe.changed({"reading.weeks": guess_weeks(all_roles, recipe.reading)})
    recipe = recipe.changed(overrides.changes)
    recipe = recipe.changed({"reading.classes_apart": _starts_again_in_each_class(main)})
    recipe = recipe.changed(overrides.changes)
    guess_centre(all_roles, recipe.reading)
    for roles in all_roles:
        if roles is main or (roles.having("subject") and not roles.having("event")):
            guess_person(roles)
    by_row = _is_by_row(main)
    if not by_row:
        require_few_variables(_width(main))
    for roles in all_roles:
        if (roles is main and not by_row) or roles.having("time"):
            sort_series(roles, recipe.reading)
        else:
            sort_facts(roles, inputs=roles is main)
    # Following the recipe meets the same fault, and the user can then mend the roles.
    with suppress(InputError):
        shape = _BY_ROW if by_row else guess_windows(main, all_roles, recipe, overrides)
        recipe = recipe.changed(shape).changed(overrides.changes)
        leave_out_target_leakage(all_roles, recipe, overrides)
        if "windows.threshold" not in overrides.changes:
            threshold = guess_threshold(tables, all_roles, recipe)
            recipe = recipe.changed({"windows.threshold": threshold})
    return recipe.changed({"tables": [roles.columns for roles in all_roles]}), all_roles


def _width(roles: ColumnRoles) -> int:
    return sum(map(roles.table.is_numeric, roles.table.columns))


def _guess_subjects(main: ColumnRoles, all_roles: list[ColumnRoles]) -> None:
    _guess_own_subject(main)
    _guess_visits(main)
    known = main.subjects()
    # Tables with times come first, as one of them may name the sites that the main one lacks.
    for roles in sorted(all_roles, key=lambda roles: not roles.having("time")):
        if roles is main:
            continue
        keyed = roles.having("subject")
        if not keyed and (key := guess_shared_key(roles.table, roles.free, known)):
            roles.assign("subject", key)
        if len(time := roles.having("time")) == 1 and _lists_events(roles, time[0]):
            roles.assign("event", time[0])
            people = [name for name in roles.free if is_called(name, "subject")]
            if people and not known and not roles.having("subject"):
                roles.assign("subject", people[0])
        elif roles.having("subject") and len(roles.subjects()) == len(roles.table):
            for name in time:
                if name not in roles.chosen:
                    roles.leave_out(name, "a date in a table with one row per subject")
        elif time and repeats_times(sampled(roles.table), time):
            _guess_own_subject(roles)
            known = known or roles.subjects()
        for name in main.having("trial"):
            if (trial := roles.table.find(name)) and trial not in roles.roles:
                roles.assign("trial", trial)


def _guess_visits(main: ColumnRoles) -> None:
    """Visits with one row each are the steps of a series. With more, each is a series."""
    some = sampled(main.table)
    for name in main.free:
        if not is_called(name, "trial") or 4 * len(some.categories(name).names) > len(some):
            continue
        time = main.having("time")
        keys = [key for key in (*main.having("subject"), *time) if key in some.frame]
        if not time and keys and not some.frame.duplicated([*keys, name]).any():
            visits = whole_numbers(some, name)
            if np.ptp(visits) < 2 * len(np.unique(visits)):  # and none is a code, such as 99
                main.assign("time", name)
        elif not time or some.frame.duplicated(keys).mean() > 0.2:
            main.assign("trial", name)


def _has_a_label_for_each_file(main: ColumnRoles) -> bool:
    """Then the files are patients', though their times follow one another like one series."""
    if FILE not in main.free or not main.having("target"):
        return False
    target = main.having("target")[0]
    labels, files = (main.table.categories(name).codes for name in (target, FILE))
    width = labels.max() + 1
    owners, own = np.divmod(np.unique((files * width + labels)[labels >= 0]), max(1, width))
    if len(owners) < _LEAST_FILES or len(set(owners)) < len(owners) or len(set(own)) < 2:
        return False
    # With one file for each class, or one row in each file, they are parts of one record.
    repeated = len(set(own)) < len(own) or main.table.is_numeric(target)
    return bool(repeated and np.median(np.bincount(files)) > 1)


def _starts_again_in_each_class(main: ColumnRoles) -> bool:
    """As in a crossover study, or where each group numbers its subjects from 1."""
    if not (main.having("target") and main.having("subject") and main.having("time")):
        return False
    some, target = sampled(main.table), main.having("target")[0]
    keys = main.having("subject", "trial", "time")
    return len(some.categories(target).names) <= MOST_LEVELS and tells_apart(some, target, keys)


def _guess_own_subject(roles: ColumnRoles) -> None:
    if roles.having("subject"):
        return
    free = [name for name in roles.free if target_rank(name) is None]
    if name := guess_subject(some := sampled(roles.table), free, roles.having("time")):
        roles.assign("subject", *(numbered_afresh(some, free, name) or [name]))


def _lists_events(roles: ColumnRoles, date: str) -> bool:
    if date in roles.chosen or roles.having("target", "input", "total"):
        return False
    if clock_of(roles.table, date) != "date":
        return False
    return is_called(date, "event") or (
        all(is_called(name, "demographic", "subject") for name in roles.numeric)
        and len(roles.free) <= len(roles.numeric) + 2
        and all(target_rank(name) is None for name in roles.free)
    )


def _is_by_row(main: ColumnRoles) -> bool:
    longest = max(numbered_columns(main.numeric).values(), key=len, default={})
    points = len(longest)
    if main.having("time") or points < 3:
        return False
    if (
        main.having("target")
        and len(main.subjects()) == len(main.table)
        and are_time_points(longest)
    ):
        return True
    if points < 8:
        return False
    # Channels are numbered too, but there a label lasts for many rows.
    keys = main.having("subject") or main.having("target")
    turns = (np.diff(main.table.categories(name).codes) != 0 for name in keys)
    return any(turn.mean() > 0.2 or len(main.table) < 5 * _width(main) for turn in turns)

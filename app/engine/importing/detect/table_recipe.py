"""Proposes a recipe for tables, around whatever the user has already decided."""

from collections.abc import Sequence

import numpy as np

from ....common.errors import InputError
from ...data.recipe import Recipe, Wishes
from ...readers.table import RawTable
from ..tables.datetimes import clock_of
from ..tables.wide_rows import numbered_columns
from .columns import guess_shared_key, guess_subject, guess_time, is_called, sampled, target_rank
from .roles import Draft, draft_tables, guess_target, missing_marks, sort_facts, sort_series
from .target_leakage import leave_out_giveaways
from .windows import guess_threshold, guess_windows


def propose_for_tables(tables: Sequence[RawTable], wishes: Wishes) -> tuple[Recipe, list[Draft]]:
    drafts = draft_tables(tables, wishes)
    for draft in drafts:
        if not draft.having("time", "event"):
            draft.roles |= dict.fromkeys(guess_time(sampled(draft.table), draft.free), "time")
    main = max(
        drafts, key=lambda draft: (bool(draft.having("time")), _width(draft), len(draft.table))
    )
    _guess_subjects(main, drafts)
    guess_target(drafts)
    recipe = Recipe().changed({"reading.missing": missing_marks(drafts)}).changed(wishes.changes)
    by_row = _is_by_row(main)
    for draft in drafts:
        if (draft is main and not by_row) or draft.having("time"):
            sort_series(draft, recipe.reading)
        else:
            sort_facts(draft, inputs=draft is main)
    try:
        shape = (
            {"windows.layout": "rows"} if by_row else guess_windows(main, drafts, recipe, wishes)
        )
        recipe = recipe.changed(shape).changed(wishes.changes)
        leave_out_giveaways(drafts, recipe, wishes)
        if "windows.threshold" not in wishes.changes:
            recipe = recipe.changed({"windows.threshold": guess_threshold(drafts, recipe)})
    except InputError:
        pass  # Following the recipe meets the same fault, and the user can then mend the roles.
    return recipe.changed({"tables": [draft.columns for draft in drafts]}), drafts


def _width(draft: Draft) -> int:
    return sum(map(draft.table.is_numeric, draft.table.columns))


def _guess_subjects(main: Draft, drafts: list[Draft]) -> None:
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
    for draft in sorted(drafts, key=lambda draft: not draft.having("time")):
        if draft is main:
            continue
        if not draft.having("subject") and (
            key := guess_shared_key(draft.table, draft.free, known)
        ):
            draft.roles[key] = "subject"
        if len(time := draft.having("time")) == 1 and _lists_events(draft, time[0]):
            draft.roles[time[0]] = "event"
            people = [name for name in draft.free if is_called(name, "subject")]
            if people and not known and not draft.having("subject"):
                draft.roles[people[0]] = "subject"
        elif draft.having("subject") and len(
            draft.table.categories(draft.having("subject")[0]).names
        ) == len(draft.table):
            for name in time:
                if name not in draft.chosen:
                    draft.leave_out(name, "a date in a table with one row per subject")
        elif time and sampled(draft.table).frame.duplicated(time).any():
            _guess_own_subject(draft)
            known = known or _subjects_in(draft)
        for name in main.having("trial"):
            if (trial := draft.table.find(name)) and trial not in draft.roles:
                draft.roles[trial] = "trial"


def _guess_own_subject(draft: Draft) -> None:
    if draft.having("subject"):
        return
    free = [name for name in draft.free if target_rank(name) is None]
    if name := guess_subject(sampled(draft.table), free, draft.having("time")):
        draft.roles[name] = "subject"


def _subjects_in(draft: Draft) -> list[str]:
    subject = next(iter(draft.having("subject")), None)
    return draft.table.categories(subject).names.tolist() if subject else []


def _lists_events(draft: Draft, date: str) -> bool:
    if date in draft.chosen or draft.having("target", "input", "total"):
        return False
    measures = [name for name in draft.free if draft.table.is_numeric(name)]
    personal = all(
        is_called(name, "demographic") or is_called(name, "subject") for name in measures
    )
    return clock_of(draft.table, date) == "date" and (
        is_called(date, "event")
        or (
            personal
            and len(draft.free) <= len(measures) + 2
            and not any(target_rank(name) is not None for name in draft.free)
        )
    )


def _is_by_row(main: Draft) -> bool:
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

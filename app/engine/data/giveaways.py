"""Notices columns that would hand the model its answer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..arrays import Array
from .drafts import Draft, target_of
from .joining import INPUTS, Part, is_known, matched, per_subject, varies_within
from .panel import series_of, times_of
from .raw_table import find_name
from .recipe import Recipe, Wishes
from .steps import in_order

_LEAST_ROWS, _CHECKED_ROWS = 20, 2000
_FARTHEST_LEAD = 60
_SAME = 0.995  # rank correlation


def leave_out_giveaways(drafts: list[Draft], recipe: Recipe, wishes: Wishes) -> None:
    """A column that the user has chosen stays, with the reason against it beside it."""
    if (found := target_of(drafts)) is None:
        return
    holder, target = found
    answers = holder.head(recipe.reading) if holder.having("time") else holder.part(recipe.reading)
    for draft in drafts:
        if draft is holder:
            telling = _in_own_table(answers, target, recipe)
        else:
            telling = _in_other_table(draft.part(recipe.reading), answers, target)
        for name in telling:
            draft.reasons[name] = f"it gives away “{target}”"
            if find_name(name, wishes.roles) is None:
                draft.roles[name] = "ignore"


def _in_own_table(part: Part, name: str, recipe: Recipe) -> Iterator[str]:
    series, target = series_of(part).codes, part.values(name)
    rows = np.arange(len(target))[in_order(series, times_of(part, series).values)][:_CHECKED_ROWS]
    changing = varies_within(target, series).any()
    forecast = recipe.windows.layout not in ("whole", "rows") and recipe.windows.horizon > 0
    for column in part.columns.having(*INPUTS, "static"):
        values = part.values(column)
        if changing and forecast:
            telling = foretells(values[rows], target[rows], series[rows])
        elif changing or part.columns.roles[column] != "static":
            telling = restates(values, target)
        else:
            telling = restates(
                *(per_subject(v, series, series.max() + 1) for v in (values, target))
            )
        if telling:
            yield column


def _in_other_table(part: Part, answers: Part, name: str) -> Iterator[str]:
    static = part.columns.having("static")
    if not static or part.subjects is None or answers.subjects is None or answers.times:
        return
    places = matched(part.subjects.names.tolist(), answers.subjects.names.tolist(), near=True)
    target = per_subject(
        answers.values(name), answers.subjects.codes, len(answers.subjects.names) + 1
    )
    for column in static:
        if restates(
            per_subject(part.values(column), part.subjects.codes, len(places)), target[places]
        ):
            yield column


def restates(column: Array, target: Array) -> bool:
    """Whether a column is the target in other words: a recoding, or a score that defines it."""
    known = is_known(column) & is_known(target)
    if known.sum() < _LEAST_ROWS:
        return False
    column, target = column[known], target[known]
    classes, levels = pd.factorize(target)[0], pd.factorize(column)[0]
    if min(classes.max(), levels.max()) == 0:
        return False
    if (
        4 * levels.max() < len(levels)
        and len(set(zip(levels, classes, strict=True))) == levels.max() + 1
    ):
        return True
    if column.dtype.kind != "f":
        return False
    if np.bincount(classes).min() >= 3:
        # Sorted by the column, each class forms one run.
        order = np.lexsort((-classes, column))
        rising = np.diff(column[order])[np.diff(classes[order]) != 0] > 0
        if len(rising) == classes.max() and rising.all():
            return True
    return target.dtype.kind == "f" and abs(_correlation(_ranks(column), _ranks(target))) > _SAME


def foretells(column: Array, target: Array, series: Array) -> bool:
    """Whether a column holds the target's later values, or whether they pass some level.

    Rows are in time order within each series.
    """
    if column.dtype.kind != "f" or target.dtype.kind != "f":
        return False
    flag = len(np.unique(column[~np.isnan(column)])) == 2
    if not flag:
        column, target = _ranks(column), _ranks(target)
    present = abs(_correlation(column, target))
    for lead in range(1, min(_FARTHEST_LEAD, len(column) - _LEAST_ROWS)):
        pairs = (series[lead:] == series[:-lead]) & ~np.isnan(column[:-lead] + target[lead:])
        now, later = column[:-lead][pairs], target[lead:][pairs]
        if len(now) < _LEAST_ROWS or now.min() == now.max():
            continue
        if flag:
            high = now == now.max()
            if min(high.sum(), (~high).sum()) >= 5 and later[high].min() > later[~high].max():
                return True
        elif (fit := abs(_correlation(now, later))) > _SAME and 1 - fit < (1 - present) / 10:
            return True
    return False


def _ranks(values: Array) -> Array:
    return pd.Series(values).rank().to_numpy(float)


def _correlation(first: Array, second: Array) -> float:
    known = ~np.isnan(first + second)
    if known.sum() < 2:
        return 0.0
    x, y = first[known] - first[known].mean(), second[known] - second[known].mean()
    return float((x * y).sum() / (np.sqrt((x * x).sum() * (y * y).sum()) or 1))

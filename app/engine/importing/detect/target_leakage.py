"""Notices columns that would hand the model its answer."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...data.recipe import Recipe, RecipeOverrides
from ...readers.table import find_name
from ...utils.arrays import Array
from ..tables.align import series_of, times_of
from ..tables.join import INPUTS, Part, is_known, per_subject, varies_within
from ..tables.layouts import LAYOUTS
from ..tables.near_names import matched
from ..tables.resample import in_order
from .columns import first_rows
from .roles import ColumnRoles, target_of

_LEAST_ROWS, _CHECKED_ROWS = 20, 1000
_FARTHEST_LEAD = 60
_LUCK = 1e-4
_SAME = 0.995  # rank correlation
_BLENDED, _ROWS_A_TERM = 15, 4  # steps to each side
_ROUNDING = 0.1  # a little over the variance that rounding to whole numbers adds


def leave_out_target_leakage(
    all_roles: list[ColumnRoles], recipe: Recipe, overrides: RecipeOverrides
) -> None:
    """A column that the user has chosen stays, with the reason against it beside it."""
    if (found := target_of(all_roles)) is None:
        return
    holder, target = found
    answers = holder.part(
        recipe.reading, first_rows(holder.table) if holder.having("time") else None
    )
    for roles in all_roles:
        if roles is holder:
            telling = _in_own_table(answers, target, recipe)
        else:
            telling = _in_other_table(roles.part(recipe.reading), answers, target)
        for name in telling:
            roles.reasons[name] = f"it gives away “{target}”"
            if find_name(name, overrides.roles) is None:
                roles.assign("ignore", name)


def _in_own_table(part: Part, name: str, recipe: Recipe) -> Iterator[str]:
    series, target = series_of(part).codes, part.values(name)
    rows = np.arange(len(target))[in_order(series, times_of(part, series).values)][:_CHECKED_ROWS]
    changing = varies_within(target, series).any()
    forecast = LAYOUTS[recipe.windows.layout].looks_ahead and recipe.windows.horizon > 0
    ordered = target if target.dtype.kind == "f" else np.unique(target, return_inverse=True)[1]
    futures = _futures(ordered[rows], series[rows])
    blends = _Blends(ordered[rows], series[rows]) if changing and forecast else None
    # A signal may well tell whole samples apart: that is what there is to learn.
    signals = INPUTS if changing and recipe.windows.layout != "rows" else ()
    whole = not changing and series.max() > 0
    for column in part.having(*(INPUTS if whole else signals), "static"):
        values = part.values(column)
        if blends is not None:
            telling = values.dtype.kind == "f" and (
                _foretells(values[rows], futures) or blends.include(values[rows])
            )
        elif changing:
            telling = _restates(values, target) or _is_rate_of(
                values[rows], ordered[rows], series[rows]
            )
        else:
            own, answers = per_subject(values, series), per_subject(target, series)
            is_static = part.columns.roles[column] == "static"
            telling = _is_filled_by_class(own, answers) or (is_static and _restates(own, answers))
        if telling:
            yield column


def _in_other_table(part: Part, answers: Part, name: str) -> Iterator[str]:
    static = part.having("static")
    if not static or part.subjects is None or answers.subjects is None or answers.times:
        return
    ours, theirs = part.subjects, answers.subjects
    places = matched(ours.names.tolist(), theirs.names.tolist(), near=True)
    target = per_subject(answers.values(name), theirs.codes, len(theirs.names) + 1)[places]
    for column in static:
        own = per_subject(part.values(column), ours.codes, len(places))
        if _restates(own, target) or _is_filled_by_class(own, target):
            yield column


def _is_filled_by_class(column: Array, target: Array) -> bool:
    """Whether most of one class, and no one else, has values in a column, or lacks them."""
    filled, classes = is_known(column)[is_known(target)], target[is_known(target)]
    for some in (classes[filled], classes[~filled]):
        if len(some) and (some == some[0]).all():
            alike = classes == some[0]
            if 2 * len(some) >= alike.sum() and alike.mean() ** len(some) < _LUCK:
                return True
    return False


def _restates(column: Array, target: Array) -> bool:
    """Whether a column is the target in other words: a recoding, or a score that defines it."""
    known = is_known(column) & is_known(target)
    if known.sum() < _LEAST_ROWS:
        return False
    column, target = column[known], target[known]
    classes, levels = pd.factorize(target)[0], pd.factorize(column)[0]
    if min(classes.max(), levels.max()) == 0:
        return False
    few_levels = 4 * levels.max() < len(levels)
    if few_levels and len(set(zip(levels, classes, strict=True))) == levels.max() + 1:
        return True
    if column.dtype.kind != "f":
        return False
    if np.bincount(classes).min() >= 3:
        # Sorted by the column, each class forms one run.
        order = np.lexsort((-classes, column))
        rising = np.diff(column[order])[np.diff(classes[order]) != 0] > 0
        if len(rising) == classes.max() and rising.all():
            return True
    return target.dtype.kind == "f" and _likeness(_ranks(column), _ranks(target)[None])[0] > _SAME


def _is_rate_of(column: Array, target: Array, series: Array) -> bool:
    """Whether it is the target times a number for each series, as are cases per 100,000."""
    if column.dtype.kind != "f":
        return False
    both = pd.DataFrame({"column": column, "target": target}).dropna()
    ranks = both.groupby(series[both.index]).rank(pct=True).to_numpy()
    return bool(_likeness(ranks[:, 0], ranks[None, :, 1])[0] > _SAME)


class _Blends:
    """Sums of the target's earlier and later values, such as a centred mean or a growth rate."""

    def __init__(self, target: Array, series: Array) -> None:
        reach = min(_BLENDED, int(np.median(np.bincount(series))) // 6)
        near = np.arange(len(target))[:, None] + np.arange(-reach, reach + 1)
        around = target.take(near, mode="clip").astype(float)
        inside = (near >= 0) & (near < len(target))
        same = inside & (series.take(near, mode="clip") == series[:, None])
        self._rows = (same & ~np.isnan(around)).all(axis=1)
        around, self._bases = around[self._rows], []
        if reach and len(around) >= _ROWS_A_TERM * around.shape[1]:
            for terms in (around, np.log(abs(around) + (around == 0).any())):
                # The first columns of the basis span the past and the present.
                self._bases.append(np.linalg.qr(terms - terms.mean(axis=0))[0])

    def include(self, column: Array) -> bool:
        """Whether the column is one that needs the later values. A real cause is less exact."""
        values = column[self._rows]
        if not self._bases or not (known := ~np.isnan(values)).any():
            return False
        digits = next(
            (n for n in range(7) if not np.nansum(abs(values - values.round(n)) > 1e-9)), 7
        )
        values = np.where(known, values - values[known].mean(), 0)
        rounding = _ROUNDING * len(values) / 100**digits + 1e-9 * (values @ values)
        for basis in self._bases:
            left = values @ values - np.cumsum((values @ basis) ** 2)
            if left[-1] < rounding < left[len(left) // 2] / 3:
                return True
        return False


def _futures(target: Array, series: Array) -> Array:
    """The target's rank now and at each later row of its series: leads x rows, NaN where none."""
    later = np.arange(_FARTHEST_LEAD)[:, None] + np.arange(len(target))
    same = (later < len(target)) & (series.take(later, mode="clip") == series)
    return np.where(same, _ranks(target).take(later, mode="clip"), np.nan)


def _foretells(column: Array, futures: Array) -> bool:
    """Whether a column holds the target's later values, or whether they pass some level."""
    levels = np.unique(column[~np.isnan(column)])
    if len(levels) == 2:
        low, high = (futures[1:, column == level] for level in levels)
        fewer = np.minimum(is_known(low).sum(axis=1), is_known(high).sum(axis=1))
        apart = np.fmin.reduce(high, axis=1) > np.fmax.reduce(low, axis=1)
        return bool(apart[fewer >= _LEAST_ROWS // 2].any())
    present, *later = _likeness(_ranks(column), futures)
    return bool(max(later) > _SAME and 1 - max(later) < (1 - present) / 10)


def _ranks(values: Array) -> Array:
    return pd.Series(values).rank().to_numpy(float)


def _likeness(column: Array, others: Array) -> Array:
    """The size of a column's correlation with each of the others; 0 where too few rows tell."""
    known = ~np.isnan(column)
    x, y = column[known], others[:, known]
    weight = ~np.isnan(y)
    y, rows = np.where(weight, y, 0), np.maximum(1, weight.sum(axis=1))
    x_sum, y_sum = weight @ x, y.sum(axis=1)
    spread = (weight @ x**2 - x_sum**2 / rows) * ((y * y).sum(axis=1) - y_sum**2 / rows)
    telling = (rows >= _LEAST_ROWS) & (spread > 1e-6)
    covariance = y @ x - x_sum * y_sum / rows
    return np.asarray(np.abs(covariance) / np.sqrt(np.where(telling, spread, np.inf)))

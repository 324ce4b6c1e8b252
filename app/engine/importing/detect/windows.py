"""Guesses the time step and the windows that suit a set of tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ....common.progress import SILENT
from ...data.calendar import as_dates
from ...data.recipe import Reading, Recipe, RecipeOverrides, Signals
from ...readers.table import RawTable
from ...utils.arrays import Array
from ..job import ImportJob
from ..tables.align import extent_of, series_of, times_of
from ..tables.build import table_samples
from ..tables.datetimes import Times
from ..tables.join import stray_cells, varies_within
from ..tables.layouts import LAYOUTS
from ..tables.layouts.case_crossover import CaseCrossover
from ..tables.resample import STEP_DAYS, signal_rate, step_numbers, usual_spacing
from .columns import first_rows, is_called, sampled, target_rank
from .roles import ColumnRoles, target_of

_STEPS_PER_SERIES, _FEW_VISITS, _LONGEST_ZEROS = 100, 5, 8


def guess_windows(
    main: ColumnRoles, all_roles: list[ColumnRoles], recipe: Recipe, overrides: RecipeOverrides
) -> dict[str, Any]:
    """The time step and the kind of windows."""
    holder, target = target_of(all_roles) or (main, "")
    timed = holder if holder.having("time") else main
    part = timed.part(recipe.reading, first_rows(timed.table))
    series = series_of(part)
    times = times_of(part, series.codes)
    spacing, regular = usual_spacing(series.codes, times.values)
    shape: dict[str, Any] = {}
    steps = np.median(np.unique(series.codes, return_counts=True)[1])
    if not regular:
        first, last = extent_of([times.values], [series.codes], len(series.names))
        extent = np.median((last - first)[np.isfinite(first)])
        least = max(spacing / 4, extent / _STEPS_PER_SERIES) if len(series.names) > 10 else spacing
        shape, spacing = _even_step(least, times.clock)
        steps = extent / spacing
        if shape["reading.step"] == "week" and times.clock == "date":
            shape["reading.week_end"] = _week_end(series.codes, times, recipe.reading)
    if times.clock == "date" and spacing == 1 and len(times.values) > 20:
        days = as_dates(times.values).astype("datetime64[D]")
        shape["reading.working_days"] = bool(np.is_busday(days).all())
    values = part.values(target) if target and timed is holder else None
    if values is not None and values.dtype.kind == "f":
        shape |= _reading_of_target(target, values)
    several = len(series.names) > 1
    # A mistyped label is named when the recipe is followed, and does not change the design.
    constant = values is None or (
        several
        and (
            varies_within(values, series.codes).sum() == 0
            or stray_cells(values, series.codes).any()
        )
    )
    fixed = bool(target) and constant
    asked = {"windows.length", "windows.horizon"} & overrides.changes.keys()
    short = not target and len(series.names) >= 20 and times.clock != "date"
    if any(roles.having("event") for roles in all_roles):
        shape["windows.layout"] = "crossover"
    elif (fixed or short) and not asked:
        shape |= {"windows.layout": "whole", "inputs.static": True}
    usual = {1: 28, 7: 12, 30: 12}.get(round(spacing), 24) if times.clock == "date" else 24
    if rate := signal_rate(timed.having("input"), spacing, times.clock):
        usual = round(Signals().length * rate)
    layout = LAYOUTS[recipe.changed(shape).changed(overrides.changes).windows.layout]
    shape["windows.length"] = int(np.clip(layout.usual_length or usual, 2, max(2, steps // 3)))
    is_label = values is not None and (values.dtype.kind == "U" or target_rank(target) == 0)
    shape["windows.horizon"] = 0 if fixed or (is_label and times.clock != "date") else 1
    # The days before an event's threshold is passed are the outcome's own beginning.
    shape["inputs.past_target"] = layout is not CaseCrossover
    return shape


def _week_end(series: Array, times: Times, reading: Reading) -> int:
    """Sunday, unless another day puts clearly fewer visits into one week with the next."""

    def shared(day: int) -> int:
        weeks = step_numbers(times, reading.changed({"step": "week", "week_end": day}))
        return int(pd.DataFrame({"series": series, "week": weeks}).duplicated().sum())

    best = min(range(7, 0, -1), key=shared)
    return best if 2 * shared(best) < shared(7) - _FEW_VISITS else 7


def _reading_of_target(name: str, values: Array) -> dict[str, Any]:
    filled = np.flatnonzero(~np.isnan(values))
    known, runs = values[filled], np.diff(filled, prepend=-1) - 1
    if np.isin(known, (0, 1)).all() and known.any() and not known.all():
        return {"windows.summary": "max"}  # a step with an event in it is an event
    # Counts that are often 1 but never 0. A long run of empty cells is rather a pause in sampling.
    counts = (
        is_called(name, "count")
        and len(known)
        and known.min() == 1
        and runs.max() <= _LONGEST_ZEROS
    )
    if counts and min(runs.sum() / len(values), (known == 1).mean()) > 0.02:
        return {"reading.blank_is_zero": True}
    return {}


def _even_step(least: float, clock: str) -> tuple[dict[str, Any], float]:
    """The shortest round step that is at least so long."""
    if clock == "number":
        rounds = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
        every = float(rounds[rounds >= least * 0.999][0])
        return {"reading.step": "unit", "reading.every": every}, every
    steps = [("minute", 1), ("minute", 10), ("hour", 1), ("hour", 6), ("day", 1), ("week", 1)]
    if clock == "date":
        steps += [("month", 1), ("year", 1)]
    unit, count = next(((u, n) for u, n in steps if STEP_DAYS[u] * n >= least * 0.9), steps[-1])
    return {"reading.step": unit, "reading.every": count}, STEP_DAYS[unit] * count


def guess_threshold(
    tables: Sequence[RawTable], all_roles: list[ColumnRoles], recipe: Recipe
) -> float:
    """A round starting value: the top fifth, or for events the top twentieth."""
    if (found := target_of(all_roles)) is None:
        return 0
    holder, target = found
    values = holder.part(recipe.reading, sampled(holder.table)).values(target)
    if values.dtype.kind == "f" and _combines_targets(recipe):
        plain = {"windows.outcome": "value", "tables": [roles.columns for roles in all_roles]}
        job = ImportJob(recipe.changed(plain), "regression")
        values = table_samples(tables, job, SILENT).known_targets
    if values.dtype.kind != "f" or not len(distinct := np.unique(values[~np.isnan(values)])):
        return 0
    level = np.nanquantile(values, LAYOUTS[recipe.windows.layout].usual_quantile)
    return float(distinct[0] if len(distinct) == 2 else f"{level:.3g}")


def _combines_targets(recipe: Recipe) -> bool:
    """Whether a sample's target is made of several rows, and so is on another scale than theirs."""
    summed = recipe.reading.step != "recorded" and recipe.windows.summary == "sum"
    sliding = recipe.windows.layout == "sliding" and (summed or recipe.inputs.sites_together)
    return sliding or recipe.windows.layout == "season"

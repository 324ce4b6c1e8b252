"""Chooses where samples lie in a panel. No window spans two series or a break in time."""

from dataclasses import dataclass, field, fields, replace
from itertools import pairwise

import numpy as np

from ....common.errors import InputError, listing
from ...data.recipe import Windows
from ...utils.arrays import Array
from .align import Panel, gathered
from .datetimes import as_dates, month_ends
from .join import is_known

MOST_AUTOMATIC_WINDOWS = 10_000
_MOST_AUTOMATIC_VALUES = 50_000_000


@dataclass(frozen=True)
class Cuts:
    """Where each sample lies among a panel's steps."""

    first: Array
    last: Array
    due: Array  # when the target becomes known
    targets: Array | None = None
    sets: Array | None = None  # samples that belong together
    static: dict[str, Array] = field(default_factory=dict)

    def __getitem__(self, kept: Array) -> "Cuts":
        arrays = {part.name: getattr(self, part.name) for part in fields(self)}
        static = {name: column[kept] for name, column in self.static.items()}
        return replace(self, static=static, **{k: v[kept] for k, v in arrays.items() if np.ndim(v)})


def unbroken_runs(panel: Panel, longest_gap: int) -> Array:
    """For each step, the first step of its run. Inside a break, that lies ahead of it."""
    series = panel.steps.series
    firsts = np.searchsorted(series, np.arange(len(panel.names)))[series]
    if panel.recorded.all():
        return firsts
    places = np.arange(len(series))
    behind = np.maximum.accumulate(np.where(panel.recorded, places, -1))
    ahead = np.minimum.accumulate(np.where(panel.recorded, places, len(places))[::-1])[::-1]
    broken = ahead - behind - 1 > longest_gap
    return np.maximum.accumulate(np.where(broken, places + 1, firsts))


def count_breaks(panel: Panel, runs: Array) -> int:
    empty = np.flatnonzero(~panel.recorded[:-1])
    return int(np.count_nonzero((runs[empty] > empty) & panel.recorded[empty + 1]))


def sliding(
    panel: Panel, runs: Array, windows: Windows, predicting: bool, notes: list[str]
) -> Cuts:
    """To predict, windows are also cut where the target is not known yet."""
    steps, horizon = panel.steps, 0 if panel.target_is_static else windows.horizon
    reach = np.arange(1 - windows.length, len(steps) + 1 - windows.length)
    fits = panel.recorded & (runs <= reach)
    if not fits.any():
        raise too_short(runs, windows.length)
    bounds = np.searchsorted(steps.series, np.arange(len(panel.names) + 1))
    ends = bounds[1:] - 1
    if panel.target is not None and not predicting:
        count = max(0, len(steps) - horizon)
        fits[count:] = False
        fits[:count] &= is_known(panel.target[horizon:]) & (
            steps.series[horizon:] == steps.series[:count]
        )
    last = np.flatnonzero(fits)
    bounds = np.searchsorted(last, bounds)
    if len(last) and len(unused := panel.names[np.diff(bounds) == 0]):
        notes.append(f"Too short for a window, or without a target: {listing(unused)}.")
    size = windows.length * (len(panel.inputs) + 1)
    most = max(1, min(MOST_AUTOMATIC_WINDOWS, _MOST_AUTOMATIC_VALUES // size))
    stride = windows.stride or max(1, -(-len(last) // most))
    if predicting and windows.stride:
        stride = min(stride, max(1, -(-len(last) // most)))
    if stride > 1:
        # Counting back from the newest window of each series keeps that one.
        last = np.concatenate([last[a:b][::-stride][::-1] for a, b in pairwise(bounds)])
        notes.append(f"One window in every {stride:,} is used.")
    ahead = np.minimum(last + horizon, ends[steps.series[last]])
    beyond = last + horizon - ahead
    targets = None if panel.target is None or beyond.any() else panel.target[ahead]
    return Cuts(
        last - windows.length + 1, last, steps.stamps[ahead] + beyond * steps.spacing, targets
    )


def seasons(panel: Panel, runs: Array, windows: Windows) -> Cuts:
    """Each year's first steps; the target is combined over the rest of that year."""
    steps = panel.steps
    if steps.clock != "date":
        raise InputError("Seasons need dates. Choose a date column, or year and week, as the time.")
    months = as_dates(steps.stamps).astype("datetime64[M]").astype(int)
    year = (months - windows.first_month + 1) // 12
    begins = (np.diff(year, prepend=year[0] - 1) != 0) | (np.diff(steps.series, prepend=-1) > 0)
    season, first = begins.cumsum() - 1, np.flatnonzero(begins)
    final, last = np.append(first[1:], len(steps)) - 1, first + windows.length - 1
    opening = month_ends(12 * year[first] + windows.first_month - 2) + 1
    whole = (steps.stamps[first] - opening < 1.5 * steps.spacing) & (last <= final)
    whole &= runs[np.minimum(last, final)] <= first
    if not whole.any():
        raise InputError(
            f"No season has {windows.length} unbroken steps from the start of month "
            f"{windows.first_month}. Choose a later first month or a shorter window."
        )
    targets = None
    if panel.target is not None:
        counted = (np.arange(len(steps)) >= (last + windows.horizon)[season]) & is_known(
            panel.target
        )
        targets = gathered(panel.target, np.where(counted, season, -1), len(first), windows.summary)
        seen = gathered(steps.stamps, np.where(counted, season, -1), len(first), "max") - opening
        if counted.any():
            # Where the data end before the counts usually do, the season is not over yet.
            running = np.diff(steps.series[first], append=-1) != 0
            running &= steps.stamps[final] - opening < np.nanmedian(seen) - 1.5 * steps.spacing
            targets = np.where(running, "" if targets.dtype.kind == "U" else np.nan, targets)
    return Cuts(first, last, month_ends(12 * year[first] + windows.first_month + 10), targets)[
        whole
    ]


def whole_series(panel: Panel) -> Cuts:
    first = np.flatnonzero(np.diff(panel.steps.series, prepend=-1))
    last = np.append(first[1:], len(panel.steps)) - 1
    if panel.target is not None and not panel.target_is_static and len(first) > 1:
        raise InputError(
            f"“{panel.target_name}” changes over time, so it cannot label a whole series. Choose "
            "sliding windows, or another target."
        )
    targets = None if panel.target is None else panel.target[last]
    return Cuts(first, last, panel.steps.stamps[last], targets)


def too_short(runs: Array, length: int) -> InputError:
    longest = (np.arange(len(runs)) - runs).max() + 1
    return InputError(
        f"A window needs {length:,} steps, but the longest unbroken series has {longest:,}. "
        "Choose a shorter window or a longer “Longest gap”, or give more rows."
    )

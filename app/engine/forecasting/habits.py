"""Learns from the training period what all sites share: a scale, cycles and a season."""

from dataclasses import replace

import numpy as np
import scipy

from ..data.history import History
from ..utils.arrays import Array
from .fading import cycle_of, same_phase
from .memory import SEASON_BINS, YEAR, Habits, Memory, possible_cycles, season_bins, steps_a_year
from .scale import Scale

_LEAST_GAIN = 0.005  # of the variance, for a cycle to count
_DICKEY_FULLER, _PER_SITE = 2.5, 1.3  # standard errors, which about 1 random walk in 300 reaches
_SEASON_SHAPE = np.array([1, 2, 3, 4, 3, 2, 1]) / 16  # over neighbouring weeks


def learn_habits(known: History) -> tuple[Habits, Memory]:
    """With the memory of these very steps, in which no year's season has seen that year."""
    steps = np.arange(len(known.values))
    scale = Scale.of(known.values, known.at(steps, 1))
    values = scale.applied(known.values)
    changes = abs(scale.applied(known.at(steps, 1)) - values)
    change = np.nanmean(changes) if np.nansum(changes) else np.nanstd(values)
    # What comes near zero, and calms down there, has a floor to return to.
    floored = scale.root > 1 and np.nanmin(known.values) < np.nanmean(known.values) / 2
    wanders = not floored and _wanders(values, known)
    no_season = np.full(SEASON_BINS, np.nan)
    habits = Habits(
        scale,
        float(np.nanmean(values)),
        float(change),
        wanders,
        _cycles(values, known),
        no_season,
    )
    plain = Memory(replace(known, heard=True), habits)
    if not steps_a_year(known.pace):
        return habits, Memory(known, habits)
    seen = ~np.isnan(values)
    stamps, departures = known.stamps[seen], (plain.values - plain.lasting)[seen]
    years = (stamps // YEAR - known.stamps.min() // YEAR).astype(int)
    totals = np.zeros((2, years.max() + 2, SEASON_BINS))
    for total, each in zip(totals, (departures, plain.sizes[seen]), strict=True):
        np.add.at(total, (years + 1, season_bins(stamps)), each)
    sums, counts = scipy.ndimage.convolve1d(totals.cumsum(axis=1), _SEASON_SHAPE, mode="wrap")
    by_year = sums / np.where(counts > 0, counts, np.nan)
    unseasonal = np.full(len(values), np.nan)
    unseasonal[seen] = values[seen] - by_year[years, season_bins(stamps)] * plain.sizes[seen]
    habits = replace(habits, season=by_year[-1], wanders=wanders and _wanders(unseasonal, known))
    return habits, Memory(known, habits, by_year)


def _wanders(values: Array, history: History) -> bool:
    """Any short stretch of a random walk seems to return, so the bar is Dickey and Fuller's."""
    site, known = history.site, ~np.isnan(values)
    means = np.bincount(site, np.nan_to_num(values)) / np.maximum(1, np.bincount(site, known))
    away = replace(history, values=values - means[site])
    lags = away.at(np.flatnonzero(known)[:, None], np.arange(-2, 2))
    lags = lags[~np.isnan(lags).any(axis=1)]
    # The last two changes are set aside, as a smooth series carries on before it returns.
    earlier, both = np.diff(lags[:, :3]), np.column_stack([lags[:, 2], lags[:, 3] - lags[:, 2]])
    level, change = (both - earlier @ np.linalg.lstsq(earlier, both)[0]).T
    pull = -level @ change * np.sqrt(len(level) / ((level @ level) * (change @ change) + 1e-300))
    return bool(pull < _DICKEY_FULLER + _PER_SITE * np.sqrt(len(np.unique(site[known]))))


def _cycles(values: Array, history: History) -> tuple[int, ...]:
    cycles, steps = [], np.arange(len(values))
    for length in possible_cycles(history.pace):
        departures, usual = cycle_of(values, history, length)
        expected = same_phase(history, usual, steps, 0, length)
        if np.nansum((departures - expected) ** 2) < (1 - _LEAST_GAIN) * np.nansum(departures**2):
            cycles.append(length)
            values = values - expected
    return tuple(cycles)

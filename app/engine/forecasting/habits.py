"""Learns from the training period what all sites share: a scale, cycles and a season."""

from dataclasses import replace

import numpy as np
import scipy

from ..data.history import History
from ..utils.arrays import Array
from .memory import (
    SEASON_BINS,
    YEAR,
    Habits,
    Memory,
    cycle_of,
    possible_cycles,
    same_phase,
    season_bins,
    steps_a_year,
)
from .scale import Scale

_LEAST_GAIN = 0.005  # of the variance, for a cycle to count
_SEASON_SHAPE = np.array([1, 2, 3, 4, 3, 2, 1]) / 16  # over neighbouring weeks


def learn_habits(known: History) -> tuple[Habits, Memory]:
    """With the memory of these very steps, in which no year's season has seen that year."""
    steps = np.arange(len(known.values))
    scale = Scale.of(known.values, known.at(steps, 1))
    values = scale.applied(known.values)
    changes = abs(scale.applied(known.at(steps, 1)) - values)
    change = np.nanmean(changes) if np.nansum(changes) else np.nanstd(values)
    no_season = np.full(SEASON_BINS, np.nan)
    habits = Habits(
        scale, float(np.nanmean(values)), float(change), _cycles(values, known), no_season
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
    habits = replace(habits, season=by_year[-1])
    return habits, Memory(known, habits, by_year)


def _cycles(values: Array, history: History) -> tuple[int, ...]:
    cycles, steps = [], np.arange(len(values))
    for length in possible_cycles(history.pace):
        departures, usual = cycle_of(values, history, length)
        expected = same_phase(history, usual, steps, 0, length)
        if np.nansum((departures - expected) ** 2) < (1 - _LEAST_GAIN) * np.nansum(departures**2):
            cycles.append(length)
            values = values - expected
    return tuple(cycles)

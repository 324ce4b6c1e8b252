"""Means in which older values fade. None rests on a later step, or on another site."""

import numpy as np

from ..data.history import History
from ..utils.arrays import Array
from ..utils.jit import kernel

STALE = 1e-3
"""The weight below which a mean gives way to a slower one."""

_CYCLE_KEPT, _CYCLE_DOUBT = 0.97, 3


@kernel
def faded(values: Array, site: Array, kept: float, lag: int) -> tuple[Array, Array]:
    """Running sums of the known values `lag` steps apart, and of their weights."""
    sums, weights = np.zeros(len(values)), np.zeros(len(values))
    for step in range(len(values)):
        if step >= lag and site[step - lag] == site[step]:
            sums[step], weights[step] = kept * sums[step - lag], kept * weights[step - lag]
        if not np.isnan(values[step]):
            sums[step] += values[step]
            weights[step] += 1
    return sums, weights


def fading_mean(
    values: Array, site: Array, half_life: float, usual: Array | float, doubt: float
) -> Array:
    """`usual` counts as `doubt` values."""
    sums, weights = faded(values, site, 0.5 ** (1 / half_life), 1)
    return np.asarray((sums + doubt * usual) / (weights + doubt))


def fading_levels(
    values: Array, site: Array, half_lives: tuple[float, ...], usual: float
) -> list[Array]:
    """After a gap each gives way to the next slower, and the slowest to `usual`."""
    levels = [np.full(len(site), float(usual))]
    for half_life in reversed(half_lives):
        levels.insert(0, fading_mean(values, site, half_life, levels[0], STALE))
    return levels[:-1]


def cycle_of(values: Array, history: History, length: int) -> tuple[Array, Array]:
    """Each step's departure from the cycle's mean, and the usual one at its phase up to then."""
    departures = values - fading_mean(values, history.site, length, 0, 1e-9)
    sums, weights = faded(departures, history.site, _CYCLE_KEPT, length)
    return departures, sums / (weights + _CYCLE_DOUBT)


def same_phase(
    history: History, usual: Array, steps: Array, ahead: Array | int, length: int, reach: int = 0
) -> Array:
    """Whole cycles before the step `ahead`: as few as leave it and its `reach` in the past."""
    earlier = steps + ahead - length * np.maximum(1, -(-(ahead + reach) // length))
    within = earlier >= history.bounds[history.site[steps]]
    return np.where(within, usual[np.where(within, earlier, 0)], 0)

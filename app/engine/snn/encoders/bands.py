"""The frequency bands in which power and synchrony are followed."""

import numpy as np

from ...utils.arrays import Array

EEG_BANDS = ((1, 4), (4, 6), (6, 8), (8, 10), (10, 13), (13, 20), (20, 30), (30, 45))  # Hz

_EEG_SMOOTHING_SECONDS = 0.25
_EEG_RATES = (60, 1100)
_LEAST_POINTS = 48
_MOST_OCTAVES = 8


def choose_bands(rate: float | None, points: float, eeg: bool) -> tuple[Array, float]:
    """Band edges in hertz, and the time points over which power is smoothed."""
    if not rate or rate < 1 or points < _LEAST_POINTS:
        return np.empty((0, 2)), 1
    if eeg or _EEG_RATES[0] <= rate <= _EEG_RATES[1]:
        bands = [band for band in EEG_BANDS if band[1] <= rate / 2]
        return np.array(bands, float).reshape(-1, 2), _EEG_SMOOTHING_SECONDS * rate
    tops = rate / 2 / 2.0 ** np.arange(_MOST_OCTAVES)[::-1]
    tops = tops[tops / 2 * points / rate >= 2]  # two cycles must fit in a sample
    return np.column_stack([tops / 2, tops]), points / 12


def poles_of(bands: Array, rate: float) -> Array:
    low, high = bands.T
    return np.asarray(np.exp(2 * np.pi * (low - high + 0.5j * (low + high)) / rate))


def warm_up_gains(poles: Array, smoothing: float, points: int) -> Array:
    """Undoes the filters' slow start: 1 / the power that white noise would have reached."""
    time, radius = np.arange(points)[:, None], abs(poles)
    response = (1 - radius) ** 3 * (time + 1) * (time + 2) / 2 * radius**time  # of three stages
    power = smoothing * (response**2).cumsum(axis=0)
    # A running mean, in doubling strides: each pass takes in as much of the past again.
    for stride in 2 ** np.arange(points.bit_length()):
        power[stride:] += (1 - smoothing) ** stride * power[:-stride]
    return np.asarray(1 / power, np.float32)

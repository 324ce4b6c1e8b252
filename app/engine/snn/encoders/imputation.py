"""Fills gaps without looking ahead."""

import warnings

import numpy as np

from ...utils.arrays import Array
from ...utils.jit import kernel


def typical_values(values: Array) -> Array:
    """Each variable's median; 0 for one that was never measured."""
    rows = values.reshape(-1, values.shape[2])
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        medians: Array = np.nanmedian(rows[:: max(1, len(rows) // 50_000)], axis=0)
    return np.nan_to_num(medians)


def fill_gaps(values: Array, typical: Array) -> Array:
    """A gap repeats the last value; before the first, a variable takes its typical value."""
    return _carried_forward(values, typical) if np.isnan(values.sum()) else values


@kernel
def _carried_forward(values: Array, typical: Array) -> Array:
    filled = np.empty(values.shape)
    for sample in range(values.shape[0]):
        latest = typical.copy()
        for time in range(values.shape[1]):
            for variable in range(values.shape[2]):
                if not np.isnan(values[sample, time, variable]):
                    latest[variable] = values[sample, time, variable]
                filled[sample, time, variable] = latest[variable]
    return filled

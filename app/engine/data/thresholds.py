"""The level above which a forecast's target counts as an outbreak."""

import numpy as np

from ...common.errors import InputError
from ..utils.arrays import Array
from .history import History
from .recipe import Windows

_LEAST_KNOWN = 8  # values, from which a site has a level of its own


def thresholds_at(history: History, windows: Windows, steps: Array, ahead: Array | int) -> Array:
    """For the targets so far ahead of these steps. NaN where a site has none yet."""
    import pandas as pd

    if windows.threshold_of == "all":
        return np.full(np.broadcast(steps, ahead).shape, windows.threshold)
    if windows.threshold_of == "own":
        so_far = pd.Series(history.values).groupby(history.site).expanding(_LEAST_KNOWN)
        return np.asarray(
            so_far.quantile(windows.own_level / 100, "lower").to_numpy()[steps + 0 * ahead]
        )
    require_thresholds(history, windows)
    held = pd.Series(history.thresholds).groupby(history.site).ffill().to_numpy()
    return np.asarray(held[np.minimum(steps + ahead, history.bounds[history.site[steps] + 1] - 1)])


def require_thresholds(history: History, windows: Windows) -> None:
    if windows.threshold_of == "column" and history.thresholds is None:
        raise InputError(
            "No column gives the thresholds. In the import, under Columns, use one as “Threshold”, "
            "or choose another kind of threshold."
        )

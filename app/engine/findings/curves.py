"""How one quantity responds to another, without assuming a shape."""

import numpy as np
import scipy

from ..utils.arrays import Array
from .results import Curve

_TAILS = (0.01, 0.03, 0.1, 0.2, 0.35, 0.5)
_LEAST_IN_A_BIN = 12


def bins_of(x: Array) -> Array:
    """Narrower toward both ends, where a response usually bends."""
    shares = np.array([share for share in _TAILS if share * len(x) >= _LEAST_IN_A_BIN] or [0.5])
    edges = np.unique(np.quantile(x, np.append(shares, 1 - shares)))
    return np.unique(np.searchsorted(edges, x), return_inverse=True)[1]


def binned(x: Array, y: Array, units: Array) -> Curve:
    place = bins_of(x)
    counts = np.bincount(place)
    means = np.bincount(place, y) / counts
    errors = np.zeros((units.max() + 1, len(counts)))
    np.add.at(errors, (units, place), (y - means[place]) / counts[place])
    return Curve(np.bincount(place, x) / counts, means, margins(errors))


def margins(errors: Array) -> Array:
    """Halves of 95 % intervals, from each independent unit's part in the errors."""
    count = np.maximum(2, np.count_nonzero(errors, axis=0))
    spread = np.sqrt((errors**2).sum(axis=0) * count / (count - 1))
    return np.asarray(scipy.special.stdtrit(count - 1, 0.975) * spread)

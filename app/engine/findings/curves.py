"""Means with their intervals: along time, or along another quantity."""

import numpy as np
import scipy

from ..data.dataset import Dataset
from ..utils.arrays import Array
from .results import Curve

_TAILS = (0.01, 0.03, 0.1, 0.2, 0.35, 0.5)
_LEAST_IN_A_BIN, _LEAST_SUBJECTS = 12, 5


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


def mean_curve(x: Array, courses: Array, cells: Array) -> Curve:
    """Each subject counts once, however many samples they have."""
    cell, known = np.unique(cells, return_inverse=True)[1], ~np.isnan(courses)
    sums, counts = np.zeros((2, cell.max(initial=0) + 1, len(x)))
    np.add.at(sums, cell, np.where(known, courses, 0))
    np.add.at(counts, cell, known)
    present, means = np.maximum(1, (counts > 0).sum(axis=0)), sums / np.maximum(1, counts)
    mean = means.sum(axis=0) / present
    margin, kept = margins((means - mean) * (counts > 0) / present), counts.any(axis=0)
    return Curve(x[kept], mean[kept], margin[kept])


def average_waves(dataset: Dataset, variable: int) -> list[Curve]:
    """One for each class."""
    units, _ = dataset.owners(_LEAST_SUBJECTS)
    times, waves = dataset.time_axis.at(np.arange(dataset.values.shape[1])), []
    for own in (dataset.known_targets == label for label in dataset.classes):
        waves.append(mean_curve(times, dataset.values[own, :, variable], units[own]))
    return waves

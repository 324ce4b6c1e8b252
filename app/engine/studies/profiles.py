"""The usual course of a variable among people with one outcome, and how well that is known."""

from dataclasses import dataclass

import numpy as np
import scipy

from ..data.dataset import Dataset
from ..utils.arrays import Array
from .similarity import people_of

LEAST_PEOPLE = 5  # for a mean to be shown
_SPARSE_BINS, _DENSE_BINS = 16, 200


@dataclass(frozen=True)
class Profile:
    points: Array  # the middle of each stretch of time
    means: Array  # NaN where too few people were measured
    margins: Array  # half the width of the mean's 95% interval
    counts: Array  # people measured


def mean_course(signals: Array) -> Array:
    counts = np.isfinite(signals).sum(axis=0)
    return np.asarray(np.nansum(signals, axis=0) / np.where(counts > 0, counts, np.nan))


def profiles_of(dataset: Dataset, variable: int) -> dict[str, Profile]:
    """By outcome. Each person counts once, however often they were measured."""
    targets, signals, people = (
        dataset.known_targets,
        dataset.values[:, :, variable],
        people_of(dataset),
    )
    if not dataset.classes:
        middle = np.median(targets)
        targets = np.where(targets > middle, f"above {middle:.3g}", f"up to {middle:.3g}")
    bins = _SPARSE_BINS if np.isnan(signals).mean() > 0.2 else _DENSE_BINS
    stretches = np.array_split(np.arange(signals.shape[1]), min(bins, signals.shape[1]))
    binned = np.column_stack([mean_course(signals[:, each].T) for each in stretches])
    points, found = np.array([each.mean() for each in stretches]), {}
    for name in np.unique(targets):
        own, whose = binned[targets == name], people[targets == name]
        each = np.array([mean_course(own[whose == person]) for person in np.unique(whose)])
        counts, means = np.isfinite(each).sum(axis=0), mean_course(each)
        freedom = np.where(counts >= LEAST_PEOPLE, counts - 1, np.nan)
        error = np.sqrt(mean_course((each - means) ** 2) / freedom)
        margins = scipy.special.stdtrit(freedom, 0.975) * error
        found[str(name)] = Profile(points, means + 0 * margins, margins, counts)
    return found

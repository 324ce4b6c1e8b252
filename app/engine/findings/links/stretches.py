"""Samples as unbroken stretches in which no moment occurs twice."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...data.overlap import find_overlap
from ...utils.arrays import Array

_LONGEST = 6000  # time points; a longer series is taken in pieces
_MOST_VALUES = 1_500_000


@dataclass(frozen=True)
class Stretches:
    values: Array  # stretches x time x variables
    samples: Array  # one of the samples that each came from
    starts: Array  # when each begins. Those that were not watched together share no moment
    aligned: bool  # they are the samples themselves, whose times count from a common event


def stretches_of(dataset: Dataset) -> Stretches:
    """Windows are joined into the series that they were cut from."""
    points, timeline = dataset.values.shape[1], dataset.timeline
    joined = _joined(dataset, *_by_clock(dataset)) if _are_windows(dataset) else None
    by_clock = joined is not None
    if joined is None and (overlap := find_overlap(dataset.values, dataset.lengths)):
        joined = _joined(dataset, overlap.series, overlap.start)
    aligned = joined is None and points <= _LONGEST
    series = joined or [(n, 0, values) for n, values in enumerate(dataset.values)]
    longest = min(_LONGEST, max(len(values) for _, _, values in series))
    pieces = [
        (sample, start + first, values[first : first + longest])
        for sample, start, values in series
        for first in range(0, len(values), longest)
    ]
    most = max(1, _MOST_VALUES // (longest * len(dataset.variables)))
    if len(pieces) > most:
        pieces = [pieces[n] for n in np.linspace(0, len(pieces) - 1, most).round().astype(int)]
    values = np.full((len(pieces), longest, len(dataset.variables)), np.nan)
    for row, (_, _, piece) in zip(values, pieces, strict=True):
        row[: len(piece)] = piece
    samples, starts = (np.array([piece[part] for piece in pieces]) for part in (0, 1))
    if not (by_clock and timeline is not None and timeline.kind != "recording"):
        starts = longest * np.arange(len(pieces))
    if aligned and dataset.centres is not None:  # a farm's plots share its weather
        starts = longest * np.unique(dataset.centres, return_inverse=True)[1][samples]
    return Stretches(values, samples, starts, aligned)


def _are_windows(dataset: Dataset) -> bool:
    """Epochs of a recording are not, unless they overlap, and nor are whole seasons."""
    if (timeline := dataset.timeline) is None:
        return False
    series, start = _by_clock(dataset)
    order = np.lexsort((start, series))
    follows = np.diff(series[order]) == 0
    gaps = (start[order][1:] - (start + dataset.lengths)[order][:-1])[follows]
    return bool((gaps < int(timeline.kind != "recording")).any())


def _by_clock(dataset: Dataset) -> tuple[Array, Array]:
    assert dataset.timeline is not None
    one = dataset.groups is None or dataset.design == "matched"
    owners = np.zeros(len(dataset)) if one else np.asarray(dataset.groups)
    return np.unique(owners, return_inverse=True)[1], dataset.timeline.start


def _joined(dataset: Dataset, series: Array, start: Array) -> list[tuple[int, int, Array]] | None:
    """A sample, the start and the values of each series. None if its windows disagree."""
    joined, order = [], np.argsort(series, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(series[order])) + 1):
        first, windows = start[members].min(), dataset.values[members]
        places = (start[members] - first)[:, None] + np.arange(windows.shape[1])
        within = np.arange(windows.shape[1]) < dataset.lengths[members, None]
        places, rows = places[within], windows[within]
        values = np.full((places.max() + 1, rows.shape[1]), np.nan)
        values[places] = rows
        if not np.array_equal(values[places], rows, equal_nan=True):
            return None
        joined.append((int(members[0]), int(first), values))
    return joined

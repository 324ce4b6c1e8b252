"""Finds what ties samples together, when their file does not say."""

from dataclasses import replace

import numpy as np

from ..utils.arrays import Array
from .dataset import Dataset, Timeline
from .infer_forecast import infer_forecast
from .overlap import Overlap, find_overlap

_LEAST_SERIES_TO_SPLIT = 4


def with_structure(dataset: Dataset) -> tuple[Dataset, str]:
    """The data with any timeline or groups that overlap reveals, and the reason in words."""
    known = dataset.timeline
    if known is not None and (known.kind != "recording" or dataset.group_count < 2):
        return dataset, ""
    overlap = find_overlap(dataset.values, dataset.lengths)
    if overlap is None:
        return dataset, ""
    forecast = None if known else infer_forecast(dataset, overlap)
    if forecast is None and dataset.group_count > 1:
        return replace(dataset, groups=_joined(dataset.groups, overlap.series)), ""
    if forecast is None and dataset.groups is None and _has_many_series(dataset, overlap):
        reason = "Some samples overlap or repeat, so each such run is treated as one subject."
        return replace(dataset, groups=overlap.series.astype(str)), reason

    start = overlap.start if dataset.group_count > 1 else _side_by_side(dataset, overlap)
    end = start + dataset.lengths - 1
    strides = np.diff(np.unique(end))
    horizon = forecast.horizon if forecast else int(strides.min()) if len(strides) else 1
    last_known = forecast.last_values(dataset.values) if forecast else None
    recording = forecast is None and dataset.group_count == 1
    timeline = Timeline(
        start, end, end + horizon, "recording" if recording else "forecast", None, last_known
    )
    return replace(dataset, timeline=timeline), "The samples are overlapping windows of a series."


def _has_many_series(dataset: Dataset, overlap: Overlap) -> bool:
    """Whether whole series can be held out, leaving every class something to learn from."""
    sizes = np.bincount(overlap.series)
    per_class = (
        len(np.unique(overlap.series[dataset.targets == label])) for label in dataset.classes
    )
    spread = len(sizes) >= _LEAST_SERIES_TO_SPLIT and 2 * sizes.max() <= len(dataset)
    return bool(spread and min(per_class, default=2) >= 2)


def _side_by_side(dataset: Dataset, overlap: Overlap) -> Array:
    """Series that each hold one class run in parallel; otherwise they follow in file order."""
    sizes = np.bincount(overlap.series)
    if dataset.classes and all(
        len(np.unique(dataset.known_targets[overlap.series == series])) == 1
        for series in range(len(sizes))
    ):
        return overlap.start
    spans = np.zeros(len(sizes), np.int64)
    np.maximum.at(spans, overlap.series, overlap.start + dataset.lengths)
    return np.asarray(overlap.start + (spans.cumsum() - spans)[overlap.series])


def _joined(groups: Array | None, series: Array) -> Array:
    """Subjects that share a stretch of data, as when a file was copied, count as one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names, subject = np.unique(np.asarray(groups), return_inverse=True)
    size = len(names) + series.max() + 1
    shared = coo_array((np.ones(len(series)), (subject, len(names) + series)), (size, size))
    component = connected_components(shared, directed=False)[1][: len(names)]
    first = np.unique(component, return_index=True)[1]
    return np.asarray(names[first[component]][subject])

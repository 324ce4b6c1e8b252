"""Finds what ties samples together, when their file does not say."""

from dataclasses import replace

import numpy as np

from ..utils.arrays import Array
from .dataset import Dataset, Forecast, Timeline
from .infer_forecast import continued_variable, followed_variable
from .overlap import Overlap, are_end_to_end, find_overlap, find_sequence, unbroken_series

_LEAST_SERIES_TO_SPLIT = 4
_LEAST_SHARED = 0.1  # of the samples


def with_structure(dataset: Dataset) -> Dataset:
    """The data with the clusters, timeline and forecast that their own values reveal."""
    known, groups = dataset.timeline, dataset.groups
    if groups is not None:
        dataset = replace(dataset, clusters=np.unique(groups, return_inverse=True)[1])
    if (centres := dataset.centres) is not None:
        own = np.arange(len(dataset)) if dataset.clusters is None else dataset.clusters
        codes = np.unique(centres, return_inverse=True)[1]
        unknown = np.isin(centres.astype(str), ("", "nan"))
        dataset = replace(dataset, clusters=joined(own, np.where(unknown, len(own) + own, codes)))
    if known is not None and dataset.targets is not None and _share_dates(dataset, known):
        return replace(dataset, timeline=replace(known, kind="sites"))
    if dataset.targets is None or (known is not None and dataset.design != "subjects"):
        return dataset
    overlap, forecast = find_overlap(dataset.values, dataset.lengths), None
    if known is None and dataset.task == "regression":
        if (followed := followed_variable(dataset)) and dataset.cluster_count < 2:
            overlap = overlap or find_sequence(dataset.values, dataset.lengths)
        forecast = (overlap and continued_variable(dataset, overlap)) or followed
        dataset = replace(dataset, forecast=forecast)
    if overlap is None:
        alone = known is None and dataset.cluster_count < 2
        return (
            _in_pieces(dataset)
            if alone and are_end_to_end(dataset.values, dataset.lengths)
            else dataset
        )
    if forecast is None and dataset.clusters is not None and dataset.cluster_count > 1:
        merged = joined(dataset.clusters, overlap.series)
        copies = len(np.unique(merged)) < dataset.cluster_count
        reason = "Some subjects share data, so they are treated as one." if copies else ""
        return replace(dataset, clusters=merged, inferred=reason)
    if forecast is None and groups is None and _has_many_series(dataset, overlap):
        reason = "Some samples overlap or repeat, so each such run is treated as one subject."
        return replace(dataset, clusters=overlap.series, inferred=reason)
    return _in_time(dataset, overlap)


def _share_dates(dataset: Dataset, timeline: Timeline) -> bool:
    """Whether several sites, whose targets change over time, were watched in the same period."""
    if timeline.kind != "recording" or timeline.dates is None or dataset.design != "subjects":
        return False
    _, one, site = np.unique(np.asarray(dataset.clusters), return_index=True, return_inverse=True)
    if (dataset.known_targets == dataset.known_targets[one][site]).all():
        return False
    first, last = timeline.start[one], timeline.end[one]
    np.minimum.at(first, site, timeline.start)
    np.maximum.at(last, site, timeline.end)
    begun = np.searchsorted(np.sort(first), timeline.end, "right")
    watched = begun - np.searchsorted(np.sort(last), timeline.end)
    return bool((watched > 1).mean() > _LEAST_SHARED)


def _in_pieces(dataset: Dataset) -> Dataset:
    """Pieces of one series, or of several that follow one another in the file."""
    series, end = unbroken_series(dataset.values, dataset.lengths), dataset.lengths.cumsum() - 1
    start = end - dataset.lengths + 1
    if dataset.groups is None and _has_many_series(dataset, Overlap(series, start)):
        reason = "Some samples join end to end, so each such series is treated as one subject."
        return replace(dataset, clusters=series, inferred=reason)
    reason = "The samples join end to end, as pieces of one series."
    return replace(dataset, timeline=Timeline(start, end, end, "recording"), inferred=reason)


def _in_time(dataset: Dataset, overlap: Overlap) -> Dataset:
    start = overlap.start if dataset.cluster_count > 1 else _side_by_side(dataset, overlap)
    end, forecast = start + dataset.lengths - 1, dataset.forecast
    reason = "The samples are windows of a series."
    if forecast is None and dataset.cluster_count == 1:
        return replace(dataset, timeline=Timeline(start, end, end, "recording"), inferred=reason)
    last_known = forecast.last_values(dataset.values) if forecast else None
    forecast = forecast or Forecast(int(min(np.diff(np.unique(end)), default=1)))
    timeline = Timeline(start, end, end + forecast.horizon, "forecast", None, last_known)
    return replace(dataset, timeline=timeline, forecast=forecast, inferred=reason)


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


def joined(subject: Array, series: Array) -> Array:
    """Subjects that share a stretch of data, as when a file was copied, count as one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = subject.max() + 1
    size = count + series.max() + 1
    shared = coo_array((np.ones(len(series)), (subject, count + series)), (size, size))
    return np.asarray(connected_components(shared, directed=False)[1][subject])


def ungrouped(dataset: Dataset) -> Dataset:
    """Without the people that were guessed. Copies and overlaps still stay together."""
    return with_structure(replace(dataset, groups=None, clusters=None, people=None, inferred=""))

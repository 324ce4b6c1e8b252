"""Forecasts that need no signal at all. A model is worth having only if it beats them."""

import numpy as np

from ..data.dataset import Dataset, Timeline
from ..snn.readouts.targets import y_of
from ..utils.arrays import Array

LARGEST_CLASS, MEAN, LAST_VALUE, CALENDAR = "largest class", "mean", "last value", "calendar"
NO_CUBE = "no cube"

_YEAR = 365.2425


def simple_baselines(dataset: Dataset, train: Array, test: Array) -> dict[str, Array]:
    """Outputs for the test samples, with a column for each of the whole data set's classes."""
    y, timeline = y_of(dataset), dataset.timeline
    usual = y[train].mean(axis=0)
    if dataset.classes:
        usual = np.eye(len(usual))[usual.argmax()]
    outputs = {LARGEST_CLASS if dataset.classes else MEAN: np.tile(usual, (len(test), 1))}
    if timeline is not None and timeline.kind == "forecast":
        last = _last_known(dataset, timeline, y, test)
        outputs[LAST_VALUE] = np.where(np.isnan(last), usual, last)
    if timeline is not None and timeline.dates is not None:
        outputs[CALENDAR] = _from_calendar(dataset, timeline.dates, y, train, test)
    return outputs


def _last_known(dataset: Dataset, timeline: Timeline, y: Array, test: Array) -> Array:
    """The latest answer, at each sample's own site, that was known when the sample ended."""
    if timeline.last_known is not None and not dataset.classes:
        return np.asarray(timeline.last_known[test, None])
    if (
        timeline.last_known is not None
        and (recipe := dataset.recipe)
        and recipe.windows.outcome == "above"
    ):
        values = timeline.last_known[test, None]
        return np.where(np.isnan(values), np.nan, recipe.windows.labels(values) == dataset.classes)
    sites = np.zeros(len(dataset)) if dataset.groups is None else dataset.groups
    last = np.full((len(test), y.shape[1]), np.nan)
    for site in np.unique(sites[test]):
        members = np.flatnonzero(sites == site)
        members = members[np.argsort(timeline.target_time[members], kind="stable")]
        here = np.flatnonzero(sites[test] == site)
        known = np.searchsorted(timeline.target_time[members], timeline.end[test[here]], "right")
        last[here[known > 0]] = y[members[known[known > 0] - 1]]
    return last


def _from_calendar(dataset: Dataset, dates: Array, y: Array, train: Array, test: Array) -> Array:
    """A linear model of the season (three harmonics) and the day of the week."""
    from sklearn.linear_model import LogisticRegression, Ridge

    days = dates.astype("datetime64[D]").astype(np.int64)
    angles = 2 * np.pi * days[:, None] / _YEAR * np.arange(1, 4)
    features = np.column_stack([np.sin(angles), np.cos(angles), np.eye(7)[days % 7]])
    if not dataset.classes:
        return np.asarray(Ridge().fit(features[train], y[train, 0]).predict(features[test]))[
            :, None
        ]
    labels = y[train].argmax(axis=1)
    outputs = np.zeros((len(test), y.shape[1]))
    if len(np.unique(labels)) == 1:
        outputs[:, labels[0]] = 1
        return outputs
    model = LogisticRegression(class_weight="balanced", max_iter=1000).fit(features[train], labels)
    outputs[:, model.classes_] = model.predict_proba(features[test])
    return outputs

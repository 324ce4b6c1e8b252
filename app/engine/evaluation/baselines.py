"""Forecasts that need no signal at all. A model is worth having only if it beats them."""

from dataclasses import replace

import numpy as np
import scipy

from ..data.calendar import days_of
from ..data.dataset import Dataset, Timeline
from ..data.thresholds import thresholds_at
from ..model.calibration import Calibration
from ..model.prediction import Prediction
from ..snn.readouts.targets import y_of
from ..utils.arrays import Array

LARGEST_CLASS, MEAN, LAST_VALUE, CALENDAR = "largest class", "mean", "last value", "calendar"
GAPS, NO_CUBE = "gaps alone", "no cube"

_YEAR, _RARE = 365.2425, 0.02
_LEAST_GAPS = 0.02  # of the values


def simple_baselines(dataset: Dataset, train: Array, test: Array) -> dict[str, Prediction]:
    """Each is fitted to the training samples, as the model is, so that it does its best."""
    y, timeline, classes = y_of(dataset), dataset.timeline, dataset.classes
    usual = y[train].mean(axis=0)
    levels = _site_levels(dataset, y, train)
    constant = np.tile(usual, (len(test), 1)) if classes else levels[test]
    said = {LARGEST_CLASS if classes else MEAN: Prediction(constant, classes, None, 0 * constant)}
    if dataset.design != "forecast" and dataset.missing > _LEAST_GAPS * dataset.values.size:
        said[GAPS] = _linear(dataset, _gap_shares(dataset, train), levels, y, train, test)
    if timeline is None:
        return said
    if timeline.kind == "forecast" and not classes:
        last = _last_known(dataset, timeline, y)[test]
        said[LAST_VALUE] = Prediction(np.where(np.isnan(last), usual, last), classes)
    elif timeline.kind == "forecast":
        said[LAST_VALUE] = _from_last_known(dataset, timeline, y, train, test)
    if timeline.dates is not None:
        said[CALENDAR] = _from_calendar(dataset, timeline.dates, levels, y, train, test)
    return said


def _site_levels(dataset: Dataset, y: Array, train: Array) -> Array:
    """The mean answer at each forecast's own site. That sites differ is no skill at forecasting."""
    usual, timeline = y[train].mean(axis=0), dataset.timeline
    if dataset.groups is None or timeline is None or timeline.kind != "forecast":
        return np.tile(usual, (len(y), 1))
    site = np.unique(dataset.groups, return_inverse=True)[1]
    counts = np.bincount(site[train], minlength=site.max() + 1)[:, None]
    totals = np.column_stack([np.bincount(site[train], each, len(counts)) for each in y[train].T])
    means, seen = totals / np.maximum(1, counts), counts[:, 0] > 0
    # The mean of a few values is partly luck, and a baseline that believed it would be too weak.
    noise = ((y[train] - means[site[train]]) ** 2).sum() / max(1, len(train) - seen.sum())
    between = ((means[seen] - usual) ** 2).sum(axis=1).mean() - (noise / counts[seen]).mean()
    real = counts * max(0, between)
    return np.asarray(usual + (means - usual) * real / (real + noise + 1e-300))[site]


def _as_risks(dataset: Dataset, votes: Array, y: Array, train: Array, test: Array) -> Prediction:
    sizes = np.maximum(y[train].sum(axis=0), 0.5)
    calibration = Calibration.fit(votes[train], y[train], train, sizes)
    return calibration.applied(votes[test], dataset.classes)


def _from_last_known(
    dataset: Dataset, timeline: Timeline, y: Array, train: Array, test: Array
) -> Prediction:
    """The last count tells more of an outbreak than whether it was over the threshold does."""
    recipe, counts = dataset.recipe, timeline.last_known
    if counts is None or recipe is None or recipe.windows.outcome != "above":
        last = _last_known(dataset, timeline, y)
        return _as_risks(
            dataset, np.where(np.isnan(last), y[train].mean(axis=0), last), y, train, test
        )
    from sklearn.metrics import roc_curve

    cut, above = recipe.windows.threshold, np.array(dataset.classes) == recipe.windows.above
    if recipe.windows.threshold_of != "all" and timeline.history is not None:
        places = (np.asarray(timeline.step), np.asarray(timeline.ahead))
        own = thresholds_at(timeline.history, recipe.windows, *places)
        counts, cut = np.sinh(np.arcsinh(counts) - np.arcsinh(own)), 0
    known = counts[train][~np.isnan(counts[train])]
    counts = np.nan_to_num(counts, nan=np.median(known) if len(known) else cut)
    if 0 < (outbreaks := y[train] @ above).sum() < len(train):
        alarms, hits, levels = roc_curve(outbreaks, counts[train], drop_intermediate=False)
        best = 1 + (hits - alarms)[1:].argmax()
        cut = levels[best : best + 2].mean()
    signs = np.where(above, 1, -1)
    votes = scipy.special.expit((np.arcsinh(counts) - np.arcsinh(cut))[:, None] * signs)
    return replace(_as_risks(dataset, votes, y, train, test), ranking=counts[test, None] * signs)


def _last_known(dataset: Dataset, timeline: Timeline, y: Array) -> Array:
    """The latest answer, at each sample's own site, that was known when the sample ended."""
    if timeline.last_known is not None and not dataset.classes:
        return np.asarray(timeline.last_known[:, None])
    sites = np.zeros(len(dataset)) if dataset.groups is None else dataset.groups
    site, last = np.unique(sites, return_inverse=True)[1], np.full(y.shape, np.nan)
    order = np.lexsort((timeline.target_time, site))
    for members in np.split(order, np.flatnonzero(np.diff(site[order])) + 1):
        known = np.searchsorted(timeline.target_time[members], timeline.end[members], "right")
        last[members[known > 0]] = y[members[known[known > 0] - 1]]
    return last


def _from_calendar(
    dataset: Dataset, dates: Array, levels: Array, y: Array, train: Array, test: Array
) -> Prediction:
    """A linear model of the season, the weekday, the time of day and the site's level."""
    days = days_of(dates)
    turns = [days / _YEAR, *[days] * bool(np.ptp(days % 1))]
    angles = 2 * np.pi * np.hstack([turn[:, None] * np.arange(1, 4) for turn in turns])
    weekdays = np.eye(7)[np.floor(days).astype(int) % 7]
    features = np.column_stack([np.sin(angles), np.cos(angles), weekdays])
    if dataset.classes:
        usual = np.log((levels + _RARE) / (levels[train].mean(0) + _RARE))
        features = np.column_stack([features, usual])
    elif spread := levels[train].std():
        # Where there is more of something, its season swings further.
        features = np.hstack([features, features * (levels - levels[train].mean()) / spread])
    return _linear(dataset, features, levels, y, train, test)


def _gap_shares(dataset: Dataset, train: Array) -> Array:
    """How much of each variable was measured. A test is ordered more often for the sick."""
    shares = np.isnan(dataset.values).mean(axis=1)
    return np.asarray((shares - shares[train].mean(axis=0)) / (shares[train].std(axis=0) + 0.05))


def _linear(
    dataset: Dataset, features: Array, levels: Array, y: Array, train: Array, test: Array
) -> Prediction:
    from sklearn.linear_model import LogisticRegression, Ridge

    if not dataset.classes:
        fitted = Ridge().fit(features[train], (y - levels)[train, 0])
        return Prediction(levels[test] + fitted.predict(features[test])[:, None], ())
    labels, votes = y[train].argmax(axis=1), np.zeros(y.shape)
    if len(np.unique(labels)) == 1:
        votes[:, labels[0]] = 1
    else:
        model = LogisticRegression(class_weight="balanced", max_iter=1000)
        votes[:, np.unique(labels)] = model.fit(features[train], labels).predict_proba(features)
    return _as_risks(dataset, votes, y, train, test)

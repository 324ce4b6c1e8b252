"""Recognises a target that is a later value of one of the variables."""

import numpy as np

from .dataset import Dataset, Forecast
from .overlap import Overlap

_LEAST_PAIRS = 4
_MOST_HORIZON = 400
_MOST_SAMPLES = 200
_LEAST_EXPLAINED = 0.5
_CLEARLY_LESS = 0.8


def continued_variable(dataset: Dataset, overlap: Overlap) -> Forecast | None:
    """Looks for each target among the rows that later samples hold."""
    members = np.flatnonzero(overlap.series == np.bincount(overlap.series).argmax())
    members = members[np.argsort(overlap.start[members], kind="stable")][:_MOST_SAMPLES]
    starts, lengths = overlap.start[members], dataset.lengths[members]
    ends = starts + lengths - 1
    series = np.full((ends.max() + 1 + _MOST_HORIZON, len(dataset.variables)), np.nan)
    for member, start, length in zip(members, starts, lengths, strict=True):
        series[start : start + length] = dataset.values[member, :length]
    for horizon in range(1, _MOST_HORIZON + 1):
        seen = ends + horizon <= ends.max()
        if seen.sum() < _LEAST_PAIRS:
            break
        later, targets = series[ends[seen] + horizon], dataset.known_targets[members[seen]]
        weight = np.isfinite(later)
        pairs = np.maximum(1, weight.sum(axis=0))
        x_mean, y_mean = np.nansum(later, axis=0) / pairs, targets @ weight / pairs
        x, y = np.nan_to_num(later - x_mean), (targets[:, None] - y_mean) * weight
        xx, xy, yy = (x * x).sum(axis=0), (x * y).sum(axis=0), (y * y).sum(axis=0)
        for variable in np.flatnonzero((xy**2 > (1 - 1e-6) * xx * yy) & (pairs >= _LEAST_PAIRS)):
            if len(np.unique(targets[weight[:, variable]])) > 2:
                scale = float(xy[variable] / xx[variable])
                offset = float(y_mean[variable] - scale * x_mean[variable])
                return Forecast(horizon, int(variable), scale, offset)
    return None


def followed_variable(dataset: Dataset) -> Forecast | None:
    """For windows that share too little to show more: a latest value that the target stays near."""
    targets = dataset.known_targets
    latest = dataset.values[np.arange(len(dataset)), dataset.lengths - 1]
    errors = np.nan_to_num((targets[:, None] - latest) ** 2, nan=targets.var()).mean(axis=0)
    if errors.min() >= (1 - _LEAST_EXPLAINED) * targets.var():
        return None
    # A target that is nearer to the whole sample's mean is its level, and not its next value.
    signal = dataset.values[:, :, errors.argmin()]
    level = np.nansum(signal, axis=1) / np.maximum(1, np.isfinite(signal).sum(axis=1))
    steady = np.mean((targets - level) ** 2) < _CLEARLY_LESS * errors.min()
    return None if steady else Forecast(1, int(errors.argmin()))

"""Recognises a target that is a later value of one of the variables."""

from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array
from ..utils.stored import stored
from .dataset import Dataset
from .overlap import Overlap

_LEAST_PAIRS = 4
_MOST_HORIZON = 400
_MOST_SAMPLES = 200


@stored("forecast")
@dataclass(frozen=True)
class Forecast:
    """target = scale x (the variable, `horizon` points after the sample's end) + offset."""

    variable: int
    horizon: int
    scale: float
    offset: float
    typical: float  # of the target, for a sample in which the variable was never measured

    def last_values(self, values: Array) -> Array:
        """The variable's latest value in each sample, in the target's unit; NaN if it has none."""
        signal = values[:, :, self.variable]
        latest = signal.shape[1] - 1 - (~np.isnan(signal))[:, ::-1].argmax(axis=1)
        return np.asarray(self.scale * signal[np.arange(len(signal)), latest] + self.offset)


def infer_forecast(dataset: Dataset, overlap: Overlap) -> Forecast | None:
    """Looks for each target among the rows that later samples hold."""
    if dataset.task != "regression":
        return None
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
                return Forecast(int(variable), horizon, scale, offset, float(y_mean[variable]))
    return None

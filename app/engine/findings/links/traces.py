"""What each variable's spikes say at every time point, less all that merely repeats."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...data.targets import class_numbers
from ...snn.registry import ENCODERS
from ...snn.settings import Encoding
from ...utils.arrays import Array
from ..rhythms import find_cycles, orthonormal, rhythm_basis, without
from .stretches import Stretches, stretches_of

# Taking out a short stretch's own level and rhythms blurs its links, so it must show a need.
_LEAST_POINTS, _LONG, _SLOW = 12, 48, 0.15
_LEAST_TRIALS, _LEAST_OWN_TRIALS = 4, 8  # for an average response; for a subject's own


@dataclass(frozen=True)
class Traces:
    values: Array  # stretches x time x (signed count, size of the count) x variables
    stretches: Stretches
    classes: Array  # the number of each stretch's class; -1 if it has none, or several
    freedom: float  # the share of the degrees of freedom that is left


def traces_of(dataset: Dataset, settings: Encoding) -> Traces:
    stretches = stretches_of(dataset)
    # A lag may be shorter than a step of the cube, so no time points are averaged here.
    finest = settings.model_copy(update={"steps": dataset.values.shape[1], "bands": False})
    encoder = ENCODERS.kind(settings.method).fit(dataset, finest)
    counts = np.full(stretches.values.shape, np.nan)
    heard = encoder.traces(encoder.encode(stretches.values))
    counts[:, : heard.shape[1]] = heard
    counts[np.isnan(stretches.values)] = np.nan
    # What never moves within a stretch, such as age, can neither lead nor follow.
    moves = np.fmax.reduce(stretches.values, axis=1) > np.fmin.reduce(stretches.values, axis=1)
    counts *= moves.any(axis=0)
    counts -= _mean(counts, (0, 1))
    values, freedom = np.stack([counts, abs(counts)], axis=2), 1.0
    classes = np.full(len(values), -1)
    if dataset.classes and stretches.aligned:
        classes = class_numbers(dataset.known_targets[stretches.samples], dataset.classes)
    points = values.shape[1]
    if own := points >= _LONG or (points >= _LEAST_POINTS and _have_slow_parts(counts)):
        basis = rhythm_basis(np.arange(points), dataset.time_axis, find_cycles(counts))
        rows = without(np.moveaxis(values, 1, -1).reshape(-1, points), basis)
        values = np.moveaxis(rows.reshape(len(values), 2, -1, points), -1, 1).copy()
        freedom -= basis.shape[1] / points
    if stretches.aligned and len(values) >= _LEAST_TRIALS:
        owners = 0 * classes if dataset.clusters is None else dataset.clusters[stretches.samples]
        freedom *= _remove_evoked(values, classes, owners, own)
    values -= _mean(values, (0, 1))
    values /= np.sqrt(_mean(values**2, (0, 1))) + 1e-9
    if points >= _LONG:  # so that one noisy epoch does not outweigh the rest
        values /= np.sqrt(_mean(values[:, :, :1] ** 2, (1, 2, 3))) + 0.1
    return Traces(values, stretches, classes, freedom)


def _remove_evoked(values: Array, classes: Array, owners: Array, each_trial: bool) -> float:
    """Takes out the average response and, with `each_trial`, its own height and delay of it.

    Returns the share of the degrees of freedom that is left.
    """
    points, means = values.shape[1], 0
    few = np.unique(classes, return_counts=True)[1].min() < _LEAST_TRIALS
    for members in _sets(0 * classes if few else classes):
        trials = values[members]
        wave = _mean(trials, (0,))[0]
        own = _sets(owners[members])
        own = own if min(map(len, own)) >= _LEAST_OWN_TRIALS else [np.arange(len(members))]
        for some in own:
            trials[some] -= _mean(trials[some], (0,))
        means += len(own)
        for place in np.ndindex(wave.shape[1:]) if each_trial else ():
            shape, rows = wave[:, *place], trials[:, :, *place]
            if shape.any():
                basis = orthonormal(np.column_stack([shape, np.gradient(shape)]))
                trials[:, :, *place] = without(rows, basis)
        values[members] = trials
    return float((1 - means / len(values)) * (1 - 2 / points * each_trial))


def _have_slow_parts(counts: Array) -> bool:
    """Whether the late points of the stretches still resemble the early ones."""
    points, spread = counts.shape[1], _mean(counts**2, (0, 1)) + 1e-9
    lags = np.linspace(0.4 * points, 0.7 * points, 5).astype(int)
    alike = [
        abs(_mean(counts[:, lag:] * counts[:, :-lag], (0, 1)) / spread).ravel() for lag in lags
    ]
    return bool(np.sort(np.max(alike, axis=0))[-2] > _SLOW)


def _sets(keys: Array) -> list[Array]:
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _mean(values: Array, axes: tuple[int, ...]) -> Array:
    """Of the known values; 0 if there are none."""
    known = ~np.isnan(values)
    total = values.sum(axes, keepdims=True, where=known)
    return np.asarray(total / np.maximum(1, known.sum(axes, keepdims=True)))

"""Season, trend and other steady cycles, which make any two variables seem to lead each other."""

import numpy as np
import scipy

from ..data.time_axis import TimeAxis
from ..utils.arrays import Array

_YEAR = {"hours": 8766, "days": 365.25, "weeks": 52.1775, "months": 12}
_SHORTER = {"minutes": (1440,), "hours": (24, 168), "days": (7,)}
_HARMONICS = 4
_POINTS_A_TERM, _FEWEST_TERMS = 8, 14  # so that taking the rhythms out leaves most of a series
_POINTS_A_TREND, _MOST_TRENDS = 60, 12
_MOST_CYCLES, _MOST_SERIES = 6, 64
_PEAK, _NEIGHBOURS = 3, 17  # a cycle has this many times the power of the frequencies around it
_FINER = 16
_SLOW_COST = 1.5  # set so that simulated random walks pass no more often than noise


def rhythm_basis(times: Array, axis: TimeAxis, cycles: Array) -> Array:
    """Orthonormal columns over `times`, in time points. `cycles` are in turns a point."""
    span, count = max(1, np.ptp(times)), len(np.unique(times))
    along = 2 * (times - times.min()) / span - 1
    order = max(min(3, count // 10), min(1 + count // _POINTS_A_TREND, _MOST_TRENDS))
    columns = list(np.polynomial.legendre.legvander(along, order).T)
    calendar = [turns for turns in _calendar(axis) if 1 / span < turns <= 0.5]
    found = [turns for turns in cycles if all(abs(turns - c) * span > 0.5 for c in calendar)]
    for turns in (*calendar[:2], *found, *calendar[2:]):
        waves = [np.cos(2 * np.pi * turns * times), np.sin(2 * np.pi * turns * times)]
        # A frequency that was measured is a little off, so its phase may drift.
        waves += [along * wave for wave in waves] * (turns in found)
        if len(columns) + len(waves) <= max(count / _POINTS_A_TERM, min(count / 3, _FEWEST_TERMS)):
            columns += waves
    return orthonormal(np.column_stack(columns))


def orthonormal(columns: Array) -> Array:
    """Without any that repeat the others."""
    sizes, turns = np.linalg.eigh(columns.T @ columns)
    kept = sizes > 1e-9 * sizes.max(initial=0)
    return np.asarray(columns @ (turns[:, kept] / np.sqrt(sizes[kept])))


def find_cycles(series: Array) -> Array:
    """The sharpest peaks in the spectra of series x time x variables, which may have gaps."""
    some, points = series[:: -(-len(series) // _MOST_SERIES)], series.shape[1]
    if points <= _NEIGHBOURS:
        return np.empty(0)
    known = ~np.isnan(some)
    means = np.nansum(some, axis=1, keepdims=True) / np.maximum(1, known.sum(1, keepdims=True))
    rows = np.where(known, some - means, 0).swapaxes(1, 2).reshape(-1, points) * np.hanning(points)
    power = abs(scipy.fft.rfft(rows)) ** 2
    around = (
        scipy.ndimage.median_filter(power, (1, min(_NEIGHBOURS, points // 2 | 1)), mode="mirror")
        + 1e-300
    )
    ratio = (power / around).mean(axis=0) * np.log(2)
    peaks = np.flatnonzero((ratio > _PEAK) & (ratio == scipy.ndimage.maximum_filter(ratio, 5)))
    cycles = []
    for peak in peaks[np.argsort(-ratio[peaks])][:_MOST_CYCLES]:
        near = (peak + np.linspace(-1.5, 1.5, 3 * _FINER + 1)) / points
        turned = rows @ np.exp(-2j * np.pi * np.outer(np.arange(points), near))
        cycles.append(near[(abs(turned) ** 2 / around[:, peak, None]).sum(axis=0).argmax()])
    return np.array([turns for turns in cycles if turns * points > 1])


def without(series: Array, basis: Array) -> Array:
    """What the basis leaves of each row of `series`. Gaps stay gaps, and sway nothing."""
    known = ~np.isnan(series)
    weights = np.where(known, series, 0) @ basis
    if (partial := ~known.all(axis=1)).any():
        size = basis.shape[1]
        products = (basis[:, :, None] * basis[:, None]).reshape(len(basis), -1)
        grams = (known[partial] @ products).reshape(-1, size, size) + 1e-8 * np.eye(size)
        weights[partial] = np.linalg.solve(grams, weights[partial, :, None])[:, :, 0]
    return np.asarray(series - weights @ basis.T)


def _calendar(axis: TimeAxis) -> list[float]:
    """Each cycle, and then their overtones."""
    periods = (*([_YEAR[axis.unit]] if axis.unit in _YEAR else []), *_SHORTER.get(axis.unit, ()))
    return [n * axis.step / period for n in range(1, _HARMONICS + 1) for period in periods]


def discount(memory: Array, points: float, terms: float) -> Array:
    """The share of a squared t that can be believed of slow series, once `terms` are fitted.

    `memory` is the product of two series' correlations from one point to the next. Slow ones hold
    few independent values, so two random walks often seem to follow each other.
    """
    slowness = (1 + (memory := memory.clip(0, 0.999))) / (1 - memory)
    return np.asarray(1 / (1 + _SLOW_COST * terms / points * (slowness - 1)))

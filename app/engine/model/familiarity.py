"""The range and quality of the samples that a model learned from. It declines all others."""

from dataclasses import dataclass

import numpy as np

from ...common.errors import listing
from ..data.dataset import Dataset
from ..utils.arrays import Array, ReadOnly
from ..utils.jit import filling_kernel
from ..utils.stored import stored

# Of each variable in each sample.
_LOWEST, _HIGHEST, _LEVEL, _SPREAD, _ROUGHNESS, _COUNT = range(6)
_SIZES = slice(_LEVEL, _COUNT)

_REACH = 3  # a value may lie this many times further out than training went from its middle
_LEAST_FACTOR = np.array([2, 3, 1.5])  # by which level, spread and roughness may always differ
_LEAST_FOR_SPREAD, _LEAST_FOR_ROUGHNESS = 8, 48  # values
_STRAY = 0.005  # the share of training samples at each end that sets no limit by itself
_ENDS = (_STRAY, 0.5, 1 - _STRAY)
_SURGE = 10  # how much further a variable that a forecast starts from may go


@stored("familiarity")
@dataclass(frozen=True)
class Familiarity(ReadOnly):
    """Rows are the measures above, and columns are variables."""

    seen: Array  # the lowest and the highest of each measure in training
    limits: Array  # the same, widened to what can still be judged
    shortest: int  # time points
    may_be_dead: bool  # whether samples were common in which nothing moves

    @classmethod
    def of(cls, dataset: Dataset) -> "Familiarity":
        found, units = _measures(dataset.values), len(np.unique(dataset.independent_units(5)[0]))
        low, middle, high = _quantiles(found, (0, 0.5, 1))
        measured = np.isfinite(found).sum(axis=0)
        slack = 1 + 10 / np.clip(measured, 1, units)  # few subjects show little of what is usual
        limits, positive = np.full((2, *low.shape), np.nan), low[_LOWEST] > 0

        centre, span = middle[_LEVEL], high[_HIGHEST] - low[_LOWEST]
        down, up = np.maximum([centre - low[_LOWEST], high[_HIGHEST] - centre], span / 4)
        skew = np.where(positive, high[_HIGHEST], 0) / np.where(
            positive, centre, 1
        )  # as of lab values
        limits[0, _LOWEST] = low[_LOWEST] - _REACH * slack[_LOWEST] * down
        limits[1, _HIGHEST] = high[_HIGHEST] + np.clip(skew, _REACH, _SURGE) * slack[_HIGHEST] * up

        sizes = found[:, _SIZES]
        least, usual, most = _quantiles(np.log(np.where(sizes > 0, sizes, np.nan)), _ENDS)
        factor = np.log(_LEAST_FACTOR)[:, None]
        limits[0, _SIZES] = np.exp(least - factor - slack[_SIZES] * (usual - least) / 2)
        limits[1, _SIZES] = np.exp(most + factor + slack[_SIZES] * (most - usual) / 2)
        limits[:, _LEVEL, ~positive] = np.nan  # only a positive variable has a scale
        limits[0, _LEVEL] = np.minimum(limits[0, _LEVEL], low[_LEVEL] / 2)
        limits[0, _SPREAD, (found[:, _SPREAD] == 0).sum(axis=0) > _STRAY * measured[_SPREAD]] = 0
        # What is often left unmeasured, or measured only now and then, has no usual course.
        sparse = 2 * low[_COUNT] < middle[_COUNT] * dataset.lengths.min() / np.median(
            dataset.lengths
        )
        limits[0, _COUNT] = np.where(sparse, np.minimum(1, low[_COUNT]), low[_COUNT] / 10)
        limits[:, _SPREAD:_COUNT, middle[_COUNT] < _LEAST_FOR_SPREAD] = np.nan
        for variable in np.flatnonzero((low[_LOWEST] == 0) & (high[_HIGHEST] == 1)):
            if _is_yes_or_no(dataset.values[:, :, variable]):
                limits[:, _SIZES, variable] = np.nan  # always “no” is no loose sensor
                limits[1, _LEVEL, variable] = 1  # which codes of 1 and 2 pass
        limits[:, :, ~(span > 0)] = np.nan  # what never changed taught the model nothing
        if dataset.forecast is not None and (followed := dataset.forecast.variable) is not None:
            limits[:, _SIZES, followed] = np.nan
            limits[1, _HIGHEST, followed] += _SURGE * span[followed]
        seen, dead = np.array([low, high]), bool(_is_dead(found, high).mean() > 0.05)
        return cls(seen, limits, int(np.quantile(dataset.lengths, _STRAY)), dead)

    def including(self, other: "Familiarity") -> "Familiarity":
        seen, limits = (
            np.array([np.fmin(ours[0], theirs[0]), np.fmax(ours[1], theirs[1])])
            for ours, theirs in ((self.seen, other.seen), (self.limits, other.limits))
        )
        limits = np.where(np.isnan(self.limits), np.nan, limits)
        shortest = min(self.shortest, other.shortest)
        return Familiarity(seen, limits, shortest, self.may_be_dead or other.may_be_dead)

    def problems(self, dataset: Dataset, share: float = 1) -> Array:
        """For each sample, why it cannot be judged, or empty text. `share` of it was asked for."""
        found = _measures(dataset.values)
        found[:, _COUNT] /= share
        outside = (found < self.limits[0]) | (found > self.limits[1])
        short = 2 * dataset.lengths < share * self.shortest
        dead = _is_dead(found, self.seen[1]) & (not self.may_be_dead)
        problems = [""] * len(dataset)
        for sample in np.flatnonzero(outside.any(axis=(1, 2)) | short | dead):
            if short[sample]:
                problems[sample] = (
                    f"It is too short: its length is {dataset.lengths[sample]:,}, but the model "
                    f"learned from {self.shortest:,} time points or more. Give more of it."
                )
            elif dead[sample]:
                problems[sample] = (
                    f"Every variable is flat: {listing(dataset.variables, 3)}. "
                    "Check that the sensors were connected."
                )
            else:
                problems[sample] = self._words(found[sample], outside[sample], dataset.variables)
        return np.array(problems)

    def _words(self, found: Array, outside: Array, names: tuple[str, ...]) -> str:
        row = next(row for row in (_COUNT, *range(_COUNT)) if outside[row].any())
        first, *others = np.flatnonzero(outside[row])
        value, (low, high) = found[row, first], self.seen[:, :, first]
        usual = f"{low[row]:.3g} to {high[row]:.3g} in training"
        if row == _COUNT:
            cause = (
                f"is nearly empty: {value:.0f} measured, against {usual}"
                if value
                else "has no values"
            )
            advice = "Fill it in."
        elif row in (_LOWEST, _HIGHEST):
            cause = f"reaches {value:.4g}, against {low[_LOWEST]:.4g} to {high[_HIGHEST]:.4g}"
            cause, advice = f"{cause} in training", "Check its unit, and marks for missing values."
        elif row == _ROUGHNESS:
            cause = f"is much {'rougher' if value > high[row] else 'smoother'} than in training"
            advice = "Check the sensor, the filters and the sampling rate."
        elif value == 0:
            cause, advice = "is flat", "Check its sensor."
        else:
            verb = "averages" if row == _LEVEL else "varies by"
            cause, advice = f"{verb} {value:.3g}, against {usual}", "Check its unit and its sensor."
        more = f" (and {len(others)} more)" if others else ""
        return f"{names[first]}{more} {cause}. {advice}"


def _is_yes_or_no(values: Array) -> bool:
    """A count that is 1 this often would have reached 2."""
    known = values[~np.isnan(values)]
    return bool(np.isin(known, (0, 1)).mean() > 0.9 and known.mean() ** 2 * len(known) > 10)


def _is_dead(found: Array, highest_seen: Array) -> Array:
    """Whether nothing moves, though something that moved in training was measured."""
    flat = (found[:, _SPREAD] == 0) & (highest_seen[_SPREAD] > 0)
    return np.asarray(flat.any(axis=1) & ~(found[:, _HIGHEST] > found[:, _LOWEST]).any(axis=1))


def _quantiles(values: Array, shares: tuple[float, ...]) -> Array:
    """Over the samples, passing over NaN. numpy's own loops over the columns in Python."""
    known = np.maximum(0, np.isfinite(values).sum(axis=0) - 1)
    places = np.rint(np.multiply.outer(shares, known)).astype(int)
    return np.take_along_axis(np.sort(values, axis=0), places, axis=0)


def _measures(values: Array) -> Array:
    """Samples x measures x variables; NaN where there are too few values to tell."""
    found = np.full((len(values), 6, values.shape[2]), np.nan)
    _measure(values, found)
    return found


@filling_kernel
def _measure(values: Array, found: Array) -> None:
    for sample in range(len(values)):
        for variable in range(values.shape[2]):
            count, total, squares, steps = 0, 0.0, 0.0, 0.0
            first, last, lowest, highest = 0.0, 0.0, np.inf, -np.inf
            for value in values[sample, :, variable]:
                if np.isnan(value):
                    continue
                if not count:
                    first = last = value
                count, total = count + 1, total + (value - first)
                squares, steps = squares + (value - first) ** 2, steps + (value - last) ** 2
                last, lowest, highest = value, min(lowest, value), max(highest, value)
            own = found[sample, :, variable]
            own[_COUNT] = count
            if count:
                own[_LOWEST], own[_HIGHEST], own[_LEVEL] = lowest, highest, first + total / count
            if count >= _LEAST_FOR_SPREAD:
                own[_SPREAD] = np.sqrt(max(0.0, squares / count - (total / count) ** 2))
            if count >= _LEAST_FOR_ROUGHNESS and own[_SPREAD] > 0:
                own[_ROUGHNESS] = np.sqrt(steps / count) / own[_SPREAD]

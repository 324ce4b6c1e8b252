"""The evidence that each variable leads each other one."""

from dataclasses import dataclass

import numpy as np
import scipy

from ...utils.arrays import Array
from ..rhythms import discount
from .lagged import Fit, Lagged
from .parents import choose_parents, partial_correlations

_CURVED_ODDS = 0.3  # of a link's share of the error rate; a straight one gets the rest
_OWN_COST, _OTHER_COST = 3, 5
_MIXED = 4  # standard errors of a correlation at no lag
_MIRRORED = 2.8  # standard errors, both ways
_ONE_SIDED = 0.05


@dataclass(frozen=True)
class Candidate:
    """One source's best lag and shape for one target."""

    target: int
    column: int
    parents: Array
    partial: Array  # of every column
    p: float  # corrected, and not cut off at 1, so that even weak ones can be ranked
    mixed: bool


def weigh(lagged: Lagged, units: Array, level: float) -> list[Candidate]:
    """For every ordered pair. Those whose p is within `level` have passed all three tests:

    least squares, the same on the independent `units`, and against time running backward.
    """
    lags, _, width = shape = lagged.shape
    odds = np.zeros(shape)
    odds[1:] = (np.arange(1, lags) ** -0.5)[:, None, None] * [[1 - _CURVED_ODDS], [_CURVED_ODDS]]
    odds /= odds.sum() * (width - 1)
    surprise = -2 * np.log(np.maximum(odds / odds.max(), 1e-300))
    rows, fits = lagged.independent_rows * lagged.freedom, []
    for target in range(width):
        costs = surprise + np.log(rows) / 2 + _OTHER_COST
        costs[:, 0, target] = surprise[:, 0, target] + _OWN_COST
        costs[0] = np.inf
        fits.append(choose_parents(lagged.gram, target, costs.ravel(), rows))
    mixed = _are_mixed(lagged.gram, [parents for parents, _ in fits], rows)
    mixed |= any(_mirrored(lagged, target, *fit, rows) for target, fit in enumerate(fits))
    # What was taken out of a short stretch leaves a faint echo of each true link.
    crossed = (
        np.delete(partial.reshape(shape), own, axis=2) for own, (_, partial) in enumerate(fits)
    )
    faintest = (1 - lagged.freedom) * max(abs(each).max() for each in crossed)
    candidates, memory = [], lagged.memory
    terms = (1 / lagged.freedom - 1) * rows + min(width, 8)
    for target, (parents, partial) in enumerate(fits):
        freedom = max(1, rows - len(parents) - 1)
        r = np.minimum(abs(partial), 1 - 1e-9).reshape(shape)[1:]
        kept = discount(memory * memory[target], rows, terms)
        t = r * np.sqrt(kept * freedom / (1 - r**2))
        best = (t**2 - surprise[1:]).reshape(-1, width).argmax(axis=0)
        columns = np.arange(width) + width * (2 + best)
        chances = _two_sided(t.ravel()[columns - 2 * width], freedom) / odds.ravel()[columns]
        passing = (chances <= level) & (np.arange(width) != target)
        parents = np.union1d(parents, columns[passing])
        both = [lagged.fit(target, parents, back) for back in (False, True) if passing.any()]
        for source in (other for other in range(width) if other != target):
            column, p, unsure = int(columns[source]), chances[source], mixed[[source, target]].any()
            if passing[source]:
                place, share = int(np.searchsorted(parents, column)), odds.ravel()[column]
                robust, forward = _on_units(
                    both, place, units, kept[source] * lagged.freedom * freedom / rows
                )
                # Mixing is the same backward. Without a sign of it, a mild check is enough.
                p = max(p, robust / share, forward / share if unsure else 0)
                p = (
                    p
                    if forward <= _ONE_SIDED and abs(partial[column]) > faintest
                    else max(p, 2 * level)
                )
            candidates.append(Candidate(target, column, parents, partial, float(p), bool(unsure)))
    return candidates


def _are_mixed(gram: Array, parents: list[Array], rows: float) -> Array:
    """Whether what the past leaves of each variable is shared with another at the same moment."""
    errors = np.eye(len(parents), len(gram))
    for target, chosen in enumerate(parents):
        errors[target, chosen] = -np.linalg.solve(
            gram[np.ix_(chosen, chosen)], gram[chosen, target]
        )
    shared = errors @ gram @ errors.T
    sizes = np.sqrt(np.maximum(np.diag(shared), 1e-12))
    between = abs(shared / np.outer(sizes, sizes)) * (1 - np.eye(len(parents)))
    return np.asarray(between.max(axis=1) * np.sqrt(rows) > _MIXED)


def _mirrored(lagged: Lagged, target: int, parents: Array, partial: Array, rows: float) -> bool:
    """Whether some other variable foretells the target about as well backward as forward."""
    turned = np.arange(partial.size).reshape(lagged.shape)[::-1].ravel()
    backward = partial_correlations(lagged.gram, turned[target], turned[parents].tolist())[turned]
    both = np.minimum(abs(partial), abs(backward)) * (partial * backward > 0)
    others = np.delete(both.reshape(lagged.shape)[1:, 0], target, axis=1)
    return bool(others.max() * np.sqrt(rows) > _MIRRORED)


def _on_units(
    fits: list[Fit | None], parent: int, units: Array, freedom: float
) -> tuple[float, float]:
    """The chance of so steady a slope, and of one so much steeper forward than backward."""
    forward, backward = fits
    if forward is None or backward is None:
        return 1.0, 1.0
    ahead, behind = (
        np.bincount(units[fit.rows], fit.influence(parent, fit.left_to(parent)), units.max() + 1)
        for fit in (forward, backward)
    )
    seen, sign = (ahead != 0) | (behind != 0), np.sign(ahead.sum())
    if abs(behind.sum()) >= abs(ahead.sum()):
        return 1.0, 1.0
    return _steady(sign * ahead[seen], freedom), _steady(sign * (ahead - behind)[seen], freedom)


def _steady(parts: Array, freedom: float) -> float:
    """Student's test of whether the units' parts are above 0, two-sided."""
    if len(parts) < 3 or parts.mean() <= 0:
        return 1.0
    t = parts.mean() / (parts.std(ddof=1) + 1e-300) * np.sqrt(len(parts) * freedom)
    return float(_two_sided(t, len(parts) - 1))


def _two_sided(t: Array, freedom: float) -> Array:
    return np.asarray(2 * scipy.special.stdtr(freedom, -abs(t)))

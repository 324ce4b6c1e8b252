"""Chooses the delayed spike counts from which a variable's next count is best predicted.

Least squares gives the weights at which an error-driven timing rule would come to rest.
"""

import numpy as np

from ...utils.arrays import Array

_MOST_PARENTS = 36
_ROWS_A_PARENT = 6
_REDUNDANT = 1e-4  # of a column's variance: with less left of it, the others already say it


def choose_parents(gram: Array, target: int, costs: Array, rows: float) -> tuple[Array, Array]:
    """The chosen columns, and every column's partial correlation given the other chosen ones.

    A column is worth having if its squared t exceeds its cost. Taking only those lets a short
    series speak as clearly as it can.
    """
    chosen: list[int] = []
    most = int(min(_MOST_PARENTS, rows / _ROWS_A_PARENT))
    whitened, least = np.empty((most, len(gram))), _REDUNDANT * np.diag(gram) + 1e-12
    left, shared = np.diag(gram).copy(), gram[target].copy()
    while len(chosen) < most:
        merit = rows * _correlations(shared, left, target, least) ** 2 - costs
        if merit[best := int(merit.argmax())] <= 0:
            break
        earlier = whitened[: len(chosen)]
        whitened[len(chosen)] = row = (gram[best] - earlier[:, best] @ earlier) / left[best] ** 0.5
        left, shared = left - row**2, shared - row * row[target]
        chosen.append(best)
    while True:
        partial = partial_correlations(gram, target, chosen)
        merit = rows * partial[chosen] ** 2 - costs[chosen]
        if merit.min(initial=0) >= 0:
            return np.array(chosen, int), partial
        del chosen[merit.argmin()]  # a later choice has made it needless


def partial_correlations(gram: Array, target: int, chosen: list[int]) -> Array:
    least = _REDUNDANT * np.diag(gram) + 1e-12
    inverse = np.linalg.inv(gram[np.ix_(chosen, chosen)] + 1e-6 * np.diag(least[chosen]))
    weights = inverse @ gram[chosen]
    left = np.diag(gram) - (weights * gram[chosen]).sum(axis=0)
    partial = _correlations(gram[target] - gram[target, chosen] @ weights, left, target, least)
    own = weights[:, target] / np.sqrt(np.diag(inverse))
    partial[chosen] = own / np.sqrt(own**2 + max(left[target], least[target]))
    return partial


def _correlations(shared: Array, left: Array, target: int, least: Array) -> Array:
    usable = (left > least) & (left[target] > least[target])
    return np.asarray(shared / np.sqrt(np.where(usable, left * left[target], np.inf)))

"""Graph matching: variables whose spikes are alike go to input sites that lie close together."""

import numpy as np

from ...utils.arrays import Array
from ..encoders.imputation import typical_values
from ..spikes import Spikes, signed

_NEIGHBOURS = 4
_SMOOTHING_STEPS, _SMOOTHING_REACH = 1.5, 5
_MOST_DENSITY_VALUES = 4_000_000


def neighbour_graph(distances: Array) -> Array:
    """Each node joined to its four nearest others, more strongly the nearer they are."""
    count = len(distances)
    graph = np.zeros((count, count))
    if count < 2:
        return graph
    others = distances + np.diag(np.full(count, np.inf))
    nearest = np.argsort(others, axis=1, kind="stable")[:, : min(_NEIGHBOURS, count - 1)]
    near = np.take_along_axis(others, nearest, axis=1)
    np.put_along_axis(graph, nearest, 1 - (near - near.min()) / (np.ptp(near) or 1), axis=1)
    return (graph + graph.T) / 2


def site_graph(sites: Array) -> Array:
    from scipy.spatial.distance import cdist

    return neighbour_graph(cdist(sites, sites))


def similarity(values: Array, spikes: Spikes, measure: str) -> Array:
    """How alike each pair of variables is, from -1 to 1."""
    if measure != "signal":
        return spike_similarity(spikes, smoothed=measure == "density")
    rows = values[:: max(1, values.size // _MOST_DENSITY_VALUES)].reshape(-1, values.shape[2])
    return correlations(np.where(np.isnan(rows), typical_values(values), rows))


def spike_similarity(spikes: Spikes, smoothed: bool = True) -> Array:
    """Correlations between the variables' spike trains, joined end to end."""
    from scipy.ndimage import gaussian_filter1d

    _, steps, _, variables = spikes.counts.shape
    spikes = spikes[:: max(1, len(spikes) * steps * variables // _MOST_DENSITY_VALUES)]
    train = signed(spikes.counts[np.arange(steps) < spikes.lengths[:, None]]).astype(float)
    if smoothed:
        train[:_SMOOTHING_REACH] = train[-_SMOOTHING_REACH:] = 0
        train = gaussian_filter1d(
            train, _SMOOTHING_STEPS, axis=0, mode="constant", radius=_SMOOTHING_REACH
        )
    return correlations(train)


def correlations(columns: Array) -> Array:
    """Pearson's r between columns; 0 where one is constant."""
    centred = columns - columns.mean(axis=0)
    size = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(size > 0, size, 1)
    return np.asarray(unit.T @ unit)


def match(variable_graph: Array, sites: Array, random: np.random.Generator) -> Array:
    """The site of each variable, making the two graphs as alike as the solver can."""
    from scipy.optimize import quadratic_assignment

    count = len(sites)
    starts = int(np.clip(2_000_000 // count**3, 1, min(count, 10)))
    options = {"maximize": True, "rng": random, "maxiter": 30 if count <= 1000 else 3}
    attempts = [
        quadratic_assignment(
            variable_graph, sites, options=options | {"P0": "randomized" if n else "barycenter"}
        )
        for n in range(starts)
    ]
    best: Array = max(attempts, key=lambda attempt: attempt.fun).col_ind
    return best

"""Graph matching: variables whose spikes are alike go to input sites that lie close together."""

import numpy as np

from ..arrays import Array
from .spikes import Spikes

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


def spike_similarity(spikes: Spikes) -> Array:
    """Correlations between the variables' spike densities."""
    from scipy.ndimage import gaussian_filter1d

    _, steps, lines, variables = spikes.counts.shape
    spikes = spikes[:: max(1, len(spikes) * steps * variables // _MOST_DENSITY_VALUES)]
    counts = spikes.counts[np.arange(steps) < spikes.lengths[:, None]]
    signed = lines == 2 and counts.min() >= 0
    train = (counts[:, 0] - counts[:, 1] if signed else counts[:, 0]).astype(float)
    train[:_SMOOTHING_REACH] = train[-_SMOOTHING_REACH:] = 0
    density = gaussian_filter1d(
        train, _SMOOTHING_STEPS, axis=0, mode="constant", radius=_SMOOTHING_REACH
    )
    return correlations(density)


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
    starts = int(np.clip(2_000_000 // count**3, 1, 30))
    options = {"maximize": True, "rng": random, "maxiter": 30 if count <= 1000 else 3}
    attempts = [
        quadratic_assignment(
            variable_graph, sites, options=options | {"P0": "randomized" if n else "barycenter"}
        )
        for n in range(starts)
    ]
    best: Array = max(attempts, key=lambda attempt: attempt.fun).col_ind
    return best

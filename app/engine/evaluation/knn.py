"""Nearest-neighbour methods of personalised modelling: kNN, weighted kNN and wwkNN."""

import numpy as np

from ..snn.readouts.desnn import distances, linear_votes
from ..utils.arrays import Array

_NEIGHBOURS = 3
_NEIGHBOURHOOD = 20  # samples in which wwkNN judges the variables


def knn(vectors: Array, y: Array, queries: Array, weighted: bool) -> Array:
    return np.array([_vote(row, y, weighted) for row in distances(queries, vectors)])


def wwknn(vectors: Array, y: Array, queries: Array, classes: bool) -> Array:
    """Weighted kNN in which variables count by how well they separate the local samples."""
    outputs = []
    for query, apart in zip(queries, distances(queries, vectors), strict=True):
        local = np.argsort(apart, kind="stable")[:_NEIGHBOURHOOD]
        nearby = y[local]
        outcomes = nearby.argmax(axis=1) if classes else nearby[:, 0] > np.median(nearby)
        importance = signal_to_noise(vectors[local], outcomes)
        outputs.append(
            _vote(np.linalg.norm((vectors[local] - query) * importance, axis=1), nearby, True)
        )
    return np.array(outputs)


def signal_to_noise(vectors: Array, outcomes: Array) -> Array:
    """Each column's share of |difference of means| / (sum of SDs), one outcome against the rest."""
    total = np.zeros(vectors.shape[1])
    for outcome in np.unique(outcomes):
        inside, outside = vectors[outcomes == outcome], vectors[outcomes != outcome]
        if len(outside):
            noise = inside.std(axis=0) + outside.std(axis=0) + 0.01 * vectors.std(axis=0)
            total += abs(inside.mean(axis=0) - outside.mean(axis=0)) / np.where(noise, noise, 1)
    return total / total.sum() if total.any() else np.full(len(total), 1 / len(total))


def _vote(apart: Array, y: Array, weighted: bool) -> Array:
    nearest = np.argsort(apart, kind="stable")[:_NEIGHBOURS]
    near = apart[nearest]
    votes = linear_votes(near) if weighted else np.ones(len(near))
    return np.asarray(votes @ y[nearest] / votes.sum())

"""Decorrelating plasticity: neurons that hear rhythms learn to ignore what their inputs share.

Every electrode picks up the same few strong sources, which drown the local ones. The weights are
set to where an anti-Hebbian rule would come to rest, and no label is used.
"""

from dataclasses import replace

import numpy as np

from ...utils.arrays import Array
from ...utils.parallel import parallel_map
from ...utils.whitening import whitening
from ..simulator.network import RHYTHMIC, Cube
from ..spikes import Spikes

UNMIXED_SAMPLES = 128


def shared_by_variables(waves: Array) -> Array:
    """The covariance of samples x steps x variables. A sample with artefacts counts no more."""
    waves = waves.astype(np.float32)
    waves *= 1 / np.sqrt(np.einsum("stv,stv->s", waves, waves) + 1)[:, None, None]
    rows = waves.reshape(-1, waves.shape[2])
    return np.asarray(rows.T @ rows)


def unmixed(cube: Cube, spikes: Spikes) -> Cube:
    """Each potential keeps its spread, and so each threshold nearly keeps its rate."""
    hearing = np.isin(np.asarray(cube.families)[cube.post], RHYTHMIC) & cube.is_line[cube.pre]
    if not hearing.any():
        return cube
    # They lie together by receiver, equally many each, in the order of the variables.
    synapses = np.flatnonzero(hearing).reshape(len(np.unique(cube.post[hearing])), -1)
    place = np.zeros(cube.size, int)
    place[cube.line_neurons.ravel()] = np.arange(cube.line_neurons.size)
    heard, own = np.unique(place[cube.pre[synapses]], axis=0, return_inverse=True)
    lines, variables = np.divmod(heard, cube.line_neurons.shape[1])
    shared = np.empty((*heard.shape, heard.shape[1]))
    used = np.unique(lines).tolist()
    covariances = parallel_map(lambda line: shared_by_variables(spikes.counts[:, :, line]), used)
    for line, everything in zip(used, covariances, strict=True):
        some = variables[chosen := lines[:, 0] == line]
        shared[chosen] = everything[some[:, :, None], some[:, None]]
    before, shared, white = cube.weight[synapses], shared[own], whitening(shared)[own]
    after = np.einsum("nij,nj->ni", white, before)
    old, new = (np.einsum("ni,nij,nj->n", each, shared, each) for each in (before, after))
    weight = cube.weight.copy()
    weight[synapses] = after * np.sqrt(old / np.maximum(new, 1e-30))[:, None]
    return replace(cube, weight=weight)

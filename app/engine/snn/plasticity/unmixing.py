"""Neurons that hear rhythms learn to pick out single sources, without labels.

Every electrode picks up the same few strong sources, which drown the local ones. An anti-Hebbian
rule takes out what the inputs share; the weights are set to where it would come to rest. A Hebbian
rule with a sliding threshold (after Bienenstock, Cooper and Munro) then draws each neuron toward a
source that is strong in some samples and weak in others.
"""

from dataclasses import replace

import numpy as np

from ...utils.arrays import Array, slices
from ...utils.parallel import parallel_map
from ...utils.simd import CHUNK
from ...utils.whitening import whitening
from ..simulator.network import RHYTHMIC, Cube
from ..spikes import Spikes

UNMIXED_SAMPLES = 256

_ROUNDS = 3  # more would draw all neighbours to the same source
_INERTIA = np.float32(1e-3)  # keeps the weights where all samples are alike


def unmixed(cube: Cube, spikes: Spikes) -> Cube:
    hearing = np.isin(np.asarray(cube.families)[cube.post], RHYTHMIC) & cube.is_line[cube.pre]
    if not hearing.any():
        return cube
    # They lie together by receiver, equally many each, in the order of the variables.
    synapses = np.flatnonzero(hearing).reshape(len(np.unique(cube.post[hearing])), -1)
    place = np.zeros(cube.size, int)
    place[cube.line_neurons.ravel()] = np.arange(cube.line_neurons.size)
    lines, variables = np.divmod(place[cube.pre[synapses]], cube.line_neurons.shape[1])
    weight = cube.weight.copy()

    def learn(line: int) -> None:
        own = lines[:, 0] == line
        waves = spikes.counts[:, :, line]
        weight[synapses[own]] = _learned(weight[synapses[own]], variables[own], waves)

    parallel_map(learn, np.unique(lines).tolist())
    return replace(cube, weight=weight)


def _learned(before: Array, variables: Array, waves: Array) -> Array:
    """Weights and variables are neurons x inputs.

    Each potential keeps its spread, and so each threshold nearly keeps its rate.
    """
    neighbourhoods, own = np.unique(variables, axis=0, return_inverse=True)
    covariances = _covariances(waves, neighbourhoods)
    shared = covariances.sum(axis=1)
    seat = np.tril(own[:, None] == own, -1).sum(axis=1)
    seated = np.zeros((len(neighbourhoods), seat.max() + 1, before.shape[1]), np.float32)
    seated[own, seat] = before
    after = _drawn_to_sources(seated, covariances, whitening(shared).astype(np.float32))
    old, new = (((each @ shared) * each).sum(axis=2)[own, seat] for each in (seated, after))
    return np.asarray(after[own, seat] * np.sqrt(old / np.maximum(new, 1e-20))[:, None])


def _covariances(waves: Array, neighbourhoods: Array) -> Array:
    """Neighbourhoods x samples x inputs x inputs. A sample with artefacts counts no more."""
    pairs = neighbourhoods[:, :, None] * waves.shape[2] + neighbourhoods[:, None]
    found = np.empty((len(waves), *pairs.shape), np.float32)
    for rows in slices(len(waves), CHUNK):
        some = waves[rows].astype(np.float32)
        whole = some.swapaxes(1, 2) @ some
        whole /= np.einsum("svv->s", whole)[:, None, None] + 1
        found[rows] = whole.reshape(len(some), -1).take(pairs, axis=1)
    return found.swapaxes(0, 1)


def _drawn_to_sources(weights: Array, covariances: Array, white: Array) -> Array:
    """Weights are neighbourhoods x neurons x inputs. They are learned on the whitened inputs."""
    flat, inverse = covariances.reshape(*covariances.shape[:2], -1), white @ white
    totals = inverse.reshape(len(flat), 1, -1) @ flat.swapaxes(1, 2) + np.float32(1e-6)
    weights = weights @ white
    for _ in range(_ROUNDS):
        products = np.einsum("gni,gnj->gnij", weights, weights)
        power = products.reshape(*weights.shape[:2], -1) @ flat.swapaxes(1, 2) / totals
        usual = power.mean(axis=2, keepdims=True)
        beyond = (power - usual) / (usual + np.float32(1e-20))
        pull = (beyond / totals @ flat).reshape(products.shape)
        weights = np.einsum("gnij,gnj->gni", pull, weights) @ inverse + _INERTIA * weights
        weights /= np.linalg.norm(weights, axis=2, keepdims=True) + np.float32(1e-20)
    return weights

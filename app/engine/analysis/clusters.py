"""The cube as a sparse graph of placed neurons, and the clusters around its inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..snn.simulator.network import Cube
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import plain_blas

UNASSIGNED = -1
_SPREAD = 0.99
_COLUMNS_AT_ONCE = 32


def graph_of(cube: Cube, values: Array, twins: bool) -> Any:
    """A value per synapse, summed by sender (row) and receiver.

    With `twins`, a twin's synapses count as its input neuron's; M1 leaves them out.
    """
    from scipy.sparse import coo_array

    kept = (values != 0) & ((cube.pre < cube.placed) | twins)
    ends = (cube.homes[cube.pre[kept]], cube.post[kept])
    return coo_array((values[kept].astype(float), ends), (cube.placed, cube.placed)).tocsr()


@dataclass(frozen=True)
class Clusters(ReadOnly):
    labels: Array  # the variable of each placed neuron, or UNASSIGNED
    sizes: Array
    total: Array  # variables x variables
    mean: Array

    @property
    def shares(self) -> Array:
        return np.asarray(self.sizes / len(self.labels))


@plain_blas()
def find_clusters(graph: Any, inputs: Array) -> Clusters:
    """Each neuron joins the input whose influence spreads to it most (Zhou et al. 2004)."""
    from scipy.sparse import csr_array

    both_ways = (graph + graph.T).tocsr()
    labels = _strongest_input(both_ways, inputs)
    joined = np.flatnonzero(labels != UNASSIGNED)
    members = csr_array(
        (np.ones(len(joined)), (joined, labels[joined])), (len(labels), len(inputs))
    )
    sizes = np.bincount(labels[joined], minlength=len(inputs))
    # As in M1, a variable's cluster is the one that its own input neuron joined.
    own = np.where(labels[inputs] == UNASSIGNED, np.arange(len(inputs)), labels[inputs])
    total = (members.T @ both_ways @ members).toarray()[np.ix_(own, own)]
    return Clusters(labels, sizes, total, total / np.maximum(1, np.outer(sizes[own], sizes[own])))


def _strongest_input(links: Any, inputs: Array) -> Array:
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import LinearOperator, cg

    degree, count = links.sum(axis=1), links.shape[0]
    scale = diags_array(1 / np.sqrt(np.where(degree > 0, degree, np.inf)))
    spread = (_SPREAD * scale @ links @ scale).tocsr().astype(np.float32)
    labels, best = np.full(count, UNASSIGNED), np.zeros(count)
    for first in range(0, len(inputs), _COLUMNS_AT_ONCE):
        batch = inputs[first : first + _COLUMNS_AT_ONCE]
        seeds = np.zeros((count, len(batch)), np.float32)
        seeds[batch, np.arange(len(batch))] = 1
        # One system for all columns, so that each pass over the synapses serves them all.
        system = LinearOperator(
            (seeds.size, seeds.size),
            lambda flat: flat - (spread @ flat.reshape(count, -1)).ravel(),
            dtype=np.float32,
        )
        scores = cg(system, seeds.ravel(), rtol=1e-5)[0].reshape(count, -1)
        better = scores.max(axis=1) > best
        labels[better] = first + scores.argmax(axis=1)[better]
        best[better] = scores.max(axis=1)[better]
    return labels

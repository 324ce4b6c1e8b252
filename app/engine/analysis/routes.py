"""The routes by which spikes spread from the inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..utils.arrays import Array, ReadOnly
from ..utils.jit import kernel


@dataclass(frozen=True)
class Routes(ReadOnly):
    edges: Array  # rows of sender and receiver
    variables: Array  # the input that each edge's route starts from


@dataclass(frozen=True)
class Tree(ReadOnly):
    """A breadth-first search from one input, in order of discovery."""

    neurons: Array
    parents: Array
    levels: Array  # the input is level 1
    shares: Array  # of each neuron's incoming spikes that stem from the input


def gradient_routes(traffic: Any, inputs: Array) -> Routes:
    """Each neuron hangs from the sender that sent it most, if that chain leads to an input."""
    incoming = traffic.T.tocsr()
    neurons = np.arange(traffic.shape[0])
    parents = _busiest_senders(incoming.indptr, incoming.indices, incoming.data)
    roots = parents
    for _ in range(len(neurons).bit_length()):
        roots = roots[roots]
    variable = np.full(len(neurons), -1)
    variable[inputs] = np.arange(len(inputs))
    kept = (variable[roots] >= 0) & (parents != neurons)
    return Routes(np.column_stack([parents, neurons])[kept], variable[roots][kept])


def spreading_routes(
    traffic: Any, inputs: Array, variables: Array, level: int, share: float
) -> Routes:
    """Edges into neurons up to `level` that owe more than `share` of their spikes to an input."""
    edges, owners = [np.empty((0, 2), np.int64)], [np.empty(0, np.int64)]
    received = traffic.sum(axis=0)
    for variable in variables:
        tree = spreading_tree(traffic, inputs[variable], received, level)
        kept = (tree.levels > 1) & (tree.levels <= level) & (tree.shares > share)
        edges.append(np.column_stack([tree.parents, tree.neurons])[kept])
        owners.append(np.full(kept.sum(), variable))
    return Routes(np.concatenate(edges), np.concatenate(owners))


def spreading_tree(traffic: Any, root: int, received: Array, deepest: int) -> Tree:
    return Tree(
        *_search(traffic.indptr, traffic.indices, traffic.data, received, int(root), deepest)
    )


@kernel
def _busiest_senders(starts: Array, senders: Array, amounts: Array) -> Array:
    parents = np.arange(len(starts) - 1)
    for neuron in range(len(parents)):
        if starts[neuron + 1] > starts[neuron]:
            busiest = amounts[starts[neuron] : starts[neuron + 1]].argmax()
            parents[neuron] = senders[starts[neuron] + busiest]
    return parents


@kernel
def _search(
    starts: Array, targets: Array, amounts: Array, received: Array, root: int, deepest: int
) -> tuple[Array, Array, Array, Array]:
    size = len(received)
    parents, levels, shares = np.full(size, -1), np.zeros(size, np.int64), np.zeros(size)
    levels[root], shares[root] = 1, 1.0
    found = [root]
    for sender in found:
        if levels[sender] > deepest:
            break
        for entry in range(starts[sender], starts[sender + 1]):
            target = targets[entry]
            if levels[target] == 0:
                parents[target], levels[target] = sender, levels[sender] + 1
                found.append(target)
            if levels[target] == levels[found[-1]]:
                shares[target] += shares[sender] * amounts[entry] / received[target]
    order = np.array(found)
    return order, parents[order], levels[order], shares[order]

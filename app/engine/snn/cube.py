"""The cube: neurons in space, and the synapses between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, ReadOnly
from .kernel import CHUNK, Network

# Input spikes reach this many neurons at a time, so that their potentials stay in the L1 cache.
_TILE = 512


@dataclass(frozen=True)
class Cube(ReadOnly):
    """Placed neurons come first, then twins.

    Each variable sends its spikes down one or more *lines*. Its first line drives its input
    neuron, and each further line a twin at the same place. None of these hears the cube.
    """

    positions: Array  # neurons x 3
    line_neurons: Array  # lines of a variable x variables
    pre: Array
    post: Array
    delay: Array  # in steps
    weight: Array
    initial_weight: Array
    threshold: Array
    decay: Array  # share of the potential kept at each step
    leak: float  # taken from the potential at each step
    floored: bool  # the potential never falls below 0
    resets: bool  # firing empties the potential
    refractory: int
    transmission: float = 1.0  # the chance that a spike crosses a synapse
    firing: float = 1.0  # the chance that a neuron above its threshold fires
    noise_seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        # The kernel does not check its indices, and a cube may come from a file.
        neurons = (self.pre, self.post, self.line_neurons)
        per_synapse = (self.pre, self.post, self.delay, self.weight, self.initial_weight)
        if not (
            all(((ids >= 0) & (ids < self.size)).all() for ids in neurons)
            and {values.shape for values in per_synapse} == {(len(self.pre),)}
            and self.threshold.shape == self.decay.shape == (self.size,)
            and self.delay.min(initial=1) >= 1
            and self.refractory >= 0
        ):
            raise ValueError("the cube's neurons and synapses do not agree")

    @classmethod
    def unwired(cls, positions: Array, line_neurons: Array) -> "Cube":
        """Neurons without synapses, which never fire."""
        none, size = np.empty(0, np.int32), len(positions)
        weight, never = none.astype(np.float32), np.full(size, np.inf)
        return cls(
            positions,
            line_neurons,
            none,
            none,
            none,
            weight,
            weight,
            never,
            np.zeros(size),
            0,
            True,
            True,
            0,
        )

    @property
    def size(self) -> int:
        return len(self.positions)

    @property
    def input_neurons(self) -> Array:
        """The neuron that each variable took over."""
        neurons: Array = self.line_neurons[0]
        return neurons

    @property
    def placed(self) -> int:
        """How many neurons there are without the twins."""
        return self.size - self.line_neurons[1:].size

    @cached_property
    def is_line(self) -> Array:
        return np.isin(np.arange(self.size), self.line_neurons)

    @cached_property
    def homes(self) -> Array:
        """For each neuron, the placed neuron that it shares its position with: usually itself."""
        homes = np.arange(self.size)
        homes[self.line_neurons] = self.input_neurons
        return homes

    @cached_property
    def changed_share(self) -> float:
        return np.count_nonzero(self.weight != self.initial_weight) / max(1, len(self.weight))

    @cached_property
    def delivery(self) -> tuple[Network, Array]:
        """The cube as the kernel wants it, and which synapse stands at each of its places."""
        line_of = np.full(self.size, -1)
        line_of[self.line_neurons.ravel()] = np.arange(self.line_neurons.size)
        from_line = self.is_line[self.pre]

        inner = np.flatnonzero(~from_line)
        delays = np.union1d([1], np.flatnonzero(np.bincount(self.delay[inner])))
        branch = np.searchsorted(delays, self.delay[inner]) * self.size + self.pre[inner]
        inner = inner[np.argsort(branch, kind="stable")]
        starts = np.append(0, np.bincount(branch, minlength=len(delays) * self.size).cumsum())

        outer = np.flatnonzero(from_line)
        keys = np.stack([self.post[outer] // _TILE, line_of[self.pre[outer]], self.delay[outer]])
        by_branch = np.lexsort(keys[::-1])
        outer, keys = outer[by_branch], keys[:, by_branch]
        first = np.flatnonzero(np.diff(keys, prepend=-1).any(axis=0))
        bounds = len(inner) + np.append(first, len(outer))
        branches = np.column_stack([keys[1, first], keys[2, first], bounds[:-1], bounds[1:]])

        order = np.concatenate([inner, outer])
        padding, dtype = (0, -self.size % CHUNK), self.weight.dtype
        threshold = np.where(self.is_line, np.inf, self.threshold)
        network = Network(
            post=self.post[order].astype(np.uint32),
            weight=self.weight[order],
            neuron_delays=delays.astype(np.int64),
            neuron_starts=starts.astype(np.uint32),
            line_branches=np.ascontiguousarray(branches, np.uint32),
            line_neurons=self.line_neurons.ravel().astype(np.uint32),
            threshold=np.pad(threshold, padding, constant_values=np.inf).astype(dtype),
            decay=np.pad(self.decay, padding).astype(dtype),
            leak=float(self.leak),
            floor=0.0 if self.floored else -np.inf,
            resets=bool(self.resets),
            refractory=int(self.refractory),
            transmission=float(self.transmission),
            firing=float(self.firing),
        )
        return network, order

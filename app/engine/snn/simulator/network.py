"""The cube: neurons in space, and the synapses between them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....common.errors import DamageError
from ...utils.arrays import Array, ReadOnly
from ...utils.simd import CHUNK
from ...utils.stored import stored
from .kernel import STRIDE, Inputs, Links, Network

UNREAD, WAVE, BAND, RHYTHM, PEAK = range(-1, 4)
RHYTHMIC = (RHYTHM, PEAK)  # the families that hear a wave, and not a slow measure of it

_SHORT_HISTORY = 160  # steps


@stored("cube")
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
    run_on: float = 0.0  # the share of a sample's length for which the cube runs on after it
    rates: Array | None = None  # spikes per step that thresholds are set for
    rewarded: bool = False  # its learning was guided by the labels
    families: Array | None = None  # what each neuron hears; UNREAD for a line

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
            and self.run_on >= 0
        ):
            raise DamageError("the cube's neurons and synapses do not agree")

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

    @property
    def connections(self) -> int:
        """A synapse of weight 0 is only a place where one may grow."""
        return int(np.count_nonzero(self.weight))

    @cached_property
    def changed_share(self) -> float:
        changed = self.weight != self.initial_weight
        return float(changed.sum() / max(1, (changed | (self.weight != 0)).sum()))

    @cached_property
    def delivery(self) -> tuple[Network, Array]:
        """The cube as the kernel wants it, and the synapse at each place of its `weight`."""
        from_line, dtype = self.is_line[self.pre], self.weight.dtype
        collected = self.delay.max(initial=1) > 1 or self.rates is not None
        sent = np.empty(0, np.int64) if collected else np.argsort(self.pre, kind="stable")
        padding, heard = (0, -self.size % CHUNK), (self.weight != 0) & collected
        threshold = np.where(self.is_line, np.inf, self.threshold)
        inputs, line_rows, period = self._inputs(heard & from_line)
        network = Network(
            starts=self._starts(self.pre[sent]),
            post=self.post[sent].astype(np.uint32),
            weight=self.weight[sent],
            inputs=inputs,
            links=self._links(heard & ~from_line, self.size + padding[1]),
            line_rows=line_rows,
            period=period,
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
        return network, sent

    def with_thresholds(self, threshold: Array) -> "Cube":
        """Keeps the order of delivery, which takes longer to work out than a short pass to run."""
        cube = replace(self, threshold=threshold)
        network, sent = self.delivery
        padded = network.threshold.copy()
        padded[: self.size] = np.where(self.is_line, np.inf, threshold)
        vars(cube)["delivery"] = (network._replace(threshold=padded), sent)
        return cube

    def _inputs(self, chosen: Array) -> tuple[Inputs, Array, int]:
        """With the lines' rows and period. Each history reaches back to its longest delay."""
        synapses = np.flatnonzero(chosen)
        synapses = synapses[np.argsort(self.post[synapses], kind="stable")]
        line_of = np.zeros(self.size, np.int64)
        line_of[self.line_neurons.ravel()] = np.arange(self.line_neurons.size)
        lines, delay = line_of[self.pre[synapses]], self.delay[synapses].astype(np.int64)
        depths = np.ones(self.line_neurons.size, np.int64)
        np.maximum.at(depths, lines, delay)
        # Longer histories move more rarely, so that a step costs the same in any sample.
        period = STRIDE << (int(depths.max()) // _SHORT_HISTORY).bit_length()
        rows = (depths + period).cumsum() - period
        starts = self._starts(self.post[synapses])[: self.post[synapses].max(initial=-1) + 2]
        heard = (rows[lines] - delay).astype(np.uint32)
        return Inputs(starts, heard, self.weight[synapses]), rows, period

    def _links(self, chosen: Array, width: int) -> Links:
        back = self.delay[chosen].astype(np.int64) * width - self.pre[chosen]
        return Links(
            self.post[chosen].astype(np.uint32), back.astype(np.uint32), self.weight[chosen]
        )

    def _starts(self, neurons: Array) -> Array:
        return np.append(0, np.bincount(neurons, minlength=self.size).cumsum()).astype(np.uint32)

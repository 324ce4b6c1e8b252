"""What goes into the cube, and what comes out of it."""

from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored

NEVER = -1
"""The first-spike time of a silent neuron."""


@stored("spikes")
@dataclass(frozen=True)
class Spikes(ReadOnly):
    """Encoded samples: how many spikes each line carries at each step, 0 past a sample's end."""

    counts: Array  # int8: samples x steps x lines of a variable x variables
    lengths: Array  # steps in each sample

    @classmethod
    def from_signed(cls, trains: Array, lengths: Array | None = None) -> "Spikes":
        """M1's two lines a variable: one for its +1 spikes, one for its -1 spikes."""
        if lengths is None:
            lengths = np.full(len(trains), trains.shape[1])
        return cls(np.stack([trains > 0, trains < 0], axis=2).view(np.int8), lengths)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, samples: Array | slice) -> "Spikes":
        return Spikes(self.counts[samples], self.lengths[samples])

    @property
    def lines(self) -> Array:
        """Samples x steps x all lines."""
        return self.counts.reshape(*self.counts.shape[:2], -1)


@dataclass(frozen=True)
class Activity(ReadOnly):
    """What each neuron did in each sample."""

    counts: Array  # samples x time bins x neurons
    first_spikes: Array  # samples x neurons, if asked for
    lengths: Array
    raster: Array  # samples x steps x neurons, if asked for
    potentials: Array  # probed neurons x probed steps x samples
    trains: tuple[Array, ...] = ()  # if asked for: per batch, masks of samples by neuron and step


def signed(counts: Array) -> Array:
    """One train per variable, from (..., lines, variables): up less down, or the first line."""
    if counts.shape[-2] == 2:
        return np.asarray(counts[..., 0, :] - counts[..., 1, :])
    return counts[..., 0, :]

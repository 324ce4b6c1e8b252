"""The deSNN readout: one output neuron per training sample, compared by weighted kNN."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, ReadOnly
from ..compiled import kernel, summing_kernel
from .settings import ReadoutSettings
from .spikes import NEVER, Activity


@dataclass(frozen=True)
class Desnn(ReadOnly):
    weights: Array  # output neurons x cube neurons
    answers: Array  # output neurons x outputs: a 1 under its class, or its value
    mod: float
    drift: float
    neighbours: int
    sigma: float

    @classmethod
    def fit(cls, activity: Activity, answers: Array, settings: ReadoutSettings) -> "Desnn":
        weights = output_weights(activity, settings.mod, settings.drift)
        neighbours = max(1, min(settings.neighbours, len(weights) - 1))
        return cls(weights, answers, settings.mod, settings.drift, neighbours, settings.sigma)

    @property
    def bins(self) -> int:
        return 1

    def predict(self, activity: Activity) -> Array:
        """The mean of the nearest neurons' answers, weighted by their votes."""
        apart = distances(output_weights(activity, self.mod, self.drift), self.weights)
        nearest = np.argsort(apart, axis=1, kind="stable")[:, : self.neighbours + 1]
        near = np.take_along_axis(apart, nearest, axis=1)
        scaled = near[:, : self.neighbours] / (near[:, -1:] + np.finfo(float).eps)
        # Counting from the nearest changes no share of the vote, and avoids underflow.
        votes = np.exp((scaled[:, :1] - scaled) / (2 * self.sigma**2))[:, :, None]
        answers = self.answers[nearest[:, : self.neighbours]]
        return np.asarray((votes * answers).sum(axis=1) / votes.sum(axis=1))


def output_weights(activity: Activity, mod: float, drift: float) -> Array:
    """Each sample's output neuron: rank of first spike, then drift up or down at every step."""
    totals = activity.counts.sum(axis=1)
    powers = mod ** np.arange(1.0, totals.shape[1] + 1)
    return _output_weights(totals, activity.first_spikes, activity.lengths, powers, drift)


@kernel
def _output_weights(
    totals: Array, first_spikes: Array, lengths: Array, powers: Array, drift: float
) -> Array:
    weights = np.empty(totals.shape)
    for sample in range(len(totals)):
        steps, first = lengths[sample], first_spikes[sample]
        # A counting sort ranks by time, with ties to the lower neuron number.
        rank_at = np.zeros(steps + 1, np.int64)
        for time in first:
            rank_at[time + 1] += time != NEVER
        rank_at = rank_at.cumsum()
        for neuron, time in enumerate(first):
            if time == NEVER:
                weights[sample, neuron] = -drift * steps
                continue
            later = int(totals[sample, neuron]) - 1
            quiet = steps - (time + 1) - later
            weights[sample, neuron] = powers[rank_at[time]] + drift * (later - quiet)
            rank_at[time] += 1
    return weights


def distances(vectors: Array, stored: Array) -> Array:
    if vectors.shape[1] != stored.shape[1]:
        raise ValueError("the readout does not fit this cube")
    return _distances(vectors, stored)


@summing_kernel
def _distances(vectors: Array, stored: Array) -> Array:
    apart = np.empty((len(vectors), len(stored)))
    for other in range(len(stored)):
        for sample in range(len(vectors)):
            total = 0.0
            for neuron in range(vectors.shape[1]):
                total += (vectors[sample, neuron] - stored[other, neuron]) ** 2
            apart[sample, other] = np.sqrt(total)
    return apart

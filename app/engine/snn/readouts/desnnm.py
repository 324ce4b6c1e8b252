"""deSNNm: a sample's spikes reach every output neuron, and the first to fire names the class."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...utils.arrays import Array, ReadOnly
from ...utils.stored import stored
from ..registry import READOUTS
from ..settings import ReadoutSettings
from ..spikes import NEVER, Activity
from .base import Bins, Features, Readout, Targets
from .timing import TIME_BINS, race_outputs, rank_mod


@READOUTS.add(desnnm="deSNNm")
@stored("readout.desnnm")
@dataclass(frozen=True)
class Desnnm(ReadOnly, Readout):
    bins, classes_only = Bins(TIME_BINS), True

    weights: Array  # output neurons x cube neurons
    thresholds: Array
    labels: Array
    class_count: int
    mod: float
    drift: float
    fraction: float

    @classmethod
    def fit(cls, features: Features, targets: Targets, settings: ReadoutSettings) -> Self:
        neurons = features.activity.counts.shape[2]
        mod = rank_mod(settings.rank_mod, neurons)
        nobody = (np.empty((0, neurons)), np.empty(0), np.empty(0, np.int64), 0)
        return cls(*nobody, mod, settings.drift, settings.fraction).partial_fit(features, targets)

    def describe(self) -> str:
        return "a dynamic evolving spiking network whose first neuron to fire answers (deSNNm)"

    def influence(self, features: Features) -> Array:
        """Drift is upward only: a neuron with negative weights would never reach its threshold."""
        later = np.maximum(0, features.activity.counts.sum(axis=1) - 1)
        return np.asarray(self._by_order(features.activity) + self.drift * later)

    def partial_fit(self, features: Features, targets: Targets) -> Self:
        weights = self.influence(features)
        full = (self._arriving(features.activity).sum(axis=1) * weights).sum(axis=1)
        return replace(
            self,
            weights=np.vstack([self.weights, weights]),
            thresholds=np.append(self.thresholds, self.fraction * full),
            labels=np.append(self.labels, targets.y.argmax(axis=1)),
            class_count=targets.y.shape[1],
        )

    def predict(self, features: Features) -> Array:
        finish = [self._firing_times(arriving) for arriving in self._arriving(features.activity)]
        return race_outputs(np.array(finish), self.labels, self.class_count)

    def _arriving(self, activity: Activity) -> Array:
        """Spikes scaled by order, and to one size a sample, or the quietest would always win."""
        spikes = np.maximum(0, activity.counts) * self._by_order(activity)[:, None]
        size = np.linalg.norm(spikes.sum(axis=1), axis=1)
        return np.asarray(spikes / np.where(size > 0, size, 1)[:, None, None])

    def _firing_times(self, arriving: Array) -> Array:
        """In bins. A neuron that never fires is ranked after the end, by how far it fell short."""
        gains = arriving @ self.weights.T / np.where(self.thresholds > 0, self.thresholds, np.inf)
        reached = gains.cumsum(axis=0)
        crossing, neurons = (reached >= 1).argmax(axis=0), np.arange(gains.shape[1])
        overshoot = (reached[crossing, neurons] - 1) / np.maximum(gains[crossing, neurons], 1e-12)
        never = len(gains) * (2 - reached[-1])
        return np.asarray(np.where(reached[-1] >= 1, crossing + 1 - overshoot, never))

    def _by_order(self, activity: Activity) -> Array:
        """mod to the power of how many neurons fired strictly earlier; 0 for a silent neuron."""
        first = np.where(activity.first_spikes == NEVER, np.inf, activity.first_spikes)
        order = np.array([np.searchsorted(np.sort(times), times) for times in first])
        return np.where(np.isfinite(first), self.mod**order, 0)

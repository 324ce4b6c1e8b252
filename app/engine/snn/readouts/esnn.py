"""eSNN: values become an order of spikes, and output neurons that learn alike are merged.

eeSNN reads the samples' values themselves; reSNN reads the smoothed state of a frozen cube.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from ....common.errors import DamageError
from ...data.dataset import lengths_of
from ...utils.arrays import Array, ReadOnly
from ...utils.jit import kernel
from ...utils.memory import require_memory
from ...utils.stored import stored
from ..encoders.imputation import fill_gaps, typical_values
from ..registry import READOUTS
from ..settings import ReadoutSettings
from .base import Bins, Features, Origin, Readout, Targets
from .timing import TIME_BINS, alpha_smoothing, race_outputs, rank_mod

_STATES = 3  # moments at which reSNN reads the cube


@READOUTS.add(eesnn="eeSNN (no cube)")
@stored("readout.eesnn")
@dataclass(frozen=True)
class Esnn(ReadOnly, Readout):
    reads: ClassVar[Origin] = "values"
    classes_only = True

    typical: Array  # for gaps in the values
    low: Array
    span: Array  # of each value in training; 0 for one that never varied, which is left out
    fields: int
    mod: float
    fraction: float
    merge_distance: float
    weights: Array  # output neurons x receptive fields
    thresholds: Array
    merged: Array  # samples in each output neuron
    labels: Array
    class_count: int

    @classmethod
    def fit(cls, features: Features, targets: Targets, settings: ReadoutSettings) -> Self:
        typical = typical_values(features.values)
        vectors = cls.vectors(features, typical)
        span = np.ptp(vectors, axis=0)
        width = int(np.count_nonzero(span)) * settings.fields
        require_memory(12 * len(vectors) * width, "eSNN", "Use fewer samples or receptive fields.")
        empty = cls(
            typical=typical,
            low=vectors.min(axis=0),
            span=span,
            fields=settings.fields,
            mod=rank_mod(settings.rank_mod, width),
            fraction=settings.fraction,
            merge_distance=settings.merge_distance,
            weights=np.empty((0, width), np.float32),
            thresholds=np.empty(0),
            merged=np.empty(0, np.int64),
            labels=np.empty(0, np.int64),
            class_count=0,
        )
        return empty.partial_fit(features, targets)

    def describe(self) -> str:
        return "an evolving spiking network, from receptive fields of the values (eeSNN)"

    @staticmethod
    def vectors(features: Features, typical: Array) -> Array:
        lengths = lengths_of(features.values)
        times = ((np.arange(TIME_BINS) + 0.5) / TIME_BINS * lengths[:, None]).astype(int)
        values = fill_gaps(features.values, typical)[np.arange(len(times))[:, None], times]
        return np.asarray(values.reshape(len(values), -1))

    def spike_order(self, vector: Array) -> Array:
        """Gaussian fields fire in order of excitation, and so of nearness to their centres."""
        varied = self.span > 0
        place = (vector - self.low)[varied] / self.span[varied]
        centres = (2 * np.arange(1, self.fields + 1) - 3) / 2 / (self.fields - 2)
        return np.argsort(abs(place[:, None] - centres).ravel(), kind="stable")

    def influence(self, features: Features) -> Array:
        return np.zeros(features.activity.first_spikes.shape)

    def partial_fit(self, features: Features, targets: Targets) -> Self:
        powers = self._powers()
        threshold = self.fraction * float(np.square(powers, dtype=float).sum())
        weights, merged, labels = list(self.weights), list(self.merged), list(self.labels)
        vectors = self.vectors(features, self.typical)
        reach = self.merge_distance * np.linalg.norm(powers)
        for vector, label in zip(vectors, targets.y.argmax(axis=1), strict=True):
            new = np.empty_like(powers)
            new[self.spike_order(vector)] = powers
            apart = [
                float(np.linalg.norm(w - new)) if c == label else np.inf
                for w, c in zip(weights, labels, strict=True)
            ]
            if min(apart, default=np.inf) < reach:
                twin = int(np.argmin(apart))
                weights[twin] = (new + int(merged[twin]) * weights[twin]) / int(merged[twin] + 1)
                merged[twin] += 1
            else:
                weights.append(new)
                merged.append(1)
                labels.append(label)
        return replace(
            self,
            weights=np.array(weights, np.float32),
            # Every sample has the same full potential, so averaging thresholds changes nothing.
            thresholds=np.full(len(weights), threshold),
            merged=np.array(merged),
            labels=np.array(labels),
            class_count=targets.y.shape[1],
        )

    def predict(self, features: Features) -> Array:
        if self.weights.shape != (len(self.thresholds), np.count_nonzero(self.span) * self.fields):
            raise DamageError("the readout's parts do not agree")
        powers = self._powers()
        finish = [
            _firing_times(self.weights, self.thresholds, self.spike_order(vector), powers)
            for vector in self.vectors(features, self.typical)
        ]
        return race_outputs(np.array(finish), self.labels, self.class_count)

    def _powers(self) -> Array:
        return np.asarray(self.mod ** np.arange(self.weights.shape[1]), np.float32)


@READOUTS.add(resnn="reSNN (frozen cube)")
@stored("readout.resnn")
class Resnn(Esnn):
    bins, reads = Bins(TIME_BINS), "untrained cube"

    def describe(self) -> str:
        return "an evolving spiking network, from the cube's smoothed state (reSNN)"

    @staticmethod
    def vectors(features: Features, typical: Array) -> Array:
        moments = alpha_smoothing(TIME_BINS)[TIME_BINS // _STATES - 1 :: TIME_BINS // _STATES]
        states = moments @ features.activity.counts / features.activity.lengths[:, None, None]
        return np.asarray(states.reshape(len(states), -1))

    def influence(self, features: Features) -> Array:
        """How far each neuron's state lies above the middle of its range."""
        place = (self.vectors(features, self.typical) - self.low) / np.where(
            self.span, self.span, 1
        )
        return np.asarray(place.reshape(len(place), _STATES, -1).mean(axis=1) - 0.5)


@kernel
def _firing_times(weights: Array, thresholds: Array, order: Array, powers: Array) -> Array:
    """In spikes heard. A neuron that never fires is ranked last, by how far it fell short."""
    times = np.empty(len(weights))
    for neuron in range(len(weights)):
        potential = 0.0
        for rank in range(len(order)):
            gain = weights[neuron, order[rank]] * powers[rank]
            if potential + gain >= thresholds[neuron]:
                times[neuron] = rank + (thresholds[neuron] - potential) / gain
                break
            potential += gain
        else:
            times[neuron] = len(order) * (2 - potential / max(thresholds[neuron], 1e-12))
    return times

"""SPAN: one spiking neuron per class learns to fire a set train for its class, and else nothing."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...utils.arrays import Array, ReadOnly
from ...utils.stored import stored
from ..registry import READOUTS
from ..settings import ReadoutSettings
from .base import Bins, Features, Readout, Targets
from .timing import TIME_BINS, alpha_smoothing, race_outputs

DECAY = 0.5
DESIRED = (np.arange(TIME_BINS) % 4 == 3).astype(np.float32)


@READOUTS.add(span="SPAN")
@stored("readout.span")
@dataclass(frozen=True)
class Span(ReadOnly, Readout):
    bins, classes_only = Bins(TIME_BINS), True

    weights: Array  # cube neurons and a steady input x classes
    centre: Array
    scale: Array  # with `centre`, standardises each smoothed input
    rate: float
    epochs: int

    @classmethod
    def fit(cls, features: Features, targets: Targets, settings: ReadoutSettings) -> Self:
        smooth = _smoothed(features)
        spread = smooth.std(axis=0).mean(axis=0)
        scale = 1 / (spread + spread.mean() + 1e-9) / np.sqrt(np.count_nonzero(spread) or 1)
        weights = np.zeros((smooth.shape[2] + 1, 0), np.float32)
        untrained = cls(
            weights, smooth.mean(axis=0), scale, settings.span_rate, settings.span_epochs
        )
        return untrained.partial_fit(features, targets)

    def describe(self) -> str:
        return "one spike pattern association neuron for each class (SPAN)"

    def inputs(self, features: Features) -> Array:
        standard = ((_smoothed(features) - self.centre) * self.scale).astype(np.float32)
        return np.pad(standard, ((0, 0), (0, 0), (0, 1)), constant_values=0.2)

    def partial_fit(self, features: Features, targets: Targets) -> Self:
        """Only the neurons of the classes shown are trained, so the others forget nothing."""
        inputs, y = self.inputs(features), targets.y.astype(np.float32)
        # The steady input aside, 0 is the average of the first samples: nobody's class.
        if self.weights.size:
            blank = np.zeros_like(inputs)
            blank[:, :, -1] = inputs[:, :, -1]
            inputs, y = np.vstack([inputs, blank]), np.vstack([y, 0 * y])
        weights = np.pad(self.weights, ((0, 0), (0, y.shape[1] - self.weights.shape[1])))
        shown = y.any(axis=0)
        for _ in range(self.epochs):
            weights[:, shown] += self.rate * weight_change(inputs, weights[:, shown], y[:, shown])
        return replace(self, weights=weights)

    def predict(self, features: Features) -> Array:
        currents = self.inputs(features) @ self.weights
        missed = alpha_smoothing(TIME_BINS) @ (DESIRED[:, None] - fire(currents))
        # Equal trains, such as two silent neurons', are told apart by the stronger current.
        distance = abs(missed).sum(axis=1) - 0.01 * np.tanh(currents.mean(axis=1))
        classes = self.weights.shape[1]
        return race_outputs(distance.astype(float), np.arange(classes), classes)

    def influence(self, features: Features) -> Array:
        chosen = self.weights[:-1, self.predict(features).argmax(axis=1)].T
        return np.asarray(self.inputs(features)[:, :, :-1].mean(axis=1) * chosen)


def fire(currents: Array) -> Array:
    """Leaky integrate-and-fire neurons with threshold 1, for samples x time x neurons."""
    spikes, potential = np.zeros_like(currents), np.zeros_like(currents[:, 0])
    for time in range(currents.shape[1]):
        potential = DECAY * potential + currents[:, time]
        spikes[:, time] = potential >= 1
        potential *= 1 - spikes[:, time]
    return spikes


def weight_change(inputs: Array, weights: Array, y: Array) -> Array:
    """Smoothed input x (smoothed desired - smoothed actual), averaged over samples and time."""
    flat = inputs.reshape(-1, inputs.shape[2])
    actual = fire((flat @ weights).reshape(*inputs.shape[:2], -1))
    error = alpha_smoothing(TIME_BINS) @ (DESIRED[:, None] * y[:, None] - actual)
    return np.asarray(flat.T @ error.reshape(len(flat), -1) / len(flat))


def _smoothed(features: Features) -> Array:
    rates = features.activity.counts / features.activity.lengths[:, None, None].astype(np.float32)
    return np.asarray(alpha_smoothing(TIME_BINS) @ rates)

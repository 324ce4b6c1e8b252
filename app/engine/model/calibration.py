"""Turns a readout's outputs into risks: of those given 20 %, one in five has the outcome."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from ..utils.arrays import Array, ReadOnly, squared_t
from ..utils.stored import stored
from .prediction import Prediction

_FLOOR = 1e-4  # keeps a unanimous vote finite
_ROUNDS = 20
_SLOPES = (0.02, 10.0)
_UNEVEN = 1.5  # the largest class over the smallest, from which each needs an offset of its own


@stored("calibration")
@dataclass(frozen=True)
class Calibration(ReadOnly):
    """risk = size x exp(offset) x output ^ slope, scaled to sum to 1."""

    slope: float
    offsets: Array
    sizes: Array  # how common each class is
    usual_outputs: Array | None = None  # classes x classes: its members' held-out medians
    bars: Array | None = None  # the thresholds, unless they are where the readout is undecided

    @classmethod
    def fit(cls, held_out: Array, y: Array, units: Array, sizes: Array) -> "Calibration":
        """From outputs for samples that the readout had not learned, and their units."""
        shares = np.maximum(y.mean(axis=0), 0.5 / len(y))
        # As in Platt's method, softened answers keep a few lucky subjects from giving certainty.
        count, logs = len(np.unique(units)), np.log(held_out + _FLOOR)
        wanted = (count * y + 2 * shares) / (count + 2)

        def loss(parameters: Array) -> tuple[float, Array]:
            scores = parameters[0] * logs + parameters[1:] + np.log(shares)
            said = scipy.special.log_softmax(scores, axis=1)
            errors = np.exp(said) - wanted
            return -(wanted * said).sum(), np.append((errors * logs).sum(), errors.sum(axis=0))

        reach = 20 * are_uneven(sizes)
        bounds = [_SLOPES, *[(-reach, reach)] * len(sizes)]
        found = scipy.optimize.minimize(loss, np.append(1, 0 * sizes), jac=True, bounds=bounds).x
        bounds[0] = (slope := max(_SLOPES[0], found[0] * _believed(logs, y, units)), slope)
        found = scipy.optimize.minimize(
            loss, np.append(slope, found[1:]), jac=True, bounds=bounds
        ).x
        usual = [np.median(held_out[own > 0.5] if own.any() else held_out, axis=0) for own in y.T]
        return cls(float(found[0]), found[1:], sizes, np.array(usual))

    @property
    def thresholds(self) -> Array:
        return self._undecided if self.bars is None else self.bars

    @property
    def _undecided(self) -> Array:
        """The risks at which the readout is undecided."""
        return np.asarray(scipy.special.softmax(self.offsets + np.log(self.sizes)))

    def applied(self, outputs: Array, classes: tuple[str, ...]) -> Prediction:
        bars, usual = np.tile(self.thresholds, (len(outputs), 1)), None
        if self.usual_outputs is not None:
            usual = np.tile(self._risks(self.usual_outputs).diagonal(), (len(outputs), 1))
        return Prediction(self._risks(outputs), classes, bars, outputs, usual=usual)

    def _risks(self, outputs: Array) -> Array:
        scores = self.slope * np.log(outputs + _FLOOR) + np.log(self._undecided)
        return np.asarray(scipy.special.softmax(scores, axis=1))

    def anchored(self, outputs: Array) -> "Calibration":
        """With the offsets at which the mean risks of training samples are the real rates."""
        anchored = self
        for _ in range(_ROUNDS):
            said = anchored.applied(outputs, ()).outputs.mean(axis=0)
            gaps = np.log(self.sizes / self.sizes.sum() / said)
            anchored = replace(anchored, offsets=anchored.offsets + gaps)
        return anchored

    def at_prevalence(self, positive: int, share: float) -> "Calibration":
        """For a population in which one of two classes is not as common as it was in training."""
        shares = np.where(np.arange(2) == positive, share, 1 - share)
        moved = self.thresholds * shares / self.sizes
        bars = None if self.bars is None else moved / moved.sum()
        return replace(self, sizes=shares * self.sizes.sum(), bars=bars)

    def for_the_likeliest(self) -> "Calibration":
        return replace(self, bars=np.full(len(self.sizes), 1 / len(self.sizes)))

    def with_more(self, sizes: Array) -> "Calibration":
        added = (0, len(sizes) - len(self.sizes))
        offsets, usual = np.pad(self.offsets, added), None if added[1] else self.usual_outputs
        grown = Calibration(self.slope, offsets, np.pad(self.sizes, added) + sizes, usual)
        return grown if self.bars is None else grown.for_the_likeliest()


def _believed(logs: Array, y: Array, units: Array) -> float:
    """The share of a slope that is not luck, by how steadily the units bear it out."""
    agreement = ((logs - logs.mean(axis=0)) * (y - y.mean(axis=0))).sum(axis=1)
    gains = np.bincount(np.unique(units, return_inverse=True)[1], agreement)
    return 1 - 1 / max(1, squared_t(gains))


def are_uneven(sizes: Array) -> bool:
    return bool(sizes.max() > _UNEVEN * sizes.min())

"""M1's four encoders. Each turns a variable into a train of -1, 0 and +1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from ....common.errors import DamageError
from ...data.dataset import Dataset, lengths_of
from ...utils.arrays import Array, ReadOnly, read_only
from ...utils.jit import kernel
from ...utils.stored import stored
from ..registry import ENCODERS
from ..settings import Encoding
from ..spikes import Spikes
from .base import Encoder, Line
from .imputation import fill_gaps, typical_values

_BSA_FILTERS = {"short": (3, 0.8), "smooth": (7, 0.05), "long": (7, 0.8)}  # taps, cut-off
_DESCRIPTIONS = {
    "threshold": "a threshold on each change (address-event representation)",
    "step_forward": "step-forward encoding",
    "moving_window": "departures from a moving mean",
    "bsa": "Ben's spiker algorithm",
}


@ENCODERS.add(
    threshold="Threshold (AER)",
    step_forward="Step-forward",
    moving_window="Moving window",
    bsa="BSA",
)
@stored("encoder.m1")
@dataclass(frozen=True)
class M1Encoder(ReadOnly, Encoder):
    method: str
    thresholds: Array  # per variable; infinite for one that never changed in training
    typical: Array
    window: int
    taps: Array
    margins: Array

    @classmethod
    def fit(cls, dataset: Dataset, settings: Encoding) -> Self:
        values, own = dataset.values, settings.variable_thresholds
        margins = np.array([own.get(name, settings.spike_threshold) for name in dataset.variables])
        typical = read_only(typical_values(values))
        filled = read_only(fill_gaps(values, typical))
        thresholds = _thresholds(filled, lengths_of(values), margins)
        return cls(
            method=settings.method,
            thresholds=np.where(thresholds > 0, thresholds, np.inf),
            typical=typical,
            window=settings.window,
            taps=_bsa_taps(settings.filter) if settings.method == "bsa" else np.ones(1),
            margins=margins,
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.thresholds.shape == self.typical.shape == self.margins.shape or self.window < 1:
            raise DamageError("the encoder's parts do not agree")

    @property
    def lines(self) -> tuple[Line, ...]:
        return Line("up"), Line("down")

    @property
    def follows(self) -> str:
        return "level" if self.method == "bsa" else "change"

    def describe(self) -> str:
        return _DESCRIPTIONS[self.method]

    def encode(self, values: Array) -> Spikes:
        if values.shape[2] != len(self.typical):
            raise DamageError("the encoder does not fit these variables")
        lengths = lengths_of(values)
        filled = read_only(fill_gaps(read_only(values), self.typical))
        if self.method == "bsa":
            trains = _bsa(filled, lengths, self.taps, self.margins)
        else:
            window = {"threshold": 1, "step_forward": 0}.get(self.method, self.window)
            strict = self.method == "threshold"
            trains = _departures(filled, lengths, self.thresholds, window, strict)
        return Spikes.from_signed(trains, lengths)

    def reconstruct(self, sample: Array) -> Array:
        """Given where the sample starts."""
        counts = self.encode(sample[None]).counts[0]
        trains = (counts[:, 0] - counts[:, 1]).astype(float)
        signal = fill_gaps(read_only(sample[None]), self.typical)[0]
        if self.method == "bsa":
            shapes = np.apply_along_axis(np.convolve, 0, trains, self.taps)[: len(trains)]
            return np.asarray(signal.min(axis=0) + np.ptp(signal, axis=0) * shapes)
        moves = trains * np.where(np.isfinite(self.thresholds), self.thresholds, 0)
        if self.method != "moving_window":
            return np.asarray(signal[0] + moves.cumsum(axis=0))
        rebuilt = np.tile(signal[0], (len(signal), 1))
        for time in range(1, len(signal)):
            rebuilt[time] = rebuilt[max(0, time - self.window) : time].mean(axis=0) + moves[time]
        return rebuilt


def _bsa_taps(name: str) -> Array:
    taps: Array = scipy.signal.firwin(*_BSA_FILTERS[name])
    return taps


@kernel
def _thresholds(values: Array, lengths: Array, spread: Array) -> Array:
    """The mean, over samples, of mean + spread x SD of the absolute changes."""
    total = np.zeros(values.shape[2])
    for sample in range(len(values)):
        count = lengths[sample] - 1
        mean, squares = np.zeros_like(total), np.zeros_like(total)
        for time in range(count):
            for v in range(len(total)):
                mean[v] += abs(values[sample, time + 1, v] - values[sample, time, v])
        mean /= max(1, count)
        for time in range(count):
            for v in range(len(total)):
                change = abs(values[sample, time + 1, v] - values[sample, time, v])
                squares[v] += (change - mean[v]) ** 2
        total += mean + spread * np.sqrt(squares / max(1, count - 1))
    return total / len(values)


@kernel
def _departures(values: Array, lengths: Array, steps: Array, window: int, strict: bool) -> Array:
    """Spikes where a value leaves its baseline.

    The baseline is the mean of the last `window` points or, with 0, steps after each spike.
    """
    trains = np.zeros(values.shape, np.int8)
    for sample in range(len(values)):
        signal, baseline = values[sample], values[sample, 0].copy()
        for time in range(1, lengths[sample]):
            if strict:
                for v in range(len(steps)):
                    change = signal[time, v] - signal[time - 1, v]
                    trains[sample, time, v] = int(change > steps[v]) - int(change < -steps[v])
                continue
            for v in range(len(steps)):
                if window:
                    baseline[v] = signal[max(0, time - window) : time, v].mean()
                value = signal[time, v]
                spike = int(value >= baseline[v] + steps[v]) - int(value <= baseline[v] - steps[v])
                trains[sample, time, v] = spike
                if spike:
                    baseline[v] += spike * steps[v]
    return trains


@kernel
def _bsa(values: Array, lengths: Array, taps: Array, margins: Array) -> Array:
    trains = np.zeros(values.shape, np.int8)
    for sample in range(len(values)):
        for variable in range(values.shape[2]):
            signal = values[sample, : lengths[sample], variable]
            span = signal.max() - signal.min()
            if span == 0:
                continue
            rest = (signal - signal.min()) / span
            for time in range(len(rest) - len(taps) + 1):
                with_spike = without = 0.0
                for tap in range(len(taps)):
                    with_spike += abs(rest[time + tap] - taps[tap])
                    without += abs(rest[time + tap])
                if with_spike <= without - margins[variable]:
                    trains[sample, time, variable] = 1
                    for tap in range(len(taps)):
                        rest[time + tap] -= taps[tap]
    return trains

"""The model's input spikes, as named features that every encoder can be asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy

from ..data.dataset import Dataset
from ..model.stages import Encoded
from ..snn.encoders.base import Encoder, Line
from ..snn.encoders.population import PopulationEncoder
from ..snn.settings import Encoding
from ..snn.simulator.network import RHYTHMIC
from ..snn.spikes import Spikes
from ..utils.arrays import Array
from .scan import averaging


@dataclass(frozen=True)
class Heard:
    """Each sample's spike counts, by step, line and variable."""

    spikes: Spikes
    lines: dict[Line, int]  # with each one's place in the counts
    counter: Encoder  # what did the counting
    time_points: int
    signals: Dataset  # what was counted
    rows: Array | slice  # the samples of those that the spikes are of
    direct: bool = True  # the cube gets these very lines

    @classmethod
    def of(cls, encoded: Encoded) -> "Heard":
        encoder, dataset = encoded.encoder, encoded.dataset
        points = int(dataset.lengths.max())
        if encoder.population:
            return cls(encoded.spikes, _measures(encoder), encoder, points, dataset, slice(None))
        # A single train has its rhythms in its timing, so populations listen to the train.
        trains = _trains(encoder, encoded.spikes, dataset)
        counter = PopulationEncoder.fit(trains, Encoding())
        lines = {line: place for line, place in _measures(counter).items() if place > 1}
        lines = {Line(encoder.follows): 0} | lines
        return cls(
            counter.encode(trains.values), lines, counter, points, trains, slice(None), direct=False
        )

    def __getitem__(self, samples: Array | slice) -> "Heard":
        return replace(self, spikes=self.spikes[samples], rows=samples)

    @cached_property
    def waves(self) -> Array:
        """Variables x samples x time, as the bands heard them."""
        samples = np.arange(len(self.signals))[self.rows]
        waves = np.empty(
            (len(self.signals.variables), len(samples), self.signals.values.shape[1]), np.float32
        )
        for place, sample in enumerate(samples):
            waves[:, place] = self.counter.referenced(self.signals.values[sample]).T
        return waves

    def levels(self, variable: int) -> Array:
        """Samples x time, as the line of its level hears them."""
        if self.counter.level_referenced:
            return np.asarray(self.waves[variable])
        return np.asarray(self.signals.values[:, :, variable][self.rows], np.float32)

    def spectra(
        self, variable: int, start: int, stop: int, longest: int = 0
    ) -> tuple[Array, Array]:
        """Frequencies, and each sample's power at them, from pieces of up to `longest` points."""
        waves = self.waves[variable, :, start:stop]
        known = ~np.isnan(waves)
        means = waves.sum(1, keepdims=True, where=known) / np.maximum(
            1, known.sum(1, keepdims=True)
        )
        length, rate = min(waves.shape[1], longest or waves.shape[1]), self.signals.sampling_rate
        hertz, power = scipy.signal.welch(
            np.where(known, waves, means), rate, nperseg=length, nfft=2 * length
        )
        return hertz, power

    @property
    def steps(self) -> int:
        return int(self.spikes.counts.shape[1])

    def counts(self, line: Line, variables: slice = slice(None)) -> Array:
        """Samples x steps x variables."""
        return self.spikes.counts[:, :, self.lines[line], variables].astype(np.float32)

    def departures(self, counts: Array) -> Array:
        """From each step's mean, so that a sample's length says nothing. 0 past its end."""
        within = (np.arange(self.steps) < self.spikes.lengths[:, None])[:, :, None]
        means = (counts.sum(axis=0) / np.maximum(1, within.sum(axis=0))).astype(np.float32)
        return np.asarray(counts - means if within.all() else (counts - means) * within)

    def departures_of(self, line: Line, variables: slice = slice(None)) -> Array:
        return self.departures(self.counts(line, variables))

    def course_of(self, line: Line, variable: int) -> Array:
        """One variable's departures, as samples x steps."""
        return self.departures_of(line, slice(variable, variable + 1))[:, :, 0]

    def first_sure_step(self, line: Line) -> int:
        """A band's filter starts from nothing, and until then cannot tell frequencies apart."""
        return round(2 * self.counter.delay(line) / self.counter.points_per_step)

    def points_of(self, line: Line, first: int, last: int) -> tuple[int, int]:
        """The time points that caused a line's spikes from step `first` up to `last`."""
        pool, delay = self.counter.points_per_step, round(self.counter.delay(line))
        start, stop = max(0, first * pool - delay), last * pool - delay
        if last >= self.steps:
            return min(start, self.time_points - 1), self.time_points
        return start, max(stop, min(last * pool, start + (last - first) * pool))


def _measures(encoder: Encoder) -> dict[Line, int]:
    """A rhythm's wave averages to nothing. Its band's power speaks for it."""
    return {line: n for n, line in enumerate(encoder.lines) if line.family not in RHYTHMIC}


def is_tapered(line: Line) -> bool:
    """A plain sum of changes would rest on nothing but the level at its two ends."""
    return line.feature == "change"


def mean_over(counts: Array, line: Line, first: int, last: int) -> Array:
    """Along the second axis, which holds the steps."""
    weights = averaging(np.array([first]), np.array([last]), counts.shape[1], is_tapered(line))
    return np.asarray(np.moveaxis(counts, 1, -1) @ weights[0])


def _trains(encoder: Encoder, spikes: Spikes, dataset: Dataset) -> Dataset:
    within = np.arange(spikes.counts.shape[1]) < spikes.lengths[:, None]
    values = np.where(within[:, :, None], encoder.traces(spikes), np.nan)
    return Dataset(
        values, dataset.variables, dataset.sample_names, None, None, dataset.sampling_rate
    )

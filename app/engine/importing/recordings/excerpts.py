"""Some seconds of a recording as they are and as they are cleaned, to be looked at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....common.errors import InputError
from ....common.progress import SILENT
from ...data.recipe import Signals
from ...readers.recordings.recording import Recording, Span
from ...utils.arrays import Array, ReadOnly, outline
from .cleaning import Cleaned
from .epochs import Epochs, epoch_points, plan_epochs, read_epochs
from .quality import bad_channels
from .units import scales_of

_MOST_POINTS = 2400  # of a trace; more would not show


@dataclass(frozen=True)
class Trace(ReadOnly):
    """Channels x time in microvolts, each around its own middle."""

    times: Array
    values: Array


@dataclass(frozen=True)
class Excerpt:
    recorded: Trace  # of every channel
    states: list[str]  # what is wrong with each, or why it is not used
    usual_size: float  # the deviation of one in use, in microvolts
    cleaned: tuple[Trace, ...]  # of the recipe's, for each unbroken stretch
    rejected: tuple[Span, ...]


@dataclass(frozen=True, eq=False)
class SignalReader:
    recording: Recording
    signals: Signals  # with its rate settled

    @cached_property
    def cleaned(self) -> Cleaned | None:
        """None if the recipe cannot be followed, which the import itself tells of."""
        try:
            return Cleaned.of(self.recording, self.signals) if self.signals.channels else None
        except InputError:
            return None

    @cached_property
    def used(self) -> list[int]:
        return self.recording.places(self.signals.channels)

    @cached_property
    def _states(self) -> list[str]:
        recording, cleaned = self.recording, self.cleaned
        eeg = [n for n, channel in enumerate(recording.channels) if channel.kind == "eeg"]
        states = bad_channels(recording, eeg, self.signals.unit) if eeg else {}
        states = {n: states.get(n, "not used") for n in range(len(recording.channels))}
        gone = cleaned.lost if cleaned else np.zeros(len(self.used), bool)
        for place, lost in zip(self.used, gone, strict=True):
            bad = cleaned is not None and recording.names[place] in cleaned.bad
            states[place] = "left empty" if lost else "interpolated" if bad else ""
        return list(states.values())

    @cached_property
    def _usual_size(self) -> float:
        places = self.used or list(range(len(self.recording.channels)))
        sizes = np.nan_to_num(self.recording.probes.std(axis=2)) * self._scales
        return float(np.median(sizes[:, places])) or 10

    @cached_property
    def _scales(self) -> Array:
        every = range(len(self.recording.channels))
        scales = scales_of(self.recording, every, self.signals.unit, guess=True)
        if self.cleaned is not None:
            scales[self.used] = self.cleaned.scales[: len(self.used)]
        return scales

    @cached_property
    def _epochs(self) -> list[Epochs]:
        return plan_epochs(self.cleaned, False) if self.cleaned and self.signals.reject else []

    def excerpt(self, start: float, stop: float) -> Excerpt:
        """In seconds."""
        recording, rate = self.recording, self.recording.rate
        last = int(np.clip(stop * rate, 1, recording.raw.n_times))
        first = int(np.clip(start * rate, 0, last - 1))
        values = recording.read(list(range(len(recording.channels))), first, last)
        recorded = _trace(first / rate, rate, values * self._scales[:, None])
        try:
            return Excerpt(recorded, self._states, self._usual_size, *self._cleaned(start, stop))
        except InputError:
            return Excerpt(recorded, self._states, self._usual_size, (), ())

    def _cleaned(self, start: float, stop: float) -> tuple[tuple[Trace, ...], tuple[Span, ...]]:
        if (cleaned := self.cleaned) is None:
            return (), ()
        signals, traces, rejected = self.signals, [], list[Span]()
        rate, points = signals.rate, epoch_points(signals)
        for stretch in cleaned.recording.stretches:
            begins = stretch[0] / cleaned.recording.rate
            first = max(0, int((start - begins) * rate))
            if (last := min(cleaned.length_of(stretch), int((stop - begins) * rate))) > first:
                traces.append(
                    _trace(begins + first / rate, rate, cleaned.read(stretch, first, last))
                )
        for epochs in self._epochs:
            onsets = epochs.stretch[0] / cleaned.recording.rate + epochs.starts / rate
            if (shown := (onsets < stop) & (onsets + signals.length > start)).any():
                values = np.empty((shown.sum(), points, len(self.used)))
                read_epochs(cleaned, epochs[shown], values, SILENT)
                rejected += [
                    (t, t + signals.length) for t in onsets[shown][signals.swings(values) != ""]
                ]
        return tuple(traces), tuple(rejected)


def _trace(start: float, rate: float, values: Array) -> Trace:
    known = ~np.isnan(values)
    middle = values.sum(axis=1, where=known) / np.maximum(1, known.sum(axis=1))
    times = start + np.arange(values.shape[1]) / rate
    return Trace(*outline(times, values - middle[:, None], _MOST_POINTS))

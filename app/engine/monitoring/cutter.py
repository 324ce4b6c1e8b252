"""Cuts windows out of a signal as it grows, with the code that cuts a whole recording."""

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT
from ..data.dataset import Dataset
from ..data.recipe import Signals
from ..importing.recordings.cleaning import Cleaned
from ..importing.recordings.epochs import Epochs, epoch_points, read_epochs
from ..importing.recordings.filters import lookahead_of
from ..utils.arrays import Array
from .feed import TRACE_CHANNELS, TRACE_SECONDS, Batch, Trace

_MOST_MISSING = 0.2  # of a window's time points


def require_continuous(signals: Signals) -> None:
    if signals.epochs == "around" and not signals.background:
        raise InputError(
            "This model answers only for the moment after a marker, so it cannot watch a whole "
            "signal. Import its recordings with “The rest is background”, or with epochs end to "
            "end, and train it again."
        )


class Cutter:
    """For one unbroken stretch, which starts at the time point `start` and at `origin` seconds."""

    def __init__(self, signals: Signals, rate: float, start: int, origin: float) -> None:
        self.start, self._origin, self._rate = start, origin, rate
        self._ahead, self._done = lookahead_of(signals, rate), 0

    def time_at(self, point: int) -> float:
        return self._origin + (point - self.start) / self._rate

    def cut(self, cleaned: Cleaned, stop: int, ended: bool = False) -> list[Batch]:
        """A window waits for as much as its filters look ahead, unless the stretch has `ended`."""
        signals, points = cleaned.signals, epoch_points(cleaned.signals)
        spare = 0 if ended else int(np.ceil(self._ahead * self._rate))
        count = cleaned.length_of((self.start, stop - spare)) // points
        if count <= self._done:
            return []
        starts, self._done = np.arange(self._done, count) * points, count
        values = np.empty((len(starts), points, len(signals.channels)))
        read_epochs(cleaned, Epochs((self.start, stop), starts, starts), values, SILENT)
        values[np.isinf(values)] = np.nan
        onsets = self._origin + starts / signals.rate
        samples = Dataset(
            values,
            signals.channels,
            np.char.mod("S01 at %.8g s", onsets.round(3)),
            sampling_rate=signals.rate,
            files=np.full(len(starts), cleaned.recording.path.name),
        )
        times = np.minimum(onsets + points / signals.rate + self._ahead, self.time_at(stop))
        return [Batch(samples, times.round(6), _problems(values, signals))]

    def trace(self, cleaned: Cleaned, stop: int) -> Trace:
        """As it was recorded: cleaning it again for every frame would cost more than judging it."""
        names = cleaned.signals.channels[:TRACE_CHANNELS]
        start = max(self.start, stop - round(TRACE_SECONDS * self._rate))
        values = cleaned.recording.read(cleaned.places[: len(names)], start, max(stop, start + 1))
        return Trace(names, np.arange(-values.shape[1], 0) / self._rate, values, "s")

    def remark(self, cleaned: Cleaned) -> str:
        bad = listing(f"{name} ({why})" for name, why in cleaned.bad.items())
        late = f"Risks come {self._ahead:.2g} s after their windows, as the cleaning looks ahead."
        return " ".join([f"Bad channels: {bad}."] * bool(bad) + [late] * bool(self._ahead))


def _problems(values: Array, signals: Signals) -> Array:
    gappy = np.isnan(values).all(axis=2).mean(axis=1) > _MOST_MISSING
    problems = signals.swings(values)
    return np.where(gappy, "Part of the signal is missing. Check the connection.", problems)

"""A signal that arrives piece by piece. Only its last minute or so is kept."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...common.errors import InputError, listing
from ..data.montage import channel_key
from ..data.recipe import Signals
from ..importing.recordings.cleaning import Cleaned, can_do_without, completed
from ..importing.recordings.filters import margin_of, rate_ratio
from ..model.model import Model
from ..readers.recordings.channels import Channel
from ..readers.recordings.recording import Recording, from_array
from ..utils.arrays import Array, slices
from .cutter import Cutter, require_continuous
from .feed import News, Trace, Trouble

# Bad channels and units are judged again and again over the first seconds, and then left alone:
# a long seizure at a few electrodes must not be taken for noise, and mended away.
_FIRST_LOOK, _LOOK_GROWTH, _SETTLED_SECONDS = 0.75, 1.5, 24
_BLINK_SECONDS, _PIECE_SECONDS = 60, 2


class _Ring:
    """Stands in for MNE's Raw. Time points count from the first that ever came."""

    preload = True

    def __init__(self, width: int, rate: float, capacity: int) -> None:
        self.info, self.n_times = {"sfreq": rate}, 0
        self._values = np.full((capacity, width), np.nan)

    def add(self, values: Array) -> None:
        self._values[(self.n_times + np.arange(len(values))) % len(self._values)] = values
        self.n_times += len(values)

    def get_data(self, places: list[int], start: int, stop: int) -> Array:
        return self._values[np.arange(start, stop) % len(self._values)].T[places]


class LiveSignal:
    def __init__(
        self, model: Model, name: str, channels: Sequence[Channel], rate: float, origin: float
    ) -> None:
        """`origin` is the time of its first value."""
        self._signals = signals = _signals_for(model, name, channels, rate)
        seconds = 2 * margin_of(signals) + signals.length + _BLINK_SECONDS + 2 * _PIECE_SECONDS
        capacity = round(seconds * rate) + rate_ratio(rate, signals.rate).denominator + 2
        self._ring = _Ring(len(channels), rate, capacity)
        self._recording = Recording(Path(name), self._ring, tuple(channels))
        self._cutter = Cutter(signals, rate, 0, origin)
        self._cleaned: Cleaned | None = None
        self._next_look = _BLINK_SECONDS if signals.blinks else _FIRST_LOOK
        # A look for bad channels takes a while, so it waits until a window has just been judged.
        self._at_leisure = True

    @property
    def time(self) -> float:
        return round(self._cutter.time_at(self._ring.n_times), 6)

    @property
    def remark(self) -> str:
        if self._cleaned is None:
            return f"The first {_BLINK_SECONDS} s are used to find blinks." * self._signals.blinks
        return self._cutter.remark(self._cleaned)

    def add(self, values: Array, past: bool = False) -> list[News]:
        """`values` are time x channels."""
        news: list[News] = []
        for piece in slices(len(values), int(_PIECE_SECONDS * self._recording.rate)):
            self._ring.add(values[piece])
            if self._at_leisure and self._recording.seconds >= self._next_look:
                news += self._look()
            if self._cleaned is not None:
                batches = self._cutter.cut(self._cleaned, self._ring.n_times)
                news += [replace(batch, past=past * len(batch.times)) for batch in batches]
                self._at_leisure = bool(batches) or self._recording.seconds < self._signals.length
        return news

    def break_off(self, lost: float) -> list[News]:
        """What comes next follows a gap of `lost` seconds."""
        stop, time = self._ring.n_times, self.time
        last = [] if self._cleaned is None else self._cutter.cut(self._cleaned, stop, ended=True)
        self._begin_again(lost)
        return [*last, Trouble("The signal has a gap here. A whole new window is awaited.", time)]

    def trace(self) -> Trace | None:
        return self._cutter.trace(self._cleaned, self._ring.n_times) if self._cleaned else None

    def _begin_again(self, lost: float) -> None:
        rate = self._recording.rate
        self._cutter = Cutter(self._signals, rate, self._ring.n_times, self.time + lost)

    def _look(self) -> list[News]:
        recording, stop = self._recording, self._ring.n_times
        start = max(0, stop - round(_BLINK_SECONDS * recording.rate))
        values = recording.read(list(range(len(recording.channels))), start, stop)
        lately = from_array(recording.path, values, recording.channels, recording.rate)
        seconds = recording.seconds
        self._next_look = min(seconds * _LOOK_GROWTH, seconds + _SETTLED_SECONDS)
        try:
            cleaned = Cleaned.of(lately, self._signals)
        except InputError as error:  # as when electrodes are still being put on
            if self._cleaned is None:
                self._begin_again(0)
            return [Trouble(str(error), self.time)] * (self._cleaned is None)
        if self._cleaned is None:  # loads the filters now, so that the first window need not wait
            cleaned.read((0, stop - start), 0, 1)
        self._cleaned = replace(cleaned, recording=completed(recording, self._signals))
        swings = np.ptp(cleaned.recording.probes[:, cleaned.places], axis=2)
        alive = np.nan_to_num(swings).any(axis=1).mean()
        if seconds >= _SETTLED_SECONDS and alive > 0.5 and not cleaned.lost.any():
            self._next_look = np.inf
        return []


def _signals_for(model: Model, name: str, channels: Sequence[Channel], rate: float) -> Signals:
    """A model that did not learn from recordings has no cleaning: it gets the bare values."""
    names = [channel.name for channel in channels]
    if model.recipe is not None and model.recipe.kind == "recordings":
        signals = model.recipe.signals
    else:
        own = model.sampling_rate or rate
        wanted = model.variables if model.named else tuple(names)
        length = model.time_points / own
        signals = Signals(channels=wanted, rate=own, length=length, bad_channels=False, unit="uV")
    require_continuous(signals)
    present = set(map(channel_key, names))
    absent = [each for each in signals.channels if channel_key(each) not in present]
    if not can_do_without(absent, signals):
        raise InputError(
            f"The model needs the channels {listing(absent)}, but “{name}” has "
            f"{listing(names, 24)}. Give them those names in the program that sends them."
        )
    return signals

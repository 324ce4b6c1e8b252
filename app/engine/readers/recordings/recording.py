"""A recording's signals and events. Patient details are never taken from a file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import mne
import numpy as np

from ....common.errors import InputError, listing, reading
from ...data.montage import channel_key
from ...utils.arrays import Array
from .channels import Channel

Span = tuple[float, float]

_BREAK = re.compile(r"(?i:bad[\W_].*|edge\b.*|boundary|new segment.*)|BAD", re.DOTALL)
_TIME_STAMP = re.compile(r"[+-]\d+\.\d+")
_BOUND = re.compile(
    r"(?P<what>.+?)[\W_]+(onset|starts?|begins?|ends?|offset|stops?)", re.IGNORECASE
)
_END = re.compile(r"(ends?|offset|stops?)$", re.IGNORECASE)
_STRUCTURE = re.compile("record|trial|block|run|session|experiment|stim|segment", re.IGNORECASE)
_PROBES, _PROBE_SECONDS = 24, 1


class Event(NamedTuple):
    onset: float  # in seconds from the first time point
    duration: float
    text: str


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    raw: Any  # MNE's
    channels: tuple[Channel, ...]
    events: tuple[Event, ...] = ()
    breaks: tuple[Span, ...] = ()  # in seconds. No epoch may touch one
    pauses: tuple[Span, ...] = ()  # where the recorder stood still, and for how long
    trial: Span | None = None  # if cut already: each trial's start from its event, and its length
    reopen: Callable[[list[str]], Any] | None = None  # with only these channels, at their own rate
    _probed: dict[str, Array] = field(default_factory=dict)  # shared by all its variants

    @property
    def rate(self) -> float:
        return float(self.raw.info["sfreq"])

    @property
    def seconds(self) -> float:
        return float(self.raw.n_times / self.rate)

    @property
    def names(self) -> list[str]:
        return [channel.name for channel in self.channels]

    @cached_property
    def stretches(self) -> tuple[tuple[int, int], ...]:
        """Unbroken runs of time points, as start and stop."""
        stretches, start = [], 0
        for begin, end in [*sorted(self.breaks), (self.seconds, self.seconds)]:
            if (stop := min(self.raw.n_times, round(begin * self.rate))) > start:
                stretches.append((start, int(stop)))
            start = max(start, round(end * self.rate))
        return tuple(stretches)

    @property
    def probes(self) -> Array:
        """Some seconds spread over the recording x channels x time, in the file's own numbers."""
        if (key := repr(self.names)) not in self._probed:
            points = min(self.raw.n_times, max(16, round(_PROBE_SECONDS * self.rate)))
            count = min(_PROBES, self.raw.n_times // points)
            starts = np.linspace(0, self.raw.n_times - points, count).astype(int).tolist()
            every = list(range(len(self.channels)))
            self._probed[key] = np.array([self.read(every, s, s + points) for s in starts])
        return self._probed[key]

    @cached_property
    def fingerprint(self) -> str:
        """Knows it again, whatever its name."""
        return sha256(
            self.probes[:, : len(self.raw.ch_names)].astype(np.float32).tobytes()
        ).hexdigest()[:24]

    def on_clock(self, seconds: Array) -> Array:
        """Times within the recorded signal, as a viewer that shows the pauses gives them."""
        starts, lengths = np.reshape(self.pauses, (-1, 2)).T
        passed = np.searchsorted(starts, seconds + 0.5 / self.rate)
        return np.asarray(seconds + np.append(0, lengths.cumsum())[passed])

    def read(self, places: list[int], start: int, stop: int) -> Array:
        """Channels x time, before each channel's `scale`."""
        stored = [place for place in places if not self.channels[place].absent]
        with nullcontext() if self.raw.preload else reading_recording(self.path):
            values = np.asarray(self.raw.get_data(stored, start, stop), float)
        if len(stored) == len(places):
            return values
        whole = np.zeros((len(places), values.shape[1]))
        whole[np.isin(places, stored)] = values
        return whole

    def lacking(self, wanted: Sequence[str]) -> list[str]:
        own = set(map(channel_key, self.names))
        return [name for name in wanted if channel_key(name) not in own]

    def with_absent(self, names: Sequence[str]) -> "Recording":
        """Channels that the file lacks, to be interpolated like bad ones."""
        added = (Channel(name, scale=1, absent=True) for name in names)
        return replace(self, channels=(*self.channels, *added)) if names else self

    def places(self, wanted: Sequence[str]) -> list[int]:
        exact = {name: place for place, name in enumerate(self.names)}
        near = {channel_key(name): place for name, place in reversed(exact.items())}
        if absent := self.lacking(wanted):
            raise InputError(
                f"“{self.path.name}” has no channel {listing(absent)}; it has "
                f"{listing(self.names, 24)}. Leave out this file, or train with fewer channels."
            )
        return [exact.get(name, near[channel_key(name)]) for name in wanted]

    def rate_of(self, places: Sequence[int]) -> float:
        stored = (self.channels[place] for place in places if not self.channels[place].absent)
        return max((channel.rate or self.rate for channel in stored), default=self.rate)

    def at_own_rate(self, places: Sequence[int]) -> "Recording":
        """MNE brings all channels up to the fastest, even one that is not used."""
        if self.reopen is None or (rate := self.rate_of(places)) == self.rate:
            return self
        kept = tuple(
            each for each in self.channels if each.absent or (each.rate or self.rate) <= rate
        )
        with reading_recording(self.path):
            raw = self.reopen([channel.name for channel in kept if not channel.absent])
        return replace(self, raw=raw, channels=kept, reopen=None)

    def with_events(self, events: Iterable[Event]) -> "Recording":
        """Those that mark bad data, or a jump in time, become breaks."""
        events = [each._replace(text=each.text.strip()) for each in events]
        # Plain "bad" is a class beside "good", and otherwise what MNE takes it for.
        texts, kept, breaks = {each.text.casefold() for each in events}, [], []
        for event in events:
            plain = event.text.casefold() == "bad" and event.duration > 0 and "good" not in texts
            if plain or _BREAK.fullmatch(event.text):
                # An EEGLAB boundary's duration is that of the data which were removed.
                breaks.append(
                    (event.onset, event.onset + event.duration * (event.text != "boundary"))
                )
            elif event.text and not _TIME_STAMP.fullmatch(event.text):
                kept.append(event)
        merged = tuple(sorted({*self.events, *kept, *_stretches_between(kept)}))
        return replace(self, events=merged, breaks=(*self.breaks, *breaks))


def marked_stretch(text: str) -> str:
    """What an annotation such as “Seizure onset” or “Seizure end” bounds; else empty text."""
    match = _BOUND.fullmatch(text)
    return match["what"] if match and not _STRUCTURE.search(match["what"]) else ""


def _stretches_between(events: Iterable[Event]) -> Iterator[Event]:
    begun: dict[str, Event] = {}
    for event in sorted(events):
        if not (what := marked_stretch(event.text)):
            continue
        if not _END.search(event.text):
            begun[what.casefold()] = event._replace(text=what)
        elif start := begun.pop(what.casefold(), None):
            yield start._replace(duration=event.onset - start.onset)


@dataclass(frozen=True)
class EventFile:
    """Annotations that lie in a file of their own, such as a hypnogram."""

    path: Path
    events: tuple[Event, ...]
    began: Any  # the clock time that they count from, if known


def from_array(
    path: Path, values: Array, channels: Sequence[Channel], rate: float, **more: Any
) -> Recording:
    """`values` are channels x time."""
    with mne.use_log_level("error"):
        raw = mne.io.RawArray(values, mne.create_info([each.name for each in channels], rate))
    named = zip(channels, raw.ch_names, strict=True)  # MNE numbers any name that occurs twice
    return Recording(path, raw, tuple(replace(each, name=name) for each, name in named), **more)


def from_trials(
    path: Path,
    trials: Sequence[Array],
    labels: Sequence[str],
    channels: Sequence[Channel],
    rate: float,
    start: float,
) -> Recording:
    """End to end, with a break after each. `start` is in seconds from a trial's event."""
    ends = np.cumsum([0, *(trial.shape[1] for trial in trials)]) / rate
    events = tuple(Event(end - start, 0, text) for end, text in zip(ends, labels, strict=False))
    breaks, trial = tuple((end, end) for end in ends[1:-1]), (start, float(np.diff(ends).min()))
    values = np.concatenate(list(trials), axis=1)
    return from_array(path, values, channels, rate, events=events, breaks=breaks, trial=trial)


def longest_stretch(recordings: Sequence[Recording], default: float) -> float:
    """In seconds."""
    return max(((b - a) / r.rate for r in recordings for a, b in r.stretches), default=default)


@contextmanager
def reading_recording(path: Path) -> Iterator[None]:
    advice = (
        "Check that it is whole and that the files which belong to it lie beside it, or export it "
        "again."
    )
    with reading(path, "a recording", advice), mne.use_log_level("error"):
        yield

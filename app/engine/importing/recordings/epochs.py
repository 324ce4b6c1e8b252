"""Cuts one recording into epochs, none of which spans a gap."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ....common.errors import InputError, listing
from ....common.progress import Progress
from ...data.montage import channel_key
from ...data.recipe import Signals
from ...readers.mne_recording import Recording
from ...utils.arrays import Array
from ...utils.memory import require_memory
from .filters import AVERAGE, filtered, rate_ratio, referenced, resampled


@dataclass(frozen=True)
class Epochs:
    """The epochs of one unbroken stretch."""

    recording: Recording
    stretch: tuple[int, int]
    starts: Array  # in resampled points from the start of the stretch
    annotations: Array  # each epoch's, or empty text

    def __len__(self) -> int:
        return len(self.starts)


def epoch_points(signals: Signals) -> int:
    return max(2, round(signals.length * signals.rate))


def plan_epochs(recording: Recording, signals: Signals, predicting: bool) -> list[Epochs]:
    ratio, points = float(rate_ratio(recording.rate, signals.rate)), epoch_points(signals)
    used = np.isin(np.char.lower(recording.descriptions), [a.lower() for a in signals.annotations])
    spelling = {name.lower(): name for name in signals.annotations}
    names = np.array([spelling[name.lower()] for name in recording.descriptions[used]], str)
    planned = []
    for start, stop in recording.stretches:
        length, onsets = int((stop - start) * ratio), (recording.onsets[used] - start) * ratio
        if signals.epochs == "around":
            starts, labels = np.rint(onsets + signals.offset * signals.rate).astype(int), names
            kept = (starts >= 0) & (starts + points <= length)
        else:
            starts = np.arange(length // points) * points
            labels = _covering(starts, points, onsets, recording.durations[used] * ratio, names)
            kept = (labels != "") | (signals.labels != "annotations" or predicting)
        if kept.any():
            planned.append(Epochs(recording, (start, stop), starts[kept], labels[kept]))
    return planned


def _covering(starts: Array, points: int, onsets: Array, durations: Array, names: Array) -> Array:
    """The one annotation, if any, that covers more than half of each epoch."""
    labels, disputed = np.full(len(starts), "", names.dtype), np.zeros(len(starts), bool)
    for onset, duration, name in zip(onsets, durations, names, strict=True):
        shared = np.minimum(starts + points, onset + duration) - np.maximum(starts, onset)
        covered = 2 * shared > points
        disputed |= covered & (labels != "") & (labels != name)
        labels[covered] = name
    return np.where(disputed, "", labels)


def read_epochs(epochs: Epochs, signals: Signals, out: Array, progress: Progress) -> None:
    """Fills `out`, which is epochs x time x channels."""
    recording, (start, stop) = epochs.recording, epochs.stretch
    extra = [signals.reference] if signals.reference not in ("", AVERAGE) else []
    picks = channel_places(recording, [*signals.channels, *extra])
    if recording.in_one_piece or recording.rate != signals.rate:
        advice = "Choose fewer channels, or split the recording."
        require_memory(20 * (stop - start) * len(picks), f"“{recording.path.name}”", advice)

    def metered(blocks: Iterable[Array]) -> Iterable[Array]:
        for block in blocks:
            progress.advance(block.shape[1] / (stop - start))
            yield block

    blocks = referenced(metered(recording.blocks(picks, start, stop)), signals.reference)
    points, first = out.shape[1], 0
    for block in resampled(filtered(blocks, signals, recording.rate), recording.rate, signals.rate):
        last = first + block.shape[1]
        for epoch in np.flatnonzero((epochs.starts < last) & (epochs.starts + points > first)):
            begin = epochs.starts[epoch]
            low, high = max(first, begin), min(last, begin + points)
            out[epoch, low - begin : high - begin] = block[:, low - first : high - first].T
        first = last


def channel_places(recording: Recording, wanted: list[str]) -> list[int]:
    exact = {name: place for place, name in enumerate(recording.channels)}
    near = {channel_key(name): place for name, place in reversed(exact.items())}
    if absent := [name for name in wanted if channel_key(name) not in near]:
        raise InputError(
            f"“{recording.path.name}” has no channel {listing(absent)}; it has "
            f"{listing(recording.channels, 24)}. Leave out those channels or this file."
        )
    return [exact.get(name, near[channel_key(name)]) for name in wanted]

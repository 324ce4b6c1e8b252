"""Cuts one recording into epochs, none of which spans a gap."""

from dataclasses import dataclass, replace

import numpy as np

from ....common.progress import Progress
from ...data.recipe import BACKGROUND, Signals
from ...utils.arrays import Array
from ...utils.parallel import parallel_map
from .cleaning import Cleaned, Stretch

_PIECE_VALUES = 2_000_000


@dataclass(frozen=True)
class Epochs:
    """The epochs of one unbroken stretch."""

    stretch: Stretch
    starts: Array  # in order, in resampled points from the start of the stretch
    labels: Array  # each epoch's class, or empty text

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, kept: Array) -> "Epochs":
        return replace(self, starts=self.starts[kept], labels=self.labels[kept])


def epoch_points(signals: Signals) -> int:
    return max(2, round(signals.length * signals.rate))


def plan_epochs(cleaned: Cleaned, predicting: bool) -> list[Epochs]:
    recording, signals, points = cleaned.recording, cleaned.signals, epoch_points(cleaned.signals)
    spelling = {name.lower(): signals.class_of(name) for name in signals.annotations}
    events = [event for event in recording.events if event.text.lower() in spelling]
    names = np.array([spelling[event.text.lower()] for event in events], str)
    seconds, durations = np.array([event[:2] for event in events]).reshape(-1, 2).T
    if predicting:  # a mark of the onset alone stands for an event of the usual length
        durations = np.where(durations > 0, durations, signals.event_seconds)
    labelled = signals.labels == "annotations"
    # A model that finds events must be shown all of a new recording.
    around = signals.epochs == "around" and not (predicting and signals.background)
    durations, planned = np.rint(durations * signals.rate), []
    for stretch in recording.stretches:
        length = cleaned.length_of(stretch)
        onsets = (seconds - stretch[0] / recording.rate) * signals.rate
        tiles = np.arange(length // points) * points
        if around:
            starts, labels = np.rint(onsets + signals.offset * signals.rate).astype(int), names
            quiet = ~_touched(tiles, points, starts, np.maximum(points, durations))
            if labelled and signals.background:
                starts = np.append(starts, tiles[quiet])
                labels = np.append(labels, np.full(quiet.sum(), BACKGROUND))
            kept = (starts >= 0) & (starts + points <= length)
        else:
            starts, labels = tiles, _covering(tiles, points, np.rint(onsets), durations, names)
            if labelled and signals.background and (len(events) or not predicting):
                quiet = ~_touched(tiles, points, np.rint(onsets), np.maximum(1, durations))
                labels = np.where(quiet, BACKGROUND, labels)
            kept = (labels != "") | (not labelled or predicting)
        if kept.any():
            epochs = Epochs(stretch, starts, labels)[kept]
            planned.append(epochs[np.argsort(epochs.starts, kind="stable")])
    return planned


def _touched(starts: Array, points: int, onsets: Array, durations: Array) -> Array:
    begun = np.searchsorted(np.sort(onsets), starts + points)
    return np.asarray(begun > np.searchsorted(np.sort(onsets + durations), starts, "right"))


def _covering(starts: Array, points: int, onsets: Array, durations: Array, names: Array) -> Array:
    """The one class, if any, that covers more than half of each epoch."""
    labels, disputed = np.full(len(starts), "", names.dtype), np.zeros(len(starts), bool)
    for onset, duration, name in zip(onsets, durations, names, strict=True):
        near = slice(max(0, int(onset // points)), max(0, int((onset + duration) // points) + 1))
        shared = np.minimum(starts[near] + points, onset + duration) - np.maximum(
            starts[near], onset
        )
        covered = 2 * shared > points
        disputed[near] |= covered & (labels[near] != "") & (labels[near] != name)
        labels[near][covered] = name
    return np.where(disputed, "", labels)


def read_epochs(cleaned: Cleaned, epochs: Epochs, out: Array, progress: Progress) -> None:
    """Fills `out`, which is epochs x time x channels."""
    signals, (_, points, width) = cleaned.signals, out.shape
    slowing = min(1, signals.rate / cleaned.recording.rate)
    piece = epochs.starts // max(points, int(_PIECE_VALUES * slowing / width))

    def read(members: Array) -> None:
        starts = epochs.starts[members]
        values = cleaned.read(epochs.stretch, int(starts[0]), int(starts[-1]) + points).T
        for member, start in zip(members, starts - starts[0], strict=True):
            out[member] = values[start : start + points]
        progress.advance(len(members) / len(epochs))

    parallel_map(read, np.split(np.arange(len(epochs)), np.flatnonzero(np.diff(piece)) + 1))
    if signals.baseline:
        before = round(-signals.offset * signals.rate) * (signals.epochs == "around")
        level = out[:, :before] if before > 0 else out
        out -= level.mean(axis=1, keepdims=True)

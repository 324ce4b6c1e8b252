"""What the user should know of how recordings were read."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from ....common.errors import listing
from ...data.dataset import CONFOUNDED, MISWORDED
from ...data.montage import channel_key, electrode_positions, named_reference
from ...data.recipe import Signals
from ...data.targets import is_no_event, natural_order
from ...readers.recordings.recording import Recording, marked_stretch
from ...utils.arrays import Array
from .cleaning import Cleaned
from .quality import noisy_in_one_class

_LEAST_ALIKE = 4  # recordings from each machine
_EQUIPMENT: dict[str, Callable[[Recording], Hashable]] = {
    "sampling rate": lambda each: each.rate,
    "channel names": lambda each: frozenset(each.raw.ch_names),
    "day of recording": lambda each: (began := each.raw.info["meas_date"]) and began.date(),
    "file format": lambda each: each.path.suffix.lower(),
    # MNE gives half the rate as the low-pass of a file that names none.
    "filters": lambda each: (each.raw.info["highpass"], each.raw.info["lowpass"] % (each.rate / 2)),
}
_UNITS = {1: "microvolts", 1e3: "millivolts", 1e6: "volts"}


def annotation_counts(recordings: Sequence[Recording]) -> dict[str, int]:
    counts = Counter(event.text for recording in recordings for event in recording.events)
    return {name: counts[name] for name in sorted(counts, key=natural_order)}


def channel_notes(
    recordings: Sequence[Recording], signals: Signals, positions: Array | None
) -> list[str]:
    used = set(map(channel_key, signals.channels))
    channels = (name for recording in recordings for name in recording.names)
    others = {key: name for name in channels if (key := channel_key(name)) not in used}
    places = electrode_positions(signals.channels) if positions is None else positions
    unplaced = np.array(signals.channels)[np.isnan(places[:, 0])]
    notes = [f"Channels left out: {listing(others.values(), 12)}."] if others else []
    notes += ["The electrodes are placed as the file says."] * (positions is not None)
    if len(unplaced) == len(signals.channels):
        notes.append("The channels' labels are not electrode positions, so none is placed by name.")
    elif len(unplaced):
        notes.append(f"No known position: {listing(unplaced, 12)}.")
    return notes


def equipment_notes(recordings: Sequence[Recording], files: Array, targets: Array) -> list[str]:
    """A model can tell machines apart by their filters and noise, whatever was recorded.

    `files` are each sample's place among the recordings.
    """
    labelled = set(zip(files.tolist(), targets.tolist(), strict=True))
    telling = []
    for name, trait_of in _EQUIPMENT.items():
        traits = {file: trait_of(recordings[file]) for file in np.unique(files).tolist()}
        kinds, pairs = set(traits.values()), {(traits[file], label) for file, label in labelled}
        one_class_each = len(kinds) == len(pairs) and len({label for _, label in pairs}) > 1
        telling += [name] * (one_class_each and _LEAST_ALIKE * len(kinds) <= len(traits))
    return [
        f"{CONFOUNDED} by their {' and '.join(telling)} alone. The score and the findings may "
        "show the equipment, and not the patients. Record each class with each machine, on the "
        "same days."
    ] * bool(telling)


def large_channel_notes(
    recordings: Sequence[Recording], signals: Signals, labels: Array | None, rows: Array
) -> list[str]:
    names = listing(noisy_in_one_class(recordings, signals, labels, rows))
    mended = signals.bad_channels and signals.noisy_channels
    what = "mended, which may erase the disease" if mended else "not mended"
    return [
        f"{CONFOUNDED} by {names}: far larger than the other channels, mostly in one class. Noisy "
        f"channels are {what}. Look at the signal, to tell the disease from a faulty electrode."
    ] * bool(names)


def cleaning_notes(cleaned: Sequence[Cleaned], names: Sequence[str]) -> list[str]:
    """`names` are what results call the recordings."""
    signals, notes, fates = cleaned[0].signals, [], dict[bool, list[str]]()
    for each, name in zip(cleaned, names, strict=True):
        lost = {
            each.recording.names[place]
            for place in np.array(each.places)[: len(each.lost)][each.lost]
        }
        for channel, why in each.bad.items():
            fates.setdefault(channel in lost, []).append(f"{channel} in {name} ({why})")
    for gone, channels in fates.items():
        fate = "left empty, as they could not be interpolated" if gone else "interpolated"
        notes.append(f"Bad channels were {fate}: {listing(channels, 12)}.")
    assumed = {
        _UNITS[scale]
        for each in cleaned
        for place, scale in zip(each.places, each.scales.tolist(), strict=True)
        if (read := each.recording.channels[place]).scale is None and read.kind == "eeg"
    }
    if assumed and signals.unit == "auto":
        notes.append(f"Where no unit is given, the values' size says {listing(sorted(assumed))}.")
    if signals.blinks:
        counts = sorted({each.blinks for each in cleaned})
        span = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        notes.append(f"Sources of blinks and eye movements taken out of each recording: {span}.")
    band = {"above": signals.high_pass, "below": signals.low_pass, "notch at": signals.notch}
    if filters := [f"{name} {hertz:g} Hz" for name, hertz in band.items() if hertz]:
        notes.append(f"Filtered{', forward only' * signals.forward_only}: {listing(filters)}.")
    if signals.reference:
        notes.append(f"Reference: {signals.reference}.")
    notes += ["Each epoch's baseline was subtracted."] * signals.baseline
    if any(each.recording.rate != signals.rate for each in cleaned):
        notes.append(f"Resampled to {signals.rate:g} Hz.")
    whole = (each.recording for each in cleaned if each.recording.trial is None)
    if gaps := sum(max(0, len(recording.stretches) - 1) for recording in whole):
        notes.append(f"No epoch spans any of the {gaps:,} gaps or stretches marked as bad.")
    return notes


def class_notes(recordings: Sequence[Recording], signals: Signals, targets: Array) -> list[str]:
    """So that no class goes missing unnoticed."""
    counts, used = annotation_counts(recordings), {name.lower() for name in signals.annotations}
    unused = [f"{name} ({count:,})" for name, count in counts.items() if name.lower() not in used]
    empty = sorted(set(map(signals.class_of, signals.annotations)) - set(targets.tolist()))
    notes = [f"Annotations that are not used: {listing(unused, 12)}."] if unused else []
    notes += [f"No epoch fits any of: {listing(empty, 12)}."] * bool(empty)
    others = [n for n in counts if n.lower() not in used and not marked_stretch(n)]
    alike = [name for name in others if _holds_any(name, used)]
    return notes + [f"{MISWORDED}: {listing(alike, 12)}."] * bool(alike)


def _holds_any(text: str, names: Iterable[str]) -> bool:
    """“Seizure 2” holds “seizure”, and “no seizure” does not."""
    words = (rf"(?<![^\W\d_]){re.escape(name)}(?![^\W\d_])" for name in names if len(name) > 2)
    return not is_no_event(text) and any(re.search(each, text.lower()) for each in words)


def reference_notes(recordings: Sequence[Recording], signals: Signals) -> list[str]:
    """For new recordings. Referencing them anew, as a recipe may, undoes any difference."""
    learned = set(map(named_reference, signals.channels))
    used = set(map(channel_key, signals.channels))
    others = {
        each.path.name: name
        for each in recordings
        for name in reversed(each.names)
        if channel_key(name) in used and named_reference(name) not in {"", *learned}
    }
    return [
        f"Channels such as “{name}” in “{file}” name another reference than those that the model "
        "learned from, so its answers may be wrong. Export them with the reference of training."
        for file, name in list(others.items())[: not signals.reference]
    ]

"""Whatever MNE reads, continuous or cut into epochs."""

from pathlib import Path
from typing import Any

import mne
import numpy as np

from .channels import channels_of
from .recording import Event, Recording, from_trials

_SAME_MOMENT = 0.01  # seconds


def read_with_mne(path: Path) -> Recording:
    try:
        raw = mne.io.read_raw(path)
    except (ValueError, TypeError):
        # MNE has no way to ask a file whether it holds epochs.
        readers = {".set": mne.read_epochs_eeglab, ".fif": mne.read_epochs}
        if not (reader := readers.get(path.suffix.lower())):
            raise
        return _of_epochs(path, reader(path))
    raw.get_data([0], raw.n_times - 1)  # a file that was cut off fails here, and not later
    rate = raw.info["sfreq"]
    if path.suffix == ".vhdr" and (markers := path.with_suffix(".vmrk")).exists():
        # BrainVision's header seldom gives the length, but the markers tell of a longer one.
        last = mne.read_annotations(markers, rate).onset.max(initial=0)
        if last > raw.n_times / rate + 1:
            raise ValueError(f"it is cut off before its marker at {last:.0f} s")
    events = annotations_of(raw)
    recording = Recording(path, raw, tuple(channels_of(raw.info)))
    return recording.with_events([*events, *triggers_of(raw, events)])


def annotations_of(raw: Any) -> list[Event]:
    notes = raw.annotations
    parts = (notes.onset - raw.first_time, notes.duration, notes.description)
    return [Event(*each) for each in zip(*(part.tolist() for part in parts), strict=True)]


def triggers_of(raw: Any, annotations: list[Event]) -> list[Event]:
    """Without those that an annotation tells of already."""
    if "stim" not in (kinds := raw.get_channel_types()):
        return []
    summed = [name for name in ("STI101", "STI 014") if name in raw.ch_names]
    channel = next(iter(summed), raw.ch_names[kinds.index("stim")])
    # BioSemi keeps its own status in the bits above the lowest 16.
    found = mne.find_events(raw, channel, shortest_event=1, mask=2**16 - 1, consecutive=True)
    onsets = (found[:, 0] - raw.first_samp) / raw.info["sfreq"]
    known = np.sort(
        [-np.inf, *(each.onset for each in annotations if "bad" not in each.text.lower())]
    )
    told = onsets - known[np.searchsorted(known, onsets + _SAME_MOMENT) - 1] < _SAME_MOMENT
    pairs = zip(onsets[~told].tolist(), found[~told, 2].tolist(), strict=True)
    return [Event(onset, 0, f"trigger {code}") for onset, code in pairs]


def _of_epochs(path: Path, epochs: Any) -> Recording:
    names = {code: name for name, code in epochs.event_id.items()}
    labels = [names[code] for code in epochs.events[:, 2]]
    channels, rate = channels_of(epochs.info), epochs.info["sfreq"]
    return from_trials(path, epochs.get_data(), labels, channels, rate, float(epochs.tmin))

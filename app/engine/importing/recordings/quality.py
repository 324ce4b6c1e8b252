"""Finds the channels of a recording that hold nothing, or only noise."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import scipy

from ...data.recipe import Signals
from ...data.targets import FEW_CLASSES
from ...readers.recordings.recording import Recording
from ...utils.arrays import Array
from ..tables.join import is_known
from .units import scales_of

_FLAT, _NOISY = 0.01, 6  # times the usual channel's size
_LEAST_COMPARED, _LEAST_SECONDS = 4, 8
_LEAST_ALIKE = 4  # people in whom one channel is noisy, before that is set against the classes
_BELOW_MAINS = 40  # hertz. Hum does no harm: a filter or the encoder leaves it out


def bad_channels(recording: Recording, places: Sequence[int], unit: str) -> dict[int, str]:
    """Why each is bad. It must be so most of the time, which a blink or a seizure is not."""
    channels = [recording.channels[place] for place in places]
    probes = recording.probes[:, places] * scales_of(recording, places, unit, guess=True)[:, None]
    eeg = np.array([channel.kind == "eeg" for channel in channels])
    # Slow waves and fast ones, with the slope of each second taken out.
    time = np.linspace(-1, 1, probes.shape[2])
    probes = np.nan_to_num(probes - probes[:, :, :1])
    level = probes - (probes @ time / (time @ time))[:, :, None] * time
    level -= level.mean(axis=2, keepdims=True)
    power = abs(np.fft.rfft(level * np.hanning(len(time)))) ** 2
    hertz = np.fft.rfftfreq(len(time), 1 / recording.rate)
    top = min(_BELOW_MAINS, hertz[-1])
    bands = (hertz <= top / 3, (hertz > top / 3) & (hertz <= top))
    sizes = np.median([np.sqrt(power[:, :, band].sum(axis=2)) for band in bands], axis=1)
    sizes[:, np.median(np.ptp(probes, axis=2), axis=0) == 0] = 0
    flat, noisy = (np.ptp(probes, axis=2) == 0).all(axis=0), np.zeros(len(places), bool)
    if (compared := eeg & (sizes[1] > 1e-9)).sum() >= _LEAST_COMPARED:
        usual: Array = np.median(sizes[:, compared], axis=1, keepdims=True)
        flat |= eeg & (sizes < _FLAT * usual).all(axis=0)
        noisy = eeg & (sizes > _NOISY * usual).any(axis=0) & (len(probes) >= _LEAST_SECONDS)
    if flat.all():  # no channel is to blame, and a model declines it
        flat[:] = False
    reasons = {"noisy": noisy, "flat": flat, "marked as bad": [each.bad for each in channels]}
    reasons["missing"] = [each.absent for each in channels]
    return {
        places[n]: why for why, found in reasons.items() for n in np.flatnonzero(found).tolist()
    }


def to_mend(recording: Recording, places: Sequence[int], signals: Signals) -> dict[int, str]:
    found = bad_channels(recording, places, signals.unit) if signals.bad_channels else {}
    return {n: why for n, why in found.items() if signals.noisy_channels or why != "noisy"}


def noisy_in_one_class(
    recordings: Sequence[Recording], signals: Signals, labels: Array | None, rows: Array
) -> list[str]:
    """Channels that are far too large in one class more often than by luck, as a lesion makes them.

    It may lie elsewhere in each patient. `rows` are the files' participants.
    """
    if labels is None or not (known := is_known(labels)).any():
        return []
    if labels.dtype.kind == "f" and len(np.unique(labels[known])) > FEW_CLASSES:
        labels = labels > np.median(labels[known])
    classes, label = np.unique(labels[known], return_inverse=True)
    if not 1 < len(classes) <= FEW_CLASSES:
        return []
    units, unit = np.unique(rows[known] * len(classes) + label, return_inverse=True)
    noisy = np.zeros((len(units), len(channels := signals.channels)), bool)
    for own, recording in zip(unit, compress(recordings, known), strict=True):
        if not recording.lacking(channels):
            why = bad_channels(recording, places := recording.places(channels), signals.unit)
            noisy[own] |= [why.get(place) == "noisy" for place in places]
    members = units % len(classes) == np.arange(len(classes))[:, None]
    each = _unevenly_spread(np.column_stack([noisy, noisy.any(axis=1)]), members)
    return list(compress(channels, each[:-1] if each[:-1].any() else noisy.any(axis=0) & each[-1]))


def _unevenly_spread(traits: Array, members: Array) -> Array:
    """By Fisher's exact test, of each class against the rest."""
    if not (common := (counts := traits.sum(axis=0)) >= _LEAST_ALIKE).any():
        return np.asarray(common)
    sizes, inside = members.sum(axis=1, keepdims=True), members.astype(int) @ traits
    luck = scipy.stats.hypergeom.sf(inside - 1, len(traits), counts, sizes).min(axis=0)
    tried = len(members) * np.unique(traits[:, common], axis=1).shape[1]
    return np.asarray(common & (luck * tried < 0.05))

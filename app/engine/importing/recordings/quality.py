"""Finds the channels of a recording that hold nothing, or only noise."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import scipy

from ...data.targets import FEW_CLASSES
from ...readers.recordings.recording import Recording
from ...utils.arrays import Array
from .units import scales_of

_FLAT, _NOISY = 0.01, 6  # times the usual channel's size
_LEAST_COMPARED, _LEAST_SECONDS = 4, 8
_LEAST_ALIKE = 4  # recordings in which one channel is noisy, before that is set against the classes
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


def noisy_in_one_class(
    recordings: Sequence[Recording], channels: Sequence[str], unit: str, labels: Array | None
) -> list[str]:
    """Those that are far too large in one class more often than by luck, as a lesion makes them."""
    if labels is None or not 1 < len(classes := np.unique(labels)) <= FEW_CLASSES:
        return []
    noisy = np.zeros((len(recordings), len(channels)), bool)
    for own, recording in zip(noisy, recordings, strict=True):
        if not recording.lacking(channels):
            why = bad_channels(recording, places := recording.places(channels), unit)
            own[:] = [why.get(place) == "noisy" for place in places]
    counts, members = noisy.sum(axis=0), labels == classes[:, None]
    sizes, inside = members.sum(axis=1, keepdims=True), members.astype(int) @ noisy
    if counts.max(initial=0) < _LEAST_ALIKE:
        return []
    luck = scipy.stats.hypergeom.sf(inside - 1, len(labels), counts, sizes).min(axis=0)
    tried = len(classes) * np.count_nonzero(counts >= _LEAST_ALIKE)
    return list(compress(channels, (counts >= _LEAST_ALIKE) & (luck * tried < 0.05)))

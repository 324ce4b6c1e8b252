"""Finds the channels of a recording that hold nothing, or only noise."""

from collections.abc import Sequence

import numpy as np

from ...readers.recordings.recording import Recording
from ...utils.arrays import Array
from .units import scales_of

_FLAT, _NOISY = 0.01, 6  # times the usual channel's size
_LEAST_COMPARED, _LEAST_SECONDS = 4, 8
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

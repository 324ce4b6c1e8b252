"""The ILD, ITD and joint estimates of Parisi et al. (2015), and cepstral prefiltering."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .cues import Cues
from .hrtf import AZIMUTHS, Lookup
from .spectra import FREQUENCIES, OMEGA, TINY, Array, decibels, power_of

Map = Literal["ild", "itd", "joint"]

_GATE_DB, _GATE_PERCENTILE = 15, 20
_SMOOTHING_DEGREES = 3
_AGREEING_DEGREES = 10
_CEPSTRUM_SECONDS, _HEAD_SECONDS = 0.128, 0.003


class Parisi:
    def __init__(self, lookup: Lookup) -> None:
        """At each frequency, ILD is fitted to the azimuth's sine, and ITD to the overall delay."""
        fine = lookup.fine
        self._delays = np.maximum.accumulate(fine.delays)
        self._level_fit = np.polyfit(np.sin(np.radians(AZIMUTHS)), fine.levels, 1)
        self._delay_fit = np.polyfit(fine.delays, fine.phases / OMEGA, 1)

    def maps(self, cues: Cues) -> dict[Map, Array]:
        """For each estimate, the votes as azimuths x frequencies."""
        left, right = power_of(cues.spectra)
        loudness = decibels(left + right)
        # Without this gate, noise and echoes outvote the speech even in a quiet room.
        loud = loudness > np.percentile(loudness, _GATE_PERCENTILE, axis=0) + _GATE_DB
        frequency = np.nonzero(loud)[1]
        weight = (left + right)[loud] ** 0.25

        slope, offset = self._level_fit[:, frequency]
        sine = (decibels(right[loud]) - decibels(left[loud]) - offset) / slope.clip(0.1)
        by_level = np.degrees(np.arcsin(sine.clip(-1, 1)))

        most = int(abs(self._delays).max() * FREQUENCIES[-1]) + 1
        wraps = 2 * np.pi * np.arange(-most, most + 1)[:, None]
        slope, offset = self._delay_fit[:, frequency]
        phases = np.angle(cues.cross[loud]) + wraps
        delays = (phases / OMEGA[frequency] - offset) / slope.clip(0.1)
        by_time = np.interp(delays, self._delays, AZIMUTHS, left=np.inf, right=np.inf)
        joint = by_time[abs(by_time - by_level).argmin(axis=0), np.arange(len(weight))]
        return {
            "ild": _histogram(np.where(abs(sine) < 1, by_level, np.inf), frequency, weight),
            "itd": _histogram(by_time, frequency, weight),
            "joint": _histogram(joint, frequency, weight),
        }


def peak_of(votes: Array) -> tuple[float, float, Array]:
    """A map's azimuth, the share of votes near it, and the support for each of AZIMUTHS."""
    support = votes.sum(axis=1)
    azimuth = AZIMUTHS[support.argmax()]
    near = support[abs(AZIMUTHS - azimuth) <= _AGREEING_DEGREES].sum()
    return float(azimuth), float(near / (support.sum() + TINY)), support


def cepstral_prefilter(sound: Array, rate: float) -> Array:
    """Undoes each channel's mean minimum-phase echoes, and keeps the head's own short response."""
    size = min(len(sound), round(_CEPSTRUM_SECONDS * rate)) // 2 * 2
    frames = sliding_window_view(sound, size, axis=0)[:: size // 4] * np.hanning(size)
    cepstrum = np.fft.irfft(np.log(abs(np.fft.rfft(frames)) + 1e-9).mean(axis=0))
    echoes = 2 * cepstrum[:, : size // 2]
    echoes[:, : round(_HEAD_SECONDS * rate)] = 0
    length = 1 << (len(sound) + size).bit_length()
    cleaned = np.fft.rfft(sound.T, length) * np.exp(-np.fft.rfft(echoes, length))
    return np.fft.irfft(cleaned)[:, : len(sound)].T


def _histogram(azimuths: Array, frequency: Array, weight: Array) -> Array:
    azimuths, frequency, weight = np.broadcast_arrays(azimuths, frequency, weight)
    possible = np.isfinite(azimuths)
    votes = np.zeros((len(AZIMUTHS), len(FREQUENCIES)))
    places = (azimuths[possible] - AZIMUTHS[0]).round().astype(int)
    np.add.at(votes, (places, frequency[possible]), weight[possible])
    return np.asarray(_SMOOTHER @ votes)


_SMOOTHER = np.exp(-(((AZIMUTHS[:, None] - AZIMUTHS) / _SMOOTHING_DEGREES) ** 2) / 2)

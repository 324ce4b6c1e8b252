"""The direction of a short stretch of two-channel sound, by any of the methods."""

from dataclasses import dataclass, field

import numpy as np

from ..audio.cues import Cues
from ..audio.gcc_phat import gcc_phat
from ..audio.hrtf import AZIMUTHS, Lookup
from ..audio.ild_itd import Map, Parisi, cepstral_prefilter, peak_of
from ..audio.spectra import Array, decibels, short_time_spectra
from ..audio.templates import Templates
from ..profile import Method

SHORTEST_SECONDS = 0.05
WINDOW_SECONDS = 0.5
_SILENT_DB = -100
_CLEAR = 0.6  # steady sound is taken for the room's own noise unless it is this certain


@dataclass(frozen=True)
class Estimate:
    azimuth: float | None = None  # None when there is no usable sound
    confidence: float = 0
    support: Array = field(default_factory=lambda: np.zeros(len(AZIMUTHS)))
    steady: bool = True


class Localiser:
    def __init__(self, lookup: Lookup, method: Method = "templates") -> None:
        self._lookup, self._method = lookup, method
        self._templates, self._parisi = Templates(lookup), Parisi(lookup)

    def locate(self, sound: Array, rate: float) -> Estimate:
        """`sound` is samples x (left, right), with full scale at 1."""
        cues = self._cues(sound, rate)
        if cues is None or (cues.steady and self._templates.vote(cues)[1] < _CLEAR):
            return Estimate()
        match self._method:
            case "templates":
                azimuth, confidence, support = self._templates.vote(cues)
            case "gcc-phat":
                azimuth, confidence, support = gcc_phat(cues, self._lookup)
            case method:
                votes = self._parisi.maps(cues)["joint" if method == "cepstral" else method]
                azimuth, confidence, support = peak_of(votes)
        return Estimate(azimuth, confidence, support, cues.steady) if confidence else Estimate()

    def maps(self, sound: Array, rate: float) -> dict[Map, Array]:
        cues = self._cues(sound, rate)
        return {} if cues is None else self._parisi.maps(cues)

    def _cues(self, sound: Array, rate: float) -> Cues | None:
        if len(sound) < int(SHORTEST_SECONDS * rate):
            return None
        powers = np.array([ear.var() for ear in sound.T])
        if decibels(powers).min() < _SILENT_DB:
            return None
        sound = sound / np.sqrt(powers.max())  # single precision then suits any level
        if self._method == "cepstral":
            sound = cepstral_prefilter(sound, rate)
        return Cues(short_time_spectra(sound, rate))

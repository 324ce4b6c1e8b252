"""Localises a live stream of sound, several times a second."""

import numpy as np

from ..audio.ild_itd import Map
from ..audio.spectra import Array
from .localiser import WINDOW_SECONDS, Estimate, Localiser

_EVERY_SECONDS = 0.095
_FIRST_SECONDS = 0.19


class Hearing:
    def __init__(self, localiser: Localiser, rate: float) -> None:
        self._localiser, self._rate = localiser, rate
        self.forget()

    def forget(self) -> None:
        self._window = np.empty((0, 2), np.float32)
        self._fresh = 0

    def hear(self, sound: Array) -> Estimate | None:
        """A new estimate, when one is due."""
        self._window = np.concatenate([self._window, sound])[-int(WINDOW_SECONDS * self._rate) :]
        self._fresh += len(sound)
        if self._fresh < _EVERY_SECONDS * self._rate:
            return None
        if len(self._window) < _FIRST_SECONDS * self._rate:
            return None
        self._fresh = 0
        return self._localiser.locate(self._window, self._rate)

    def maps(self) -> dict[Map, Array]:
        return self._localiser.maps(self._window, self._rate)

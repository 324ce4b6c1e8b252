"""Plays sound through the computer's own output."""

from threading import Lock

import numpy as np

from ...common.errors import InputError
from ..audio.spectra import Array
from .portaudio import close_stream, portaudio, started

_LEAD_SECONDS, _MOST_SECONDS = 0.1, 1.5


class Loudspeaker:
    def __init__(self, rate: float) -> None:
        self.rate, self._lock = rate, Lock()
        self._waiting = np.empty((0, 2), np.float32)
        with portaudio() as sounddevice:
            try:
                self._stream = started(
                    sounddevice.OutputStream(rate, channels=2, dtype="float32", callback=self._fill)
                )
            except sounddevice.PortAudioError as error:
                raise InputError(
                    f"No sound can be played ({error}). Check the system's sound output."
                ) from error

    @property
    def works(self) -> bool:
        return bool(self._stream.active)

    def play(self, sound: Array) -> None:
        """Samples x (left, right), after what is still playing. Never waits."""
        with self._lock:
            # A little silence first, so that the next piece comes before this one runs out.
            lead = np.zeros((0 if len(self._waiting) else int(_LEAD_SECONDS * self.rate), 2))
            queued = np.concatenate([self._waiting, lead, sound.clip(-1, 1)], dtype=np.float32)
            self._waiting = queued[-int(_MOST_SECONDS * self.rate) :]

    def close(self) -> None:
        close_stream(self._stream)

    def _fill(self, out: Array, count: int, *_: object) -> None:
        with self._lock:
            now, self._waiting = self._waiting[:count], self._waiting[count:]
        out[: len(now)], out[len(now) :] = now, 0

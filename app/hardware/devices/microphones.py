"""Microphones through PortAudio, or a WAV file played in their place."""

import time
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from ...common.errors import InputError
from ..audio.spectra import Array
from ..audio.wav import read_wav
from .portaudio import close_stream, portaudio, started

_SILENT_SECONDS = 2.0  # without a single block, not without sound
_LATENCY_SECONDS = 0.04
_MOST_BLOCKS = 500


def sound_inputs() -> dict[str, str]:
    """Labels by name."""
    with portaudio() as sounddevice:
        inputs = _inputs(sounddevice).items()
    return {name: name + ", mono" * (each["max_input_channels"] < 2) for name, each in inputs}


class SoundCard:
    def __init__(self, name: str) -> None:
        """One microphone is heard as two that are the same."""
        self._name, self._blocks = name, deque[Array](maxlen=_MOST_BLOCKS)
        self._heard: float | None = None
        with portaudio() as sounddevice:
            if (device := _inputs(sounddevice).get(name)) is None:
                raise InputError(
                    f"“{name}” is not plugged in. Plug it in, or choose another input."
                )
            self.rate, channels = (
                float(device["default_samplerate"]),
                min(2, device["max_input_channels"]),
            )
            try:
                stream = sounddevice.InputStream(
                    device=device["index"],
                    samplerate=self.rate,
                    channels=channels,
                    dtype="float32",
                    latency=_LATENCY_SECONDS,
                    callback=lambda block, *_: self._blocks.append(block.repeat(2 // channels, 1)),
                )
                self._stream = started(stream)
            except sounddevice.PortAudioError as error:
                raise InputError(
                    f"“{name}” could not be opened ({error}). Close other programs that record, "
                    "and check that this app is allowed to use the microphone."
                ) from error

    def listen(self) -> Array:
        blocks = [self._blocks.popleft() for _ in range(len(self._blocks))]
        now = time.monotonic()
        if blocks or self._heard is None:
            self._heard = now
        # PortAudio raises nothing when a device goes: its blocks just stop.
        if not blocks and (not self._stream.active or now - self._heard > _SILENT_SECONDS):
            raise InputError(
                f"The microphones ({self._name}) were unplugged. Plug them in, then click Connect."
            )
        return np.concatenate([np.empty((0, 2), np.float32), *blocks])

    def close(self) -> None:
        close_stream(self._stream)


class SoundFile:
    """Plays round and round, in real time."""

    def __init__(self, path: Path) -> None:
        self._sound, rate = read_wav(path, mono=True)
        self.rate = float(rate)
        self._start, self._played = time.monotonic(), 0

    def listen(self) -> Array:
        due = int((time.monotonic() - self._start) * self.rate)
        samples = np.arange(max(self._played, due - int(self.rate)), due)
        self._played = due
        return np.asarray(self._sound[samples % len(self._sound)])

    def close(self) -> None:
        """The file was closed once it was read."""


def _inputs(sounddevice: Any) -> dict[str, dict[str, Any]]:
    """By name, which outlives replugging. The system's own choice comes first."""
    systems, default = sounddevice.query_hostapis(), sounddevice.default.device[0]
    devices = sorted(sounddevice.query_devices(), key=lambda device: device["index"] != default)
    return {
        f"{device['name']} ({systems[device['hostapi']]['name']})": device
        for device in devices
        if device["max_input_channels"]
    }

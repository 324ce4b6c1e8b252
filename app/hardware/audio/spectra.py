"""Short-time spectra of two ears, on the same frequencies whatever the sample rate."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]

LOWEST_RATE, HIGHEST_RATE = 8000, 384_000
STEP_SECONDS = 0.004
FRAME_STEPS = 4
_BINS = slice(2, 121)
FREQUENCIES = np.arange(_BINS.start, _BINS.stop) / (FRAME_STEPS * STEP_SECONDS)  # 125 to 7500 Hz
OMEGA = 2 * np.pi * FREQUENCIES
TINY = 1e-18


def short_time_spectra(sound: Array, rate: float) -> Array:
    """Ears x frames x frequencies, from samples x ears. What the rate cannot hold is zero.

    A frame lasts 16 ms at every rate, so the bins agree and nothing needs resampling.
    """
    hop = round(rate * STEP_SECONDS)
    size = FRAME_STEPS * hop
    ears = np.ascontiguousarray(sound.T, np.float32)
    frames = sliding_window_view(ears, size, axis=1)[:, ::hop]
    window = (np.hanning(size + 1)[:-1] / size).astype(np.float32)
    held = np.fft.rfft(frames * window)[:, :, : int(0.475 * size)][:, :, _BINS]
    return np.pad(held, ((0, 0), (0, 0), (0, len(FREQUENCIES) - held.shape[2])))


def power_of(spectra: Array) -> Array:
    return np.asarray(spectra.real**2 + spectra.imag**2)


def decibels(power: Array | float) -> Array:
    return np.asarray(10 * np.log10(power + TINY))


def unit(values: Array) -> Array:
    """The phases of complex values, as values of size 1; zeros stay zero."""
    return np.asarray(values / (abs(values) + TINY))


def channels_are_copies(sound: Array) -> bool:
    """As when a mono microphone is offered as stereo. It would read as 0° for ever."""
    left, right = sound.T
    return bool(left.any() and np.array_equal(left, right))

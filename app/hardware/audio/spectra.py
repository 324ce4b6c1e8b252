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
_MONO_REST = 1e-4  # the share of one channel's power that the other does not explain: 40 dB down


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


def ear_products(sound: Array) -> Array:
    """The 2 x 2 sums of products of the ears. Those of successive sounds add up."""
    centred = sound - sound.mean(axis=0, dtype=float)
    return np.asarray(centred.T @ centred)


def are_copies(products: Array) -> bool:
    """As when a mono microphone is offered as stereo, with any gain or a trace of added noise.

    It would read as 0° for ever. Two real microphones differ more, even for a sound dead ahead.
    """
    return bool(products[0, 1] ** 2 > (1 - _MONO_REST) * products[0, 0] * products[1, 1] > 0)


def channels_are_copies(sound: Array) -> bool:
    return are_copies(ear_products(sound))

"""Reads two-channel WAV files."""

import warnings
from pathlib import Path

import numpy as np
import scipy

from ...common.errors import InputError, reading
from .spectra import HIGHEST_RATE, LOWEST_RATE, Array, channels_are_copies

_ADVICE = "Record the left and right microphones as the two channels of an uncompressed WAV file."


def read_wav(path: Path, mono: bool = False) -> tuple[Array, int]:
    """Samples x (left, right) with full scale at 1, and the sample rate. `mono` may be allowed."""
    with reading(path, "a WAV file", _ADVICE), warnings.catch_warnings(action="ignore"):
        rate, stored = scipy.io.wavfile.read(path)  # it warns of harmless chunks, such as tags
        sound = stored.astype(np.float32)
    channels = 1 if sound.ndim == 1 else sound.shape[1]
    if mono and channels == 1:
        sound = sound.reshape(-1, 1).repeat(2, axis=1)
    elif channels != 2:
        counted = "one channel" if channels == 1 else f"{channels} channels"
        raise InputError(f"“{path.name}” has {counted}, but a direction needs two. {_ADVICE}")
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(f"“{path.name}” has a sample rate of {rate} Hz. Use 8 to 384 kHz.")
    if not (len(sound) and abs(sound).max() < 1e12):
        raise InputError(f"“{path.name}” is empty, or has values that are not sound. {_ADVICE}")
    if stored.dtype.kind in "iu":
        scale = 2.0 ** (8 * stored.itemsize - 1)
        sound = sound / scale - (stored.dtype.kind == "u")
    if not mono and channels_are_copies(sound):
        raise InputError(
            f"The two channels of “{path.name}” are identical or nearly so, as in a mono "
            f"recording, so it holds no direction. {_ADVICE}"
        )
    return sound, rate

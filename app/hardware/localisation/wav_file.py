"""Directions of the sound in a WAV file."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from ...common.errors import InputError
from ..audio.spectra import Array
from ..audio.wav import read_wav
from ..profile import Profile
from ..profile_file import read_lookup
from .localiser import SHORTEST_SECONDS, WINDOW_SECONDS, Localiser

_AGREEING_DEGREES = 10


def locate_file(wav: Path, lookup: Path | None, window: float | None) -> list[dict[str, Any]]:
    """`start`, `azimuth` and `confidence` of each window; the azimuth is None for no usable sound.

    A last part shorter than half a window is left out, unless it is all there is.
    """
    window = WINDOW_SECONDS if window is None else window
    if not SHORTEST_SECONDS <= window < math.inf:
        raise InputError(f"The window must be at least {SHORTEST_SECONDS} seconds long.")
    sound, rate = read_wav(wav)
    profile = Profile() if lookup is None else read_lookup(lookup)
    if not profile.knows_directions:
        raise InputError("This profile's bare microphones have no spacing. Calibrate them first.")
    if profile.settings.swapped:
        sound = sound[:, ::-1]
    localiser = Localiser(profile.lookup, profile.settings.method)
    size = round(min(window * rate, len(sound)))
    return [
        {"start": start / rate} | _direction(localiser, sound[start : start + size], rate)
        for start in range(0, len(sound) - (size + 1) // 2 + 1, size)
    ]


def _direction(localiser: Localiser, sound: Array, rate: int) -> dict[str, float | None]:
    """A long window is heard in parts. Those that agree with their weighted median count."""
    parts = np.array_split(sound, max(1, round(len(sound) / rate / WINDOW_SECONDS)))
    estimates = (localiser.locate(part, rate) for part in parts)
    heard = [(each.azimuth, each.confidence) for each in estimates if each.azimuth is not None]
    if not heard:
        return {"azimuth": None, "confidence": 0.0}
    azimuths, confidences = np.array(heard).T
    order = azimuths.argsort()
    middle = azimuths[order][np.searchsorted(confidences[order].cumsum(), confidences.sum() / 2)]
    weights = confidences * (abs(azimuths - middle) <= _AGREEING_DEGREES)
    return {
        "azimuth": round(float(np.average(azimuths, weights=weights)), 1),
        "confidence": round(float(weights @ confidences / confidences.sum()), 3),
    }

"""Reads a head's impulse responses from SOFA and .npz files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...common.errors import InputError, reading
from .hrtf import Lookup, Responses
from .spectra import HIGHEST_RATE, LOWEST_RATE, Array

_ADVICE = (
    "Choose a SOFA file of impulse responses, or an .npz file with ir (directions × 2 ears × "
    "samples), azimuth_deg and fs."
)


def read_responses(path: Path) -> Responses:
    """The directions in front of the head, at ear height."""
    is_sofa = path.suffix.lower() == ".sofa"
    with reading(path, "a file of head responses", _ADVICE):
        responses = _frontal(path.name, *(_read_sofa(path) if is_sofa else _read_npz(path)))
        if Lookup.of_responses(responses).delays @ responses.azimuths < 0:
            # Published files disagree on which way angles run, so the measured delays decide.
            mirrored = -responses.azimuths[::-1]
            return replace(responses, azimuths=mirrored, impulses=responses.impulses[::-1])
        return responses


def _read_npz(path: Path) -> tuple[Array, Array, float]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        return stored["azimuth_deg"].astype(float), stored["ir"], float(stored["fs"].item())


def _read_sofa(path: Path) -> tuple[Array, Array, float]:
    import h5py

    def angles(name: str) -> Array:
        """Rows of azimuth and elevation."""
        points = np.atleast_2d(file[name][()])
        if "cartesian" not in str(file[name].attrs.get("Type", "")).lower():
            return np.asarray(points[:, :2], float)
        x, y, z = points.T
        return np.asarray(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).T)

    with h5py.File(path, "r") as file:
        # Some sets move the loudspeaker; others turn the head.
        view = angles("ListenerView") if "ListenerView" in file else 0
        azimuths, elevations = (angles("SourcePosition") - view).T
        level = np.flatnonzero(abs(elevations) <= abs(elevations).min() + 1)
        impulses = file["Data.IR"][level]
        if "Data.Delay" in file and (delays := file["Data.Delay"][()]).any():
            impulses = _delayed(impulses, np.broadcast_to(delays, (len(azimuths), 2))[level])
        return -azimuths[level], impulses, float(np.ravel(file["Data.SamplingRate"])[0])


def _delayed(impulses: Array, samples: Array) -> Array:
    """Minimum-phase sets keep each ear's delay apart from its response."""
    samples = samples - samples.min(axis=1, keepdims=True)
    size = 2 * impulses.shape[2] + min(int(samples.max()), 4096)
    shift = np.exp(-2j * np.pi * np.fft.rfftfreq(size) * samples[:, :, None])
    return np.fft.irfft(np.fft.rfft(impulses, size) * shift, size)


def _frontal(name: str, azimuths: Array, impulses: Array, rate: float) -> Responses:
    if impulses.ndim != 3 or impulses.shape[:2] != (len(azimuths), 2):
        raise InputError(f"“{name}” does not hold two ears for each direction. {_ADVICE}")
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(f"“{name}” has a sample rate of {rate:g} Hz. Use 8 to 384 kHz.")
    azimuths, first = np.unique(((azimuths + 180) % 360 - 180).round(2), return_index=True)
    ahead = abs(azimuths) <= 90
    azimuths, impulses = azimuths[ahead], impulses[first[ahead]].astype(float)
    if len(azimuths) < 3 or azimuths[0] >= 0 or azimuths[-1] <= 0:
        raise InputError(
            f"“{name}” has too few directions in front of the head. "
            "Use a file with at least three, to both the left and the right."
        )
    if not (np.isfinite(impulses).all() and impulses.any(axis=2).all()):
        raise InputError(f"“{name}” has empty or broken responses. Get a new copy of it.")
    return Responses(azimuths, impulses / abs(impulses).max(), rate)

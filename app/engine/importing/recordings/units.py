"""Brings voltages to microvolts, also where the file does not say what they are in."""

from collections.abc import Sequence

import numpy as np

from ....common.errors import InputError, listing
from ...readers.recordings.channels import scale_of
from ...readers.recordings.recording import Recording
from ...utils.arrays import Array

_EEG_SIZES = (0.8, 600)  # microvolts. The units lie 1,000 times apart, so at most one fits


def scales_of(recording: Recording, places: Sequence[int], unit: str, guess: bool = False) -> Array:
    """`unit` is for channels without one. If that is "auto", EEG is told by its size.

    With `guess`, nothing is asked, and the numbers stay as they are.
    """
    channels = [recording.channels[place] for place in places]
    unknown = [p for p, each in zip(places, channels, strict=True) if each.scale is None]
    eeg = [place for place in unknown if recording.channels[place].kind == "eeg"]
    assumed = scale_of(unit) if unit != "auto" else 1
    if unit == "auto" and eeg and (size := _size(recording, eeg)):
        fitting = [s for s in (1, 1e3, 1e6) if _EEG_SIZES[0] <= size * s <= _EEG_SIZES[1]]
        if not (fitting or guess):
            names = listing(recording.names[place] for place in eeg)
            raise InputError(
                f"“{recording.path.name}” does not say what unit {names} is in, and values that "
                f"vary by {size:.2g} fit no usual one. Choose “Unit, if not given” "
                "under Cleaning (--import signals.unit=uV on the command line)."
            )
        assumed = next(iter(fitting), 1)
    return np.array([each.scale or assumed for each in channels], float)


def _size(recording: Recording, places: list[int]) -> float:
    """The usual deviation within a second."""
    return float(np.median(np.nan_to_num(recording.probes[:, places].std(axis=2))))

"""MATLAB files that hold a FieldTrip struct, or one plain array of channels and time."""

from pathlib import Path

import numpy as np

from ....common.errors import InputError, listing
from ..m1_mat import Struct, names_of_length, rate_in, read_structs
from .channels import Channel, kind_of
from .recording import Recording, from_array, from_trials

UNKNOWN_RATE = 1.0
"""Stands in until the user types the rate."""


def read_matlab(path: Path) -> Recording:
    structs = read_structs(path)
    for each in structs.values():
        if isinstance(each, dict) and {"trial", "label"} <= each.keys():
            return _of_fieldtrip(path, each)
    for each in [each for each in structs.values() if isinstance(each, dict)]:
        structs = each | structs
    arrays = [v for v in structs.values() if isinstance(v, np.ndarray) and v.dtype.kind in "fiu"]
    if not (arrays := [array for array in arrays if array.ndim in (1, 2)]):
        raise InputError(
            f"“{path.name}” holds no array of signals, but {listing(structs) or 'nothing'}. Save "
            "one of channels × time, or of time × variables × samples."
        )
    values = np.atleast_2d(max(arrays, key=np.size))
    values = values.T if len(values) > values.shape[1] else values
    names = names_of_length(structs, len(values)) or [
        f"channel {n + 1}" for n in range(len(values))
    ]
    return from_array(path, values, _channels(names), rate_in(structs) or UNKNOWN_RATE)


def _of_fieldtrip(path: Path, saved: Struct) -> Recording:
    names = np.atleast_1d(saved["label"]).tolist()
    several = isinstance(saved["trial"], list)
    trials = [
        np.reshape(each, (len(names), -1))
        for each in (saved["trial"] if several else [saved["trial"]])
    ]
    times = np.ravel(saved["time"][0] if several else saved["time"])
    rate = float(saved.get("fsample") or 1 / np.diff(times).mean())
    if not several:
        return from_array(path, trials[0], _channels(names), rate)
    codes = np.reshape(saved.get("trialinfo", np.ones(len(trials))), (len(trials), -1))[:, 0]
    labels = [f"trial type {code:g}" for code in codes]
    return from_trials(path, trials, labels, _channels(names), rate, float(times[0]))


def _channels(names: list[str]) -> list[Channel]:
    return [Channel(name, kind_of(name)) for name in names]


def at_rate(recording: Recording, rate: float) -> Recording:
    """A plain array at the rate that the user gave. Any other recording knows its own."""
    if not rate or recording.path.suffix.lower() != ".mat" or recording.trial:
        return recording
    return from_array(recording.path, recording.raw.get_data(), recording.channels, rate)

"""The cleaning that mixes channels: interpolation, blink removal and the reference.

Each is linear, so MNE is asked once for its matrix, and a recording can then be taken in pieces.
"""

from typing import Any

import mne
import numpy as np

from ....common.errors import InputError
from ...data.montage import channel_key, electrode_positions
from ...readers.recordings.channels import Channel
from ...readers.recordings.recording import Recording
from ...utils.arrays import Array
from .positions import stored_positions

AVERAGE, MASTOIDS = "average", "mastoids"

_MASTOID_PAIRS = (("m1", "m2"), ("a1", "a2"), ("tp9", "tp10"), ("lm", "rm"))
_ABOVE_THE_EYES = ("fp1", "fpz", "fp2", "af7", "af8", "af3", "af4")
_HEAD_CENTRE = np.array([0, -16, 8])  # Talairach
_LEAST_GOOD, _MOST_BAD = 4, 1 / 3
_LEAST_FOR_BLINKS, _MOST_SOURCES, _BLINK_SECONDS, _BLINK_RATE = 8, 20, 600, 100


def reference_places(recording: Recording, reference: str) -> list[int]:
    if reference != MASTOIDS:
        return [] if reference in ("", AVERAGE) else recording.places([reference])
    keys = {channel_key(name): place for place, name in enumerate(recording.names)}
    for left, right in _MASTOID_PAIRS:
        if left in keys and right in keys:
            return [keys[left], keys[right]]
    raise InputError(
        f"“{recording.path.name}” has no pair of mastoid or ear channels (M1 and M2, A1 and A2, or "
        "TP9 and TP10). Choose another reference."
    )


def interpolation(channels: list[Channel], bad: Array) -> tuple[Array, Array]:
    """The matrix, and which of the bad channels it mends."""
    places = stored_positions(channels, on_scalp=True)
    if places is None:
        places = electrode_positions(tuple(each.name for each in channels), on_scalp=True)
    placed, matrix = np.isfinite(places[:, 0]), np.eye(len(channels))
    mended = bad & placed
    if not mended.any() or (placed & ~bad).sum() < _LEAST_GOOD or bad[placed].mean() > _MOST_BAD:
        return matrix, mended & False
    identity = _raw(np.eye(placed.sum()), 1)
    metres = dict(zip(identity.ch_names, (places[placed] - _HEAD_CENTRE) / 1000, strict=True))
    identity.set_montage(mne.channels.make_dig_montage(metres, coord_frame="head"))
    identity.info["bads"] = [identity.ch_names[n] for n in np.flatnonzero(bad[placed])]
    matrix[np.ix_(placed, placed)] = identity.interpolate_bads(origin=(0, 0, 0)).get_data()
    return matrix, mended


def blink_removal(recording: Recording, places: list[int], scales: Array) -> tuple[Array, int]:
    """The matrix, and how many sources it takes out. It learns from this recording alone."""
    keys = [channel_key(name).split("-")[0] for name in recording.names]
    eyes = [n for n, each in enumerate(recording.channels) if each.kind == "eye" and not each.bad]
    eyes += [place for place in places if keys[place] in _ABOVE_THE_EYES][:2]
    if len(places) < _LEAST_FOR_BLINKS or not eyes:
        raise InputError(
            f"To tell blinks from the brain, “{recording.path.name}” would need "
            f"{_LEAST_FOR_BLINKS} good EEG channels, and one at the eyes or the forehead. Untick "
            "“Remove blinks”, and use “Reject above”."
        )
    start, stop = max(recording.stretches, key=lambda stretch: stretch[1] - stretch[0])
    if recording.trial is not None:
        start, stop = 0, recording.raw.n_times
    stop = min(stop, start + round(_BLINK_SECONDS * recording.rate))
    distinct, rows = np.unique([*places, *eyes], return_inverse=True)
    values = np.nan_to_num(recording.read(distinct.tolist(), start, stop))[rows]
    values[: len(places)] *= scales[:, None]
    raw = _raw(values / 1e6, recording.rate, len(eyes))
    raw.filter(1, min(40, 0.4 * recording.rate), picks="all")
    rank = np.linalg.matrix_rank(np.cov(raw.get_data("eeg")), rtol=1e-7, hermitian=True)
    sources = mne.preprocessing.ICA(min(_MOST_SOURCES, int(rank)), random_state=0)
    sources.fit(raw, decim=max(1, int(recording.rate / _BLINK_RATE)))
    blinks, likeness = sources.find_bads_eog(raw)
    # Among few sources no one stands three deviations out, so the clearest counts too.
    likeness = abs(np.atleast_2d(likeness)).max(axis=0)
    blinks = sorted({*blinks, *[int(likeness.argmax())] * int(likeness.max() > 0.8)})
    probe = _raw(np.column_stack([np.zeros(len(places)), np.eye(len(places))]), recording.rate)
    mixed = sources.apply(probe, exclude=blinks).get_data()
    return mixed[:, 1:] - mixed[:, :1], len(blinks)


def _raw(values: Array, rate: float, eyes: int = 0) -> Any:
    kinds = ["eeg"] * (len(values) - eyes) + ["eog"] * eyes
    return mne.io.RawArray(values, mne.create_info(len(values), rate, kinds))

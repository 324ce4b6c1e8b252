"""Puts electrodes whose positions come with the file onto the template's head."""

from collections.abc import Sequence

import numpy as np

from ...data.montage import all_electrodes, electrode_positions
from ...readers.recordings.channels import Channel
from ...utils.arrays import Array

_LEAST_PLACED, _NEIGHBOURS = 6, 3
_PITCH = np.radians(-8)  # from the frame of the ears and the nose's root to the template's


def stored_positions(channels: Sequence[Channel], on_scalp: bool = False) -> Array | None:
    """In Talairach space. None if the names place every channel, or the file places too few."""
    named = electrode_positions(tuple(channel.name for channel in channels), on_scalp)
    stored = np.array([channel.position or (np.nan,) * 3 for channel in channels])
    known = np.isfinite(stored[:, 0])
    if known.sum() < _LEAST_PLACED or np.isfinite(named[known]).all():
        return None
    cos, sin = np.cos(_PITCH), np.sin(_PITCH)
    own = _directions(stored[known]) @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])
    alike = own @ _directions(all_electrodes(on_scalp=True)).T
    nearest = np.argsort(-alike, axis=1)[:, :_NEIGHBOURS]
    weights = 1 / (1e-4 + 1 - np.take_along_axis(alike, nearest, 1))[:, :, None]
    named[known] = (all_electrodes(on_scalp)[nearest] * weights).sum(1) / weights.sum(1)
    return named


def _directions(points: Array) -> Array:
    """From the middle of the sphere that fits them best, as heads and origins differ."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    outward = points - np.linalg.lstsq(terms, (points**2).sum(axis=1))[0][:3]
    return np.asarray(outward / (np.linalg.norm(outward, axis=1, keepdims=True) + 1e-12))

"""A simulated room's echoes, for any head."""

import numpy as np

from ..audio.hrtf import Responses
from ..audio.spectra import Array

_ECHOES = 1500


def in_front(azimuth: Array | float) -> Array:
    """Two ears cannot tell a direction behind from its mirror image in front."""
    return np.asarray(np.degrees(np.arcsin(np.sin(np.radians(azimuth)))))


def nearest(responses: Responses, azimuth: Array | float) -> Array:
    return np.asarray(abs(responses.azimuths - in_front(azimuth)[..., None]).argmin(axis=-1))


def in_a_room(head: Responses, echo_seconds: float, direct_db: float, seed: int = 0) -> Responses:
    """Adds echoes from all round, which fall by 60 dB in `echo_seconds`.

    The direct sound is `direct_db` stronger than all of them together.
    """
    random = np.random.default_rng(seed)
    taps = head.impulses.shape[2]
    early = random.uniform(0.003, 0.02, 6)
    times = np.append(early, random.uniform(0.02, echo_seconds, _ECHOES))
    gains = 10 ** (-3 * times / echo_seconds) * random.choice([-1, 1], len(times))
    gains[:6] *= 4  # the floor, the ceiling and the walls
    gains *= 10 ** (-direct_db / 20) / np.linalg.norm(gains)
    tail = np.zeros((2, int(echo_seconds * head.rate) + taps))
    directions = nearest(head, random.uniform(-180, 180, len(times)))
    starts = (times * head.rate).astype(int)
    for start, gain, direction in zip(starts, gains, directions, strict=True):
        tail[:, start : start + taps] += gain * head.impulses[direction]
    direct = np.pad(head.impulses, ((0, 0), (0, 0), (0, tail.shape[1] - taps)))
    return Responses(head.azimuths, direct + tail, head.rate)

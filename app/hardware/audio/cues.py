"""Picks the moments and frequencies at which direct sound stands out from echoes and noise."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from .spectra import TINY, Array, power_of

_PRESENT_MEMORY, _PAST_MEMORY, _PAST_LAG = 0.8, 0.9, 2  # per 4 ms step
_QUIET_SHARE = 0.4
_NOISE_MARGIN = 2
_KEPT_SHARE = 0.06
_BAND, _STEADY_RISE = 7, 3.4  # bins, and the most that noise alone lifts that many by


@dataclass(frozen=True)
class CueBins:
    """Chosen bins. Moments are left power, right power, and the cross-spectrum's two parts."""

    frequency: Array  # places in FREQUENCIES
    weight: Array
    moments: Array  # 4 x bins, without the noise


class Cues:
    """One stretch of sound, as ears x frames x frequencies."""

    def __init__(self, spectra: Array) -> None:
        self.spectra = spectra
        left, right = spectra
        self.cross = right * left.conj()
        moments = np.stack([*power_of(spectra), self.cross.real, self.cross.imag])
        self._moments = _averager(len(left), _PRESENT_MEMORY, 0) @ moments
        power = self._moments[0] + self._moments[1]
        # Judged with its neighbours, or chance dips would make the noise seem lower than it is.
        wide = _averager(len(left), _PRESENT_MEMORY, 0) @ _blurred(power, 5)
        rank = int(len(left) * _QUIET_SHARE)
        quiet = (wide <= np.partition(wide, rank, axis=0)[rank]).astype(np.float32)
        self._noise = _blurred((moments * quiet).sum(axis=1) / quiet.sum(axis=0), 3)
        self._above_noise = (power + TINY) / (self._noise[0] + self._noise[1] + TINY)

    @cached_property
    def steady(self) -> bool:
        """Like a fan or a humming motor, and unlike a voice."""
        settled = self._above_noise[len(self._above_noise) // 10 :]
        return bool(settled.reshape(len(settled), -1, _BAND).mean(axis=2).max() < _STEADY_RISE)

    @cached_property
    def bins(self) -> CueBins:
        power = self._above_noise
        onset = 1 - _averager(len(power), _PAST_MEMORY, _PAST_LAG) @ power / power
        weights = (onset.clip(0) * (1 - _NOISE_MARGIN / power).clip(0)).ravel()
        best = np.argpartition(-weights, kept := int(_KEPT_SHARE * len(weights)))[:kept]
        best = best[weights[best] > 0]
        frame, frequency = np.divmod(best, power.shape[1])
        moments = self._moments[:, frame, frequency] - self._noise[:, frequency]
        return CueBins(frequency, weights[best], moments)


def level_and_phase(moments: Array) -> tuple[Array, Array]:
    """The right ear against the left, in dB and as a complex phase, of the strongest source.

    This is the covariance's main eigenvector, which noise common in size to both ears leaves alone.
    """
    left, right, real, imaginary = moments
    size = np.hypot(real, imaginary) + TINY
    return 8.686 * np.arcsinh((right - left) / (2 * size)), (real + 1j * imaginary) / size


@lru_cache(maxsize=32)
def _averager(frames: int, memory: float, lag: int) -> Array:
    """A matrix that takes the fading mean of the frames up to `lag` before each."""
    age = np.arange(frames)[:, None] - np.arange(frames) - lag
    shares = np.where((age >= 0) & (age < 100), memory ** age.clip(0), 0)
    shares[:lag, 0] = 1
    return np.asarray(shares / shares.sum(axis=1, keepdims=True), np.float32)


def _blurred(rows: Array, width: int) -> Array:
    padded = np.pad(rows, ((0, 0), (width // 2,) * 2), "edge")
    return np.asarray(sum(padded[:, at : at + rows.shape[1]] for at in range(width)) / width)

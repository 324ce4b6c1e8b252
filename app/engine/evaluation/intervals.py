"""95 % intervals that hold with few subjects and rare classes, where a plain bootstrap does not.

Each function takes a score as measured, followed by its resamples.
"""

import numpy as np
import scipy

from ..utils.arrays import Array

Interval = tuple[float, float]

_Z = 1.96
# Folds learn from one another's test samples, so a chance likeness of two samples counts twice.
# That can double the variance that resampling sees.
CROSS_VALIDATED = 2


def widened_interval(resampled: Array, units: int, inflation: float = 1) -> Interval | None:
    """The middle 95 % of the resamples, stretched as Student's t asks for so few units."""
    known = resampled[1:][np.isfinite(resampled[1:])]
    if not len(known) or not np.isfinite(value := resampled[0]):
        return None
    stretch = _student(units) / _Z * np.sqrt(inflation * units / (units - 1))
    low, high = value + stretch * (np.percentile(known, [2.5, 97.5]) - value)
    return float(min(low, value)), float(max(high, value))


def share_interval(shares: Array, units: Array, most: Array, inflation: float) -> Interval | None:
    """For the mean of columns of shares, such as each class's accuracy.

    Each column gets Wilson's interval at its effective size (Korn and Graubard), which lies
    between its `units` and `most`. They are combined by recovering their variances (Zou).
    """
    defined = np.isfinite(shares[0])
    if len(shares) == 1 or not defined.any():
        return None
    shares, units, most = shares[:, defined], units[defined], most[defined]
    share, several = shares[0], np.maximum(units, 1.01)
    apart = shares[1:] - share
    spread = np.sqrt(np.nansum(apart**2, axis=0) / np.maximum(1, np.isfinite(apart).sum(axis=0)))
    variance = (spread * _student(several) / _Z) ** 2 * several / (several - 1)
    varied = spread > 1e-9
    size = np.clip(varied * share * (1 - share) / np.where(varied, variance, 1), units, most)
    low, high = wilson(share, size / inflation)
    standard = np.nan_to_num(apart) / np.where(varied, spread, np.inf)
    correlation = standard.T @ standard / len(standard)
    np.fill_diagonal(correlation, 1)
    down, up = (
        np.sqrt(max(0, reach @ correlation @ reach)) / len(share)
        for reach in (share - low, high - share)
    )
    return float(max(0, share.mean() - down)), float(min(1, share.mean() + up))


def wilson(share: Array, size: Array) -> tuple[Array, Array]:
    doubt = _Z**2 / size
    half = np.sqrt(doubt * np.maximum(0, share * (1 - share)) + doubt**2 / 4)
    return (share + doubt / 2 - half) / (1 + doubt), (share + doubt / 2 + half) / (1 + doubt)


def _student(units: Array | int) -> Array:
    return np.asarray(scipy.special.stdtrit(np.maximum(1, units - 1), 0.975))

"""The uncertainty of a value, as its quantiles at fixed levels."""

import numpy as np
import scipy

from .arrays import Array

LEVELS = np.concatenate([[0.005], np.arange(1, 40) / 40, [0.995]])
INTERVALS = (50, 80, 95)  # per cent
USUAL_INTERVAL = 80

_SHARES = np.diff(np.concatenate([[0], (LEVELS[1:] + LEVELS[:-1]) / 2, [1]]))
_TRUSTED, _TAILS = 60, 6  # errors at which their own shape counts half; Student's degrees
_FEWEST = 2  # errors. Widening for fewer overshoots, and drags a count's mean far up


def error_quantiles(errors: Array, weights: Array, independent: float) -> Array:
    """Few errors show little of their shape, so it leans toward a bell with heavy tails."""
    own = np.quantile(errors, LEVELS, weights=weights, method="inverted_cdf")
    bell = scipy.special.stdtrit(_TAILS, LEVELS)
    bell *= np.average(abs(errors), weights=weights) / (_SHARES @ abs(bell))
    trust = independent / (independent + _TRUSTED)
    return np.asarray((trust * own + (1 - trust) * bell) * (1 + 1 / max(_FEWEST, independent)))


def mean_of(quantiles: Array) -> Array:
    return np.asarray((quantiles * _SHARES).sum(axis=-1))


def at_levels(quantiles: Array, levels: Array | float) -> Array:
    """Each of `levels` is one of LEVELS."""
    return quantiles[..., abs(LEVELS - np.asarray(levels)[..., None]).argmin(axis=-1)]


def interval(quantiles: Array, per_cent: int = USUAL_INTERVAL) -> tuple[Array, Array]:
    return at_levels(quantiles, 0.5 - per_cent / 200), at_levels(quantiles, 0.5 + per_cent / 200)


def chance_above(quantiles: Array, thresholds: Array) -> Array:
    """Never 0 or 1, as the quantiles say nothing of what is rarer than their ends."""
    below = (quantiles <= thresholds[..., None]).sum(axis=-1).clip(1, len(LEVELS) - 1)
    low, high = (
        np.take_along_axis(quantiles, n[..., None], -1)[..., 0] for n in (below - 1, below)
    )
    way = np.where(
        high > low, (thresholds - low) / np.where(high > low, high - low, 1), thresholds >= low
    )
    chance = 1 - LEVELS[below - 1] - way.clip(0, 1) * np.diff(LEVELS)[below - 1]
    return np.where(np.isnan(thresholds + low), np.nan, chance)

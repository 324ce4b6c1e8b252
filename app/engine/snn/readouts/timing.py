"""What the readouts that follow spikes through time share."""

import numpy as np
import scipy

from ...utils.arrays import Array

TIME_BINS = 24
_LAST_WEIGHT = 0.05
_ALPHA_BINS = 3.0


def rank_mod(chosen: float, ranks: int) -> float:
    """0 asks for the mod under which the last of the ranks still counts a little."""
    return chosen or float(_LAST_WEIGHT ** (1 / max(1, ranks - 1)))


def alpha_smoothing(steps: int, tau: float = _ALPHA_BINS) -> Array:
    """The matrix that smooths a train with the alpha kernel, e (t / tau) exp(-t / tau)."""
    lag = np.maximum(0, np.arange(steps)[:, None] - np.arange(steps) + 0.5) / tau
    return np.asarray(lag * np.exp(1 - lag), np.float32)


def race_outputs(finish: Array, labels: Array, class_count: int) -> Array:
    """Class shares from samples x output neurons of firing times: the earliest class leads."""
    best = np.full((len(finish), class_count), np.inf)
    np.minimum.at(best.T, labels, finish.T)
    behind = best - best.min(axis=1, keepdims=True)
    typical = np.where(np.isfinite(behind), behind, 0).mean(axis=1, keepdims=True)
    return np.asarray(scipy.special.softmax(-behind / np.where(typical > 0, typical, 1), axis=1))

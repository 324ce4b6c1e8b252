"""Takes out what variables share, while each stays as like itself as it can (ZCA)."""

import numpy as np

from .arrays import Array

_FLOOR = 0.02  # of the mean variance, so that what is only rounding is not blown up


def whitening(covariances: Array) -> Array:
    """For one covariance matrix or a stack of them."""
    sizes, turns = np.linalg.eigh(covariances.astype(float))
    sizes = np.maximum(sizes, 0) + _FLOOR * sizes.mean(axis=-1, keepdims=True)
    gains = np.where(sizes > 0, sizes, 1) ** -0.5
    return np.asarray((turns * gains[..., None, :]) @ turns.swapaxes(-1, -2))

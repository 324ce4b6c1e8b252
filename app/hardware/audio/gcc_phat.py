"""Generalised cross-correlation with the phase transform."""

import numpy as np

from .cues import Cues
from .hrtf import AZIMUTHS, LAGS, Lookup, correlation
from .spectra import Array, unit


def gcc_phat(cues: Cues, lookup: Lookup) -> tuple[float, float, Array]:
    """The azimuth, the peak's height from 0 to 1, and the support for each of AZIMUTHS."""
    whitened = unit(cues.cross)
    curve = correlation(whitened.sum(axis=0)) / max(1, np.count_nonzero(whitened))
    support = np.interp(lookup.fine.delays, LAGS, curve)
    return float(AZIMUTHS[support.argmax()]), float(support.max().clip(0, 1)), support

"""The default method: every trustworthy bin votes for the directions that it resembles."""

import numpy as np

from .cues import Cues, level_and_phase
from .hrtf import AZIMUTHS, Lookup
from .spectra import TINY, Array

_PHASE_SHARPNESS = 3
_LEVEL_SPREAD = 8  # dB
_STRAY = 0.3  # the most that an echo's vote can count against a direction is log(_STRAY)
_SOFTNESS = 0.5
_TELLING_EVIDENCE = 17


class Templates:
    def __init__(self, lookup: Lookup) -> None:
        phases, levels = lookup.fine.phases.T, lookup.fine.levels.T / _LEVEL_SPREAD
        # Frequencies x terms x azimuths; a bin's log-likeness is linear in the terms.
        terms = [np.cos(phases), np.sin(phases), levels, -(levels**2) / 2]
        self._terms = np.stack(terms, axis=1).astype(np.float32)

    def vote(self, cues: Cues) -> tuple[float, float, Array]:
        """The azimuth, a confidence from 0 to 1, and the support for each of AZIMUTHS."""
        bins = cues.bins
        level, phase = level_and_phase(bins.moments)
        level, phase = level / _LEVEL_SPREAD, phase * _PHASE_SHARPNESS
        heard = np.stack([phase.real, phase.imag, level, np.ones_like(level)], axis=1)
        match = (heard[:, None] @ self._terms[bins.frequency])[:, 0]
        likeness = np.exp((match - (level**2 / 2 + _PHASE_SHARPNESS)[:, None]).clip(-30))
        votes = np.log(likeness / (likeness.mean(axis=1, keepdims=True) + 0.01) + _STRAY)
        evidence = bins.weight @ votes / (np.linalg.norm(bins.weight) + TINY)
        # The median of the belief: unlike its peak, it does not jump between near-equal humps.
        belief = np.exp((evidence - evidence.max()) / _SOFTNESS)
        azimuth = np.interp(belief.sum() / 2, belief.cumsum() - belief / 2, AZIMUTHS)
        confidence = 1 - np.exp(-max(evidence.max(), 0) / _TELLING_EVIDENCE)
        return float(azimuth), float(confidence), evidence

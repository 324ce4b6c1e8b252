"""The wave itself in each band, and at each sharp peak of the training samples' spectrum.

Power says nothing of how the variables' waves mix. From the waves, neurons can unmix them.
"""

import numpy as np
import scipy

from ...utils.arrays import Array
from ...utils.parallel import parallel_map
from ...utils.simd import CHUNK
from ...utils.whitening import whitening
from .bands import poles_of

MOST_PEAKS = 8
MOST_VARIABLES = 512  # beyond these, the cube has too few neurons for each to be unmixed

_LONGEST_SECONDS = 4  # that a rhythm is expected to keep its phase
_TAPER = 0.125  # of a piece, at each end
_FINER = 4  # than a piece's own frequency resolution
_WIDTH = 0.3  # of a peak's band, as a share of that resolution
_AROUND = 2.5, 3  # the surroundings of a peak, to each side: in hertz, and in resolutions
_LEAST_HEIGHT = 0.1  # above them, as a share
_ERRORS = 2, 4.5  # standard errors: faint peaks count only beside one that noise would not reach
_LEAST_CYCLES = 6
_MOST_SEARCHED = 750_000  # values
_TURN = np.pi * (3 - np.sqrt(5))  # the golden angle, which never meets the same phase again


def find_peaks(standard: Array, rate: float, span: tuple[float, float]) -> Array:
    """Narrow bands, in hertz, at which samples x time x variables have more power than around.

    The labels play no part, so a peak flatters neither a score nor a finding.
    """
    points = min(standard.shape[1] - 1, round(_LONGEST_SECONDS * rate))
    changes, width = np.diff(standard, axis=1), standard.shape[2]
    pieces = changes[:, : changes.shape[1] // points * points].reshape(-1, points, width)
    pieces = pieces[:: -(-pieces.size // _MOST_SEARCHED)].astype(np.float32)
    pieces -= pieces.mean(axis=1, keepdims=True)
    rows = pieces.reshape(-1, width)
    # Whitened, a faint rhythm in a few channels is not drowned by what all of them share.
    pieces = pieces @ whitening(rows.T @ rows).astype(np.float32)
    inward = np.minimum(np.arange(points), np.arange(points)[::-1]) + 0.5
    pieces *= np.minimum(1, inward / (_TAPER * points), dtype=np.float32)[:, None]
    size, resolution = scipy.fft.next_fast_len(_FINER * points, real=True), rate / points

    def power_of(some: Array) -> Array:
        return np.asarray((abs(scipy.fft.rfft(some.swapaxes(1, 2), size)) ** 2).sum(axis=1))

    power = np.concatenate(parallel_map(power_of, np.array_split(pieces, 1 + len(pieces) // CHUNK)))
    hertz = scipy.fft.rfftfreq(size, 1 / rate)
    searched = (hertz >= max(span[0], _LEAST_CYCLES * resolution)) & (hertz <= span[1])
    power = (power / (power[:, searched].sum(axis=1, keepdims=True) + 1e-30)).mean(axis=0)
    reach = int(max(_AROUND[0], _AROUND[1] * resolution) / hertz[1])
    height = power / (scipy.ndimage.median_filter(power, 2 * reach + 1, mode="mirror") + 1e-30) - 1
    faint, clear = np.maximum(_LEAST_HEIGHT, np.divide(_ERRORS, np.sqrt(len(pieces) * width)))
    highest = height == scipy.ndimage.maximum_filter(height, 2 * _FINER + 1)
    peaks = np.flatnonzero(highest & searched & (height > faint) & (height[searched] > clear).any())
    peaks = np.sort(peaks[np.argsort(-height[peaks], kind="stable")[:MOST_PEAKS]])
    return np.asarray(hertz[peaks, None] + _WIDTH * resolution * np.array([-0.5, 0.5]))


def rhythm_poles(bands: Array, peaks: Array, rate: float) -> Array:
    """Three stages x rhythms. A peak has just one, since more would answer too late."""
    wide, narrow = poles_of(bands, rate), poles_of(peaks, rate)
    return np.array([np.append(wide, narrow * (stage == 0)) for stage in range(3)])


def carriers(poles: Array, points: int, pool: int) -> Array:
    """Steps x rhythms: shifts all to one pitch, so that no length of step makes one stand still."""
    steps = np.arange(-(-points // pool))[:, None]
    return np.asarray(np.exp(1j * steps * (_TURN - np.angle(poles[0]) * pool)), np.complex64)

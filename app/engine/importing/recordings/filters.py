"""Re-references, filters and resamples one unbroken stretch of a recording, block by block."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

import numpy as np
import scipy

from ....common.errors import InputError
from ...data.recipe import Signals
from ...utils.arrays import Array

AVERAGE = "average"

_ORDER, _NOTCH_QUALITY = 4, 30


def referenced(blocks: Iterable[Array], reference: str) -> Iterator[Array]:
    """A reference other than the average is the last channel of each block."""
    for block in blocks:
        if reference == AVERAGE:
            yield block - block.mean(axis=0)
        else:
            yield block[:-1] - block[-1] if reference else block


def filtered(blocks: Iterable[Array], signals: Signals, rate: float) -> Iterator[Array]:
    """The filters run forward only, so that no value depends on a later one."""
    if not (signals.high_pass or signals.low_pass or signals.notch):
        yield from blocks
        return
    sections, state = _sections(signals, rate), None
    for block in blocks:
        if np.isnan(block.sum()):
            raise InputError(
                "A recording with missing values cannot be filtered. Turn the filters off."
            )
        if state is None:  # settled at the first value, so that an offset causes no swing
            state = scipy.signal.sosfilt_zi(sections)[:, None] * block[:, :1]
        result, state = scipy.signal.sosfilt(sections, block, zi=state)
        yield result


def resampled(blocks: Iterable[Array], rate: float, wanted: float) -> Iterator[Array]:
    if (ratio := rate_ratio(rate, wanted)) == 1:
        yield from blocks
        return
    whole = np.concatenate(list(blocks), axis=1)
    # The filter's ripple would turn a large offset into a tone.
    level = whole[:, :1].copy()
    whole -= level
    up, down = ratio.as_integer_ratio()
    yield level + scipy.signal.resample_poly(whole, up, down, axis=1, padtype="edge")


def rate_ratio(rate: float, wanted: float) -> Fraction:
    return Fraction(wanted / rate).limit_denominator(10_000)


def _sections(signals: Signals, rate: float) -> Array:
    if (highest := max(signals.high_pass, signals.low_pass, signals.notch)) >= rate / 2:
        raise InputError(
            f"A recording at {rate:g} Hz holds nothing above {rate / 2:g} Hz, so it cannot be "
            f"filtered at {highest:g} Hz. Lower that frequency, or turn the filter off."
        )
    if 0 < signals.low_pass <= signals.high_pass:
        raise InputError("“Keep above” must be lower than “Keep below”. Change one of them.")
    edges = {"highpass": signals.high_pass, "lowpass": signals.low_pass}
    butterworth = partial(scipy.signal.butter, _ORDER, fs=rate, output="sos")
    sections = [butterworth(hertz, kind) for kind, hertz in edges.items() if hertz]
    if signals.notch:
        notch = scipy.signal.iirnotch(signals.notch, _NOTCH_QUALITY, rate)
        sections.append(scipy.signal.tf2sos(*notch))
    return np.concatenate(sections)

"""Follows samples through time, to the values that the population encoder's lines carry.

Three complex one-pole filters in a row make each band, so nothing depends on the future. They run
eight bands at once. Functions that call each other stay in this file, for numba's cache.
"""

from typing import Any, NamedTuple

import numpy as np

from ...utils.arrays import Array, read_only
from ...utils.jit import filling_kernel, kernel_part
from ...utils.simd import filled, load, square_root, store

WAVE_LINES = ("level", "change", "restlessness")
MOST_BANDS = 8

_EIGHT = (0,) * MOST_BANDS
_STAGES = 3
_FILTER = _STAGES * 2 * MOST_BANDS  # numbers that eight filters remember
_TINY = np.float32(1e-20)


class Waves(NamedTuple):
    typical: Array
    scale: Array
    reference: Array
    referenced: bool  # the level too, and not only the bands


class Bands(NamedTuple):
    filters: Array
    gains: Array  # points x bands
    smoothing: float
    partners: Array


class Rhythms(NamedTuple):
    filters: Array
    carriers: Array  # steps x rhythms


class _Scratch(NamedTuple):
    latest: Array  # each variable's value, and its level
    changes: Array  # with and without the reference: 2 x points x variables
    filters: Array
    means: Array  # by variable: its own power, its partners', and their product


def filters_of(poles: Array) -> Array:
    """From stages x bands: a row of coefficients for each eight bands."""
    padded = np.pad(poles, ((0, 0), (0, -poles.shape[1] % MOST_BANDS)))
    parts = np.stack([padded.real, padded.imag, 1 - abs(padded)], axis=1).astype(np.float32)
    rows = parts.reshape(_STAGES * 3, padded.shape[1] // MOST_BANDS, MOST_BANDS).swapaxes(0, 1)
    return np.ascontiguousarray(rows).reshape(len(rows), _STAGES * 3 * MOST_BANDS)


def follow(
    values: Array, lengths: Array, pool: int, waves: Waves, bands: Bands, rhythms: Rhythms
) -> Array:
    """Samples x steps x lines x variables, with `pool` points to a step. NaN is unknown."""
    samples, points, width = values.shape
    first, count = len(WAVE_LINES), bands.gains.shape[1]
    shape = (samples, -(-points // pool), first + 2 * count + rhythms.carriers.shape[1], width)
    lines = np.full(shape, np.nan, np.float32)
    scratch = _Scratch(
        np.empty((2, width)),
        np.empty((2, points, width), np.float32),
        np.empty(width * _FILTER, np.float32),
        np.empty((width + 1) * 3 * MOST_BANDS, np.float32),
    )
    _follow(read_only(values), read_only(lengths), pool, waves, bands, rhythms, scratch, lines)
    power = lines[:, :, first : first + count]
    np.log(power, out=power)
    return lines


@filling_kernel
def _follow(
    values: Array,
    lengths: Array,
    pool: int,
    waves: Waves,
    bands: Bands,
    rhythms: Rhythms,
    scratch: _Scratch,
    lines: Array,
) -> None:
    for sample in range(len(values)):
        own, points = lines[sample], lengths[sample]
        _follow_waves(values[sample], points, pool, waves, scratch, own)
        if len(bands.filters):
            _follow_bands(points, pool, bands, scratch, own)
        for group in range(len(rhythms.filters)):
            _follow_rhythms(points, pool, rhythms, group, scratch, own)


@kernel_part
def _follow_waves(
    sample: Array, points: int, pool: int, waves: Waves, scratch: _Scratch, lines: Array
) -> None:
    """Fills in the three wave lines, and each point's changes. A gap holds the last value."""
    width, changes, reference = sample.shape[1], scratch.changes, waves.reference
    held, before, sharing = scratch.latest[0], scratch.latest[1], 0
    for v in range(width):
        held[v] = before[v] = np.nan
        sharing += reference[v] != 0
    for step in range(-(-points // pool)):
        start, stop = step * pool, min(points, (step + 1) * pool)
        share, now = 1 / (stop - start), lines[step]
        for v in range(width):
            now[0, v] = now[2, v] = 0
        for time in range(start, stop):
            common, levelled, plain = 0.0, changes[0, time], changes[1, time]
            for v in range(width):
                plain[v] = 0
                if not np.isnan(sample[time, v]):
                    value = (sample[time, v] - waves.typical[v]) * waves.scale[v]
                    plain[v], held[v] = 0 if np.isnan(held[v]) else value - held[v], value
                if reference[v] != 0 and not np.isnan(held[v]):
                    common += held[v] / sharing
            for v in range(width):
                level = held[v] - common * reference[v]
                levelled[v] = 0 if np.isnan(before[v]) else level - before[v]
                before[v] = level
                now[0, v] += share * (level if waves.referenced else held[v])
                now[2, v] += share * abs(levelled[v])
        for v in range(width):
            now[1, v] = now[0, v] - lines[max(0, step - 1), 0, v]
            now[2, v] = np.sqrt(now[2, v])


@kernel_part
def _clear(numbers: Array) -> None:
    for at in range(0, len(numbers), MOST_BANDS):
        store(numbers, at, filled(0, load(numbers, at, _EIGHT)))


@kernel_part
def _filter(coefficients: Array, state: Array, changes: Array) -> None:
    """One time point of every variable, through eight bands."""
    zero = filled(0, load(state, 0, _EIGHT))
    for variable in range(len(changes)):
        real, imag = filled(changes[variable], zero), zero
        for stage in range(_STAGES):
            at, of = variable * _FILTER + stage * 2 * MOST_BANDS, stage * 3 * MOST_BANDS
            a, b = load(coefficients, of, _EIGHT), load(coefficients, of + MOST_BANDS, _EIGHT)
            gain = load(coefficients, of + 2 * MOST_BANDS, _EIGHT)
            x, y = load(state, at, _EIGHT), load(state, at + MOST_BANDS, _EIGHT)
            real, imag = a * x - b * y + gain * real, a * y + b * x + gain * imag
            store(state, at, real)
            store(state, at + MOST_BANDS, imag)


@kernel_part
def _output(variable: int) -> int:
    """Where the last stage's real parts lie. The imaginary ones follow."""
    return (variable + 1) * _FILTER - 2 * MOST_BANDS


@kernel_part
def _smoothed(means: Array, place: int, share: Any, value: Any) -> Any:
    mean = load(means, place * MOST_BANDS, _EIGHT)
    mean = mean + share * (value - mean)
    store(means, place * MOST_BANDS, mean)
    return mean


@kernel_part
def _follow_bands(points: int, pool: int, bands: Bands, scratch: _Scratch, lines: Array) -> None:
    """The power in each band, and how far each variable is in step with its partners."""
    state, means, count = scratch.filters, scratch.means, bands.gains.shape[1]
    _clear(state)
    _clear(means)
    zero, spare = load(state, 0, _EIGHT), means[len(means) - 3 * MOST_BANDS :]
    share = filled(bands.smoothing, zero)
    for time in range(points):
        _filter(bands.filters[0], state, scratch.changes[0, time])
        ends, now, gains = (
            (time + 1) % pool == 0 or time == points - 1,
            lines[time // pool],
            bands.gains[time],
        )
        for variable in range(lines.shape[2]):
            at = _output(variable)
            x, y, a, b = load(state, at, _EIGHT), load(state, at + MOST_BANDS, _EIGHT), zero, zero
            for partner in range(bands.partners.shape[1]):
                at = _output(bands.partners[variable, partner])
                a, b = a + load(state, at, _EIGHT), b + load(state, at + MOST_BANDS, _EIGHT)
            own = _smoothed(means, 3 * variable, share, x * x + y * y)
            theirs = _smoothed(means, 3 * variable + 1, share, a * a + b * b)
            both = _smoothed(means, 3 * variable + 2, share, x * a + y * b)
            if ends:
                store(spare, 0, own)
                store(spare, MOST_BANDS, both / (square_root(own * theirs) + filled(_TINY, zero)))
                for band in range(count):
                    power = spare[band] * gains[band]
                    now[len(WAVE_LINES) + band, variable] = power if power > 0 else np.nan
                    now[len(WAVE_LINES) + count + band, variable] = spare[MOST_BANDS + band]


@kernel_part
def _follow_rhythms(
    points: int, pool: int, rhythms: Rhythms, group: int, scratch: _Scratch, lines: Array
) -> None:
    """The wave itself, in one group of eight bands."""
    state, first, count = scratch.filters, group * MOST_BANDS, rhythms.carriers.shape[1]
    _clear(state)
    for time in range(points):
        _filter(rhythms.filters[group], state, scratch.changes[1, time])
        if (time + 1) % pool == 0 or time == points - 1:
            for band in range(min(MOST_BANDS, count - first)):
                carrier = rhythms.carriers[time // pool, first + band]
                now = lines[time // pool, lines.shape[1] - count + first + band]
                for variable in range(len(now)):
                    at = np.uint64(_output(variable) + band)
                    x, y = state[at], state[at + np.uint64(MOST_BANDS)]
                    now[variable] = x * carrier.real - y * carrier.imag

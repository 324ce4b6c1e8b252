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
    changes, lengths = np.empty((2, *values.shape), np.float32), read_only(lengths)
    _follow_waves(read_only(values), lengths, pool, waves, np.empty((2, width)), changes, lines)
    if count:
        state = np.zeros((samples, width * _FILTER), np.float32)
        means = np.zeros((samples, (width + 1) * 3 * MOST_BANDS), np.float32)
        _follow_bands(changes[0], lengths, pool, bands, state, means, lines)
        power = lines[:, :, first : first + count]
        np.log(power, out=power)
    for group in range(len(rhythms.filters)):
        state = np.zeros((samples, width * _FILTER), np.float32)
        _follow_rhythms(changes[1], lengths, pool, rhythms, group, state, lines)
    return lines


@filling_kernel
def _follow_waves(
    values: Array,
    lengths: Array,
    pool: int,
    waves: Waves,
    latest: Array,
    changes: Array,
    lines: Array,
) -> None:
    """Fills in the three wave lines, and each point's change with and without the reference.

    A gap holds the last value.
    """
    width, reference, held, before = values.shape[2], waves.reference, latest[0], latest[1]
    for sample in range(len(values)):
        points, own, sharing = lengths[sample], lines[sample], 0
        for v in range(width):
            held[v] = before[v] = np.nan
            sharing += reference[v] != 0
        for time in range(points):
            step, common, raw = time // pool, 0.0, values[sample, time]
            share, now, fresh = 1 / min(pool, points - step * pool), own[step], time % pool == 0
            levelled, plain = changes[0, sample, time], changes[1, sample, time]
            for v in range(width):
                plain[v] = 0
                if not np.isnan(raw[v]):
                    value = (raw[v] - waves.typical[v]) * waves.scale[v]
                    plain[v], held[v] = 0 if np.isnan(held[v]) else value - held[v], value
                if reference[v] != 0 and not np.isnan(held[v]):
                    common += held[v] / sharing
            for v in range(width):
                level = held[v] - common * reference[v]
                levelled[v] = 0 if np.isnan(before[v]) else level - before[v]
                before[v] = level
                heard = level if waves.referenced else held[v]
                now[0, v] = (0 if fresh else now[0, v]) + share * heard
                now[2, v] = (0 if fresh else now[2, v]) + share * abs(levelled[v])
        for step in range(-(-points // pool)):
            for v in range(width):
                own[step, 1, v] = own[step, 0, v] - own[max(0, step - 1), 0, v]
                own[step, 2, v] = np.sqrt(own[step, 2, v])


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


@filling_kernel
def _follow_bands(
    changes: Array,
    lengths: Array,
    pool: int,
    bands: Bands,
    states: Array,
    smoothed: Array,
    lines: Array,
) -> None:
    """The power in each band, and how far each variable is in step with its partners."""
    count, zero = bands.gains.shape[1], load(states[0], 0, _EIGHT)
    share, tiny = filled(bands.smoothing, zero), filled(_TINY, zero)
    for sample in range(len(changes)):
        state, means = states[sample], smoothed[sample]
        spare = means[len(means) - 3 * MOST_BANDS :]
        for time in range(lengths[sample]):
            _filter(bands.filters[0], state, changes[sample, time])
            ends = (time + 1) % pool == 0 or time == lengths[sample] - 1
            now, gains = lines[sample, time // pool], bands.gains[time]
            for variable in range(changes.shape[2]):
                at, a, b = _output(variable), zero, zero
                x, y = load(state, at, _EIGHT), load(state, at + MOST_BANDS, _EIGHT)
                for partner in range(bands.partners.shape[1]):
                    at = _output(bands.partners[variable, partner])
                    a, b = a + load(state, at, _EIGHT), b + load(state, at + MOST_BANDS, _EIGHT)
                own = _smoothed(means, 3 * variable, share, x * x + y * y)
                theirs = _smoothed(means, 3 * variable + 1, share, a * a + b * b)
                both = _smoothed(means, 3 * variable + 2, share, x * a + y * b)
                if ends:
                    store(spare, 0, own)
                    store(spare, MOST_BANDS, both / (square_root(own * theirs) + tiny))
                    for band in range(count):
                        power = spare[band] * gains[band]
                        now[len(WAVE_LINES) + band, variable] = power if power > 0 else np.nan
                        now[len(WAVE_LINES) + count + band, variable] = spare[MOST_BANDS + band]


@filling_kernel
def _follow_rhythms(
    changes: Array,
    lengths: Array,
    pool: int,
    rhythms: Rhythms,
    group: int,
    states: Array,
    lines: Array,
) -> None:
    """The wave itself, in one group of eight bands."""
    first, count = group * MOST_BANDS, rhythms.carriers.shape[1]
    for sample in range(len(changes)):
        state = states[sample]
        for time in range(lengths[sample]):
            _filter(rhythms.filters[group], state, changes[sample, time])
            if (time + 1) % pool == 0 or time == lengths[sample] - 1:
                for band in range(min(MOST_BANDS, count - first)):
                    carrier = rhythms.carriers[time // pool, first + band]
                    now = lines[sample, time // pool, lines.shape[2] - count + first + band]
                    for variable in range(len(now)):
                        at = np.uint64(_output(variable) + band)
                        x, y = state[at], state[at + np.uint64(MOST_BANDS)]
                        now[variable] = x * carrier.real - y * carrier.imag

"""Notices samples that are overlapping windows of one series, and puts them back in time order."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..utils.arrays import Array, slices

_KEY_ROWS = 3
_LEAST_DISTINCT_VALUES = 6  # fewer could repeat by chance
_MOST_CANDIDATES = 8
_MOST_SHORT_STRIDE = 64
_BATCH_VALUES, _SIEVE_BITS = 200_000, 22
_SURE = 4  # standard errors


@dataclass(frozen=True)
class Overlap:
    series: Array  # which series each sample was cut from
    start: Array  # its first time point in that series


def find_overlap(values: Array, lengths: Array) -> Overlap | None:
    """Links each sample to one in which its beginning is found."""
    count, steps, _ = values.shape
    if steps <= _KEY_ROWS:
        return None
    firsts = _run_keys(values[:, :_KEY_ROWS])[:, 0]
    samples, shifts, runs = _occurrences(values, openings := np.unique(firsts))
    if len(runs) == len(openings) == count:
        return None
    places: dict[int, list[tuple[int, int]]] = defaultdict(list)
    # Smaller shifts come first: they share the most rows, and so are the surest.
    for hit in np.lexsort((samples, shifts)):
        if len(found := places[runs[hit]]) < _MOST_CANDIDATES:
            found.append((samples[hit], shifts[hit]))

    bits = values.view(np.uint64)
    links: list[list[tuple[int, int]]] = [[] for _ in range(count)]
    for later in range(count):
        for earlier, shift in places[firsts[later]]:
            shared = min(lengths[earlier] - shift, lengths[later])
            if (
                earlier != later
                and np.array_equal(bits[earlier, shift : shift + shared], bits[later, :shared])
                and _is_telling(values[later, :shared])
            ):
                links[earlier].append((later, shift))
                links[later].append((earlier, -shift))
                if shift:
                    break
    return _chains(links) if any(links) else None


def _occurrences(values: Array, wanted: Array) -> list[Array]:
    """The sample, time point and key of each run of rows that is wanted. It works in batches."""
    sieve, found = np.zeros(2**_SIEVE_BITS, bool), []
    sieve[wanted >> (64 - _SIEVE_BITS)] = True  # rules out most runs much faster than a search
    for batch in slices(len(values), _BATCH_VALUES // values[0].size):
        runs = _run_keys(values[batch])
        samples, shifts = np.nonzero(sieve[runs >> (64 - _SIEVE_BITS)])
        keys = runs[samples, shifts]
        hits = wanted[np.searchsorted(wanted, keys) % len(wanted)] == keys
        found.append((batch.start + samples[hits], shifts[hits], keys[hits]))
    return list(map(np.concatenate, zip(*found, strict=True)))


def _run_keys(values: Array) -> Array:
    keys, starts = _row_keys(values), values.shape[1] - _KEY_ROWS + 1
    return np.asarray(sum(keys[:, i : starts + i] * np.uint64(2 * i + 1) for i in range(_KEY_ROWS)))


def _row_keys(values: Array) -> Array:
    """One whole number for each time point, equal where the rows are equal."""
    bits = values.view(np.uint64)
    mixers = np.random.default_rng(0).integers(2**63, size=values.shape[2], dtype=np.uint64) | 1
    keys = np.empty(values.shape[:2], np.uint64)
    for batch in slices(len(values), 64):
        keys[batch] = (bits[batch] ^ (bits[batch] >> 32)) @ mixers
    return keys


def _is_telling(rows: Array) -> bool:
    """Whether the rows vary enough, over time, for a match to be no accident."""
    changes = np.diff(np.sort(rows[:64], axis=0), axis=0) > 0
    return bool(changes.sum() >= _LEAST_DISTINCT_VALUES)


def _chains(links: list[list[tuple[int, int]]]) -> Overlap:
    series, start = np.full(len(links), -1), np.zeros(len(links), np.int64)
    for number, root in enumerate(root for root in range(len(links)) if series[root] < 0):
        series[root], members = number, [root]
        for member in members:
            for other, shift in links[member]:
                if series[other] < 0:
                    series[other], start[other] = number, start[member] + shift
                    members.append(other)
        start[members] -= start[members].min()
    return Overlap(series, start)


def find_sequence(values: Array, lengths: Array) -> Overlap | None:
    """Samples that each begin about where the one before them in the file began or ended."""
    count, steps, _ = values.shape
    for stride in range(1, min(steps, _MOST_SHORT_STRIDE)):
        same = (values[1:, 0] == values[:-1, stride]).all(axis=1)
        if same.mean() > 0.9 > (values[1:, 0] == values[:-1, 0]).all(axis=1).mean() + 0.4:
            return Overlap(np.zeros(count, int), stride * np.arange(count))
    first, last = values[:, 0], values[np.arange(count), lengths - 1]
    strangers = np.random.default_rng(0).permutation(count)
    nearer = abs(first[1:] - last[:-1]) < abs(first[1:] - last[strangers[1:]])
    # By chance, a neighbour is the nearer half of the time.
    if (nearer.mean(axis=0) > 0.5 + _SURE / 2 / np.sqrt(count)).any():
        return Overlap(np.zeros(count, int), lengths.cumsum() - lengths)
    return None


def are_end_to_end(values: Array, lengths: Array) -> bool:
    """Whether each sample begins nearer to where the one before it ended than the other way round.

    What two neighbours merely have in common, such as a class or a subject, favours neither way.
    """
    if values.shape[1] < 2:
        return False
    first, last = values[:, 0], values[np.arange(len(values)), lengths - 1]
    nearer = np.nan_to_num(np.sign(abs(first[:-1] - last[1:]) - abs(first[1:] - last[:-1])))
    votes = nearer.sum(axis=1)
    return bool(votes.sum() > _SURE * np.sqrt((votes**2).sum()) and nearer.mean() > 0.2)


def unbroken_series(values: Array, lengths: Array) -> Array:
    """A new series begins at a jump far larger than the steps within samples."""
    steps = np.nan_to_num(np.diff(values[:, :_MOST_SHORT_STRIDE], axis=1)) ** 2
    usual = steps.mean(axis=(0, 1)) + 1e-300
    jumps = (values[1:, 0] - values[np.arange(len(values)), lengths - 1][:-1]) ** 2
    bar = 2 * np.quantile((steps / usual).sum(axis=2), 0.999)
    return np.append(0, np.cumsum(np.nansum(jumps / usual, axis=1) > bar))

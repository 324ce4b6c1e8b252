"""Recognises samples again: in another order, among others, or cut into other windows."""

import numpy as np

from ..utils.arrays import Array, slices
from .dataset import Dataset

_SAMPLES = 32
_RUN = 12  # consecutive values of one variable
_LEAST_DISTINCT = 8  # fewer could recur by chance in other data
_BATCH = 256


def fingerprints_of(dataset: Dataset) -> str:
    """Hashes of a few samples, and of a few short runs of values. No value can be read back."""
    random = np.random.default_rng(0)
    some = dataset.values[random.permutation(len(dataset))[:_SAMPLES]]
    telling = np.array([len(np.unique(sample)) > _LEAST_DISTINCT for sample in some])
    hashes = _of_samples(some[telling] if telling.any() else some).tolist()
    for sample in [*some, *_unbroken(dataset) * _SAMPLES]:
        if len(sample) < _RUN:
            continue
        start = random.integers(len(sample) - _RUN + 1)
        run = sample[start : start + _RUN, random.integers(sample.shape[1])]
        if len(np.unique(run)) >= _LEAST_DISTINCT and not np.isnan(run).any():
            hashes.append(_of_runs(run[None, :, None]).item())
    return " ".join(f"{each:x}" for each in hashes)


def holds_any(dataset: Dataset, fingerprints: str) -> bool:
    wanted = np.array([int(each, 16) for each in fingerprints.split()], np.uint64)
    if any(np.isin(_of_runs(each[None]), wanted).any() for each in _unbroken(dataset)):
        return True
    return any(
        np.isin(hashed(dataset.values[batch]), wanted).any()
        for hashed in (_of_samples, _of_runs)
        for batch in slices(len(dataset), _BATCH)
    )


def _unbroken(dataset: Dataset) -> list[Array]:
    """What windows that are too short for a run were cut from, as time x variables."""
    if dataset.timeline is None or dataset.values.shape[1] >= _RUN:
        return []
    history = [] if dataset.history is None else [dataset.history.values[:, None]]
    return [dataset.values[:, -1], *history]


def _bits(values: Array) -> Array:
    """Single precision, so that a copy saved that way is the same. A gap or padding is 0."""
    return np.nan_to_num(values.astype(np.float32)).view(np.uint32).astype(np.uint64)


def _mixers(count: int) -> Array:
    return np.random.default_rng(0).integers(2**63, size=count, dtype=np.uint64) | 1


def _of_samples(values: Array) -> Array:
    bits = _bits(values).reshape(len(values), -1)
    return np.asarray(bits @ _mixers(bits.shape[1]))


def _of_runs(values: Array) -> Array:
    bits, starts = _bits(values), max(0, values.shape[1] - _RUN + 1)
    return np.asarray(sum(bits[:, n : n + starts] * each for n, each in enumerate(_mixers(_RUN))))

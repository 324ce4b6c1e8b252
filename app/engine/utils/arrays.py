"""What the engine's values share: one array type, and arrays that cannot be changed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def read_only(array: Array) -> Array:
    """A contiguous view that refuses writes. The caller's own array stays writable."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


class ReadOnly:
    """Base of frozen dataclasses, so that their arrays are frozen too."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                object.__setattr__(self, name, read_only(value))


def slices(total: int, size: int) -> list[slice]:
    """Successive parts of this size, and a last one with what is left. None is empty."""
    size = max(1, size)
    return [slice(start, min(total, start + size)) for start in range(0, total, size)]


def outline(times: Array, values: Array, most: int) -> tuple[Array, Array]:
    """Rows x time, cut down to the lowest and highest of each few points, so no spike is lost."""
    if len(times) <= most:
        return times, values
    edges = np.arange(0, len(times), -(-2 * len(times) // most))
    ends = [each.reduceat(values, edges, axis=1) for each in (np.fmin, np.fmax)]
    return times[edges].repeat(2), np.stack(ends, axis=2).reshape(len(values), -1)


def turns_of(kinds: Array) -> Array:
    """How many of its kind come before each."""
    order = kinds.argsort(kind="stable")
    return (np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order]))[order.argsort()]


def squared_t(gains: Array) -> float:
    """How surely the mean of independent gains lies above 0."""
    return float(max(0.0, gains.mean()) ** 2 * (len(gains) - 1) / (gains.var() + 1e-300))

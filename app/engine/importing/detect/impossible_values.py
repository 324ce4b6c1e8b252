"""Points out values that stand far apart from all the others of their variable."""

import numpy as np

from ....common.errors import listing
from ...data.dataset import Dataset
from ...utils.arrays import Array

_SAMPLED = 20_000
_GAP = 1.5  # times the range of all the values before it
_LEAST_DISTINCT = 8


def impossible_values(dataset: Dataset, naming_samples: bool = True) -> list[str]:
    """A long tail thins out by degrees. A slip of the finger or of the unit leaves a wide gap."""
    if dataset.sampling_rate:  # artefacts are usual in recordings, which have "Reject above"
        return []
    rows = dataset.values.reshape(-1, len(dataset.variables))
    some = rows[np.random.default_rng(0).integers(len(rows), size=min(len(rows), _SAMPLED))]
    lowest, highest, found = np.fmin.reduce(rows), np.fmax.reduce(rows), []
    for variable, name in enumerate(dataset.variables):
        known = some[~np.isnan(some[:, variable]), variable]
        low, high = np.quantile(known, [0.1, 0.9], method="nearest") if len(known) else (0, 0)
        beyond = max(low - lowest[variable], highest[variable] - high)
        if beyond <= _GAP * (high - low) or len(np.unique(known)) < _LEAST_DISTINCT or low == high:
            continue
        column = rows[:, variable]
        low, high = -_edge(-column, -high, -low), _edge(column, low, high)
        if len(odd := np.flatnonzero((column < low) | (column > high))):
            sample = dataset.sample_names[odd[0] // dataset.values.shape[1]]
            where = f" in {sample}" * naming_samples
            found.append(f"{name} is {column[odd[0]]:g}{where} (others: {low:g} to {high:g})")
    if not found:
        return []
    return [
        f"Check for impossible values: {listing(found, 4)}. Correct them, or name them as missing."
    ]


def _edge(column: Array, low: float, high: float) -> float:
    """The highest value before the first wide gap."""
    tail = np.unique(column[column >= high])
    gaps = np.flatnonzero(np.diff(tail) > _GAP * (tail[:-1] - low))
    return float(tail[gaps[0] if len(gaps) else -1])

"""Where samples lie in a panel. No window spans two series or a break in time."""

from dataclasses import dataclass, field, fields, replace

import numpy as np

from ...utils.arrays import Array
from .align import Panel


@dataclass(frozen=True)
class Cuts:
    """Where each sample lies among a panel's steps."""

    first: Array
    last: Array
    due: Array  # when the target becomes known
    targets: Array | None = None
    sets: Array | None = None  # samples that belong together
    static: dict[str, Array] = field(default_factory=dict)
    prevalence: float | None = None  # of cases among all times, where controls are only a few
    thresholds: Array | None = None  # where they differ from sample to sample
    ahead: Array | None = None  # steps to the target, in a sliding window
    length: int | None = None  # if it is fixed, a shorter stretch is its end

    def __getitem__(self, kept: Array) -> "Cuts":
        arrays = {part.name: getattr(self, part.name) for part in fields(self)}
        static = {name: column[kept] for name, column in self.static.items()}
        return replace(self, static=static, **{k: v[kept] for k, v in arrays.items() if np.ndim(v)})


def unbroken_runs(panel: Panel, longest_gap: int) -> Array:
    """For each step, the first step of its run. Inside a break, that lies ahead of it."""
    series = panel.steps.series
    firsts = np.searchsorted(series, np.arange(len(panel.names)))[series]
    if panel.recorded.all():
        return firsts
    places = np.arange(len(series))
    behind = np.maximum.accumulate(np.where(panel.recorded, places, -1))
    ahead = np.minimum.accumulate(np.where(panel.recorded, places, len(places))[::-1])[::-1]
    broken = ahead - behind - 1 > longest_gap
    return np.maximum.accumulate(np.where(broken, places + 1, firsts))


def count_breaks(panel: Panel, runs: Array) -> int:
    empty = np.flatnonzero(~panel.recorded[:-1])
    return int(np.count_nonzero((runs[empty] > empty) & panel.recorded[empty + 1]))

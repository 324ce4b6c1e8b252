"""Repeats the importance with other seeds, to show how much of it is an accident of wiring."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..snn.settings import Settings
from ..snn.wiring.graph_matching import correlations
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from .importance import find_importance

VARIABLES, TIMES = "variables", "times"
SEEDS = 3
_STABLE, _PARTLY = 0.8, 0.5


@stored("stability")
@dataclass(frozen=True)
class StabilityResult(ReadOnly):
    key: str
    title: str
    unit: str
    names: tuple[str, ...]
    values: Array  # seeds x names
    untrained: Array | None = None  # in studies of 0.1: the same, before the cubes learned

    @property
    def agreement(self) -> float:
        """The mean correlation between seeds."""
        between = correlations(self.values.T)[np.triu_indices(len(self.values), 1)]
        return float(between.mean()) if len(self.names) > 2 else np.nan

    @property
    def leader(self) -> tuple[str, int]:
        """What comes first on average, and with how many seeds it does."""
        first = int(self.values.mean(axis=0).argmax())
        return self.names[first], int((self.values.argmax(axis=1) == first).sum())

    @property
    def verdict(self) -> str:
        agreement = self.agreement
        if np.isnan(agreement):
            agreement = float(self.leader[1] == len(self.values))
        if agreement < _PARTLY or not np.ptp(self.values, axis=1).any():
            return "Changes with the seed: do not report it"
        words = "Stable" if agreement >= _STABLE else "Partly stable"
        if self.untrained is not None:
            pair = np.column_stack([self.values.mean(axis=0), self.untrained.mean(axis=0)])
            if correlations(pair)[0, 1] >= _STABLE:
                return f"{words}, but already there before learning"
        return words


def repeat_importance(
    dataset: Dataset, settings: Settings, seeds: int = SEEDS, progress: Progress = SILENT
) -> tuple[StabilityResult, ...]:
    runs = [
        _importances(
            dataset,
            settings.changed({"seed": (settings.seed + n) % 2**31}),
            progress.part(1 / seeds),
        )
        for n in range(seeds)
    ]
    return tuple(
        replace(same[0], values=np.array([one.values for one in same]))
        for same in zip(*runs, strict=True)
    )


def _importances(dataset: Dataset, settings: Settings, progress: Progress) -> list[StabilityResult]:
    names, importance = dataset.variables, find_importance(dataset, settings, progress)
    spans = pairwise(importance.edges)
    target = dataset.values.shape[1] - 1 + dataset.forecast.horizon if dataset.forecast else None
    times = tuple(dataset.time_axis.span(start, stop, target) for start, stop in spans)
    return [
        StabilityResult(
            VARIABLES, "Importance of variables", "Rise in error", names, importance.variables
        ),
        StabilityResult(TIMES, "Importance of times", "Rise in error", times, importance.windows),
    ]

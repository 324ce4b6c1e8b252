"""Repeats the findings with other seeds, so that no accident of wiring is taken for a result."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..model import stages
from ..snn.settings import Settings
from ..snn.wiring.graph_matching import correlations
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from .class_contrast import contrast_classes
from .importance import find_importance
from .inspector import CubeInspector

VARIABLES, TIMES = "Importance of variables", "Importance of times"
SEEDS = 3
_STABLE, _PARTLY = 0.8, 0.5


@stored("stability")
@dataclass(frozen=True)
class StabilityResult(ReadOnly):
    title: str
    unit: str
    names: tuple[str, ...]
    values: Array  # seeds x names
    untrained: Array | None = None  # the same, from the cubes before they learned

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


def repeat_findings(
    dataset: Dataset, settings: Settings, seeds: int = SEEDS, progress: Progress = SILENT
) -> tuple[StabilityResult, ...]:
    runs = [
        _findings(
            dataset,
            settings.changed({"seed": (settings.seed + n) % 2**31}),
            progress.part(1 / seeds),
        )
        for n in range(seeds)
    ]
    return tuple(
        StabilityResult(
            same[0].title,
            same[0].unit,
            same[0].names,
            np.array([one.values for one in same]),
            None if same[0].untrained is None else np.array([one.untrained for one in same]),
        )
        for same in zip(*runs, strict=True)
    )


def _findings(dataset: Dataset, settings: Settings, progress: Progress) -> list[StabilityResult]:
    names, importance = dataset.variables, find_importance(dataset, settings, progress.part(0.8))
    spans = pairwise(importance.edges)
    target = dataset.values.shape[1] - 1 + dataset.forecast.horizon if dataset.forecast else None
    times = tuple(dataset.time_axis.span(start, stop, target) for start, stop in spans)
    findings = [
        StabilityResult(VARIABLES, "Rise in error", names, importance.variables),
        StabilityResult(TIMES, "Rise in error", times, importance.windows),
    ]
    progress = progress.part(0.2, "Repeating the network analysis")
    wired = stages.initialise(stages.encode(dataset, settings), settings, progress.part(0.2))
    trained = stages.train_cube(wired, settings, progress.part(0.4))
    after, before = (CubeInspector(w.cube, names, settings, w.encoded) for w in (trained, wired))
    pairs = tuple(f"{one} – {other}" for one, other in combinations(names, 2))
    upper = np.triu_indices(len(names), 1)
    for basis, words in (("weight", "weight"), ("spike", "spikes")):
        now, then = after.clusters(basis), before.clusters(basis)  # type: ignore[arg-type]
        findings.append(
            StabilityResult(
                f"Cluster sizes by {words}", "Share of neurons", names, now.shares, then.shares
            )
        )
        if pairs:
            title = f"Interactions by {words}"
            findings.append(
                StabilityResult(
                    title, "Total interaction", pairs, now.total[upper], then.total[upper]
                )
            )
    if len(dataset.classes) > 1:
        first, second = dataset.classes[:2]
        contrast = contrast_classes(wired, settings, (first, second), progress.part(0.4))
        title = f"Difference between {first} and {second}"
        findings.append(
            StabilityResult(title, "Summed difference in weight", names, contrast.by_variable)
        )
    return findings

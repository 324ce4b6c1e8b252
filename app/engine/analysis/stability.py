"""Repeats the findings with other seeds, so that no accident of wiring is taken for a result."""

from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..model.pipeline import Pipeline
from ..snn.settings import Settings
from ..snn.wiring.graph_matching import correlations
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored
from .class_contrast import contrast_classes
from .importance import find_importance
from .inspector import Basis, CubeInspector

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
        replace(
            same[0],
            values=np.array([one.values for one in same]),
            untrained=None if same[0].untrained is None else np.array([r.untrained for r in same]),
        )
        for same in zip(*runs, strict=True)
    )


def _findings(dataset: Dataset, settings: Settings, progress: Progress) -> list[StabilityResult]:
    names, importance = dataset.variables, find_importance(dataset, settings, progress.part(0.8))
    spans = pairwise(importance.edges)
    target = dataset.values.shape[1] - 1 + dataset.forecast.horizon if dataset.forecast else None
    times = tuple(dataset.time_axis.span(start, stop, target) for start, stop in spans)
    findings = [
        StabilityResult(
            VARIABLES, "Importance of variables", "Rise in error", names, importance.variables
        ),
        StabilityResult(TIMES, "Importance of times", "Rise in error", times, importance.windows),
    ]
    progress = progress.part(0.2, "Repeating the network analysis")
    pipeline = Pipeline(dataset, settings)
    trained, wired = pipeline.trained(progress.part(0.6)), pipeline.wired()
    after, before = (CubeInspector(w.cube, names, settings, w.encoded) for w in (trained, wired))
    pairs = tuple(f"{one} – {other}" for one, other in combinations(names, 2))
    upper = np.triu_indices(len(names), 1)
    bases: dict[Basis, str] = {"weight": "weight", "spike": "spikes"}
    for basis, words in bases.items():
        now, then = after.clusters(basis), before.clusters(basis)
        sizes = (f"Cluster sizes by {words}", "Share of neurons", names)
        findings.append(StabilityResult(f"clusters.{basis}", *sizes, now.shares, then.shares))
        if pairs:
            links = (f"Interactions by {words}", "Total interaction", pairs)
            totals = (now.total[upper], then.total[upper])
            findings.append(StabilityResult(f"interactions.{basis}", *links, *totals))
    if len(dataset.classes) > 1:
        first, second = dataset.classes[:2]
        contrast = contrast_classes(wired, settings, (first, second), progress.part(0.4))
        title, unit = f"Difference between {first} and {second}", "Summed difference in weight"
        findings.append(StabilityResult("contrast", title, unit, names, contrast.by_variable))
    return findings

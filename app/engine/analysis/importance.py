"""Which variables and which times matter: how much worse predictions get without them."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..evaluation.cross_validation import plan_validation
from ..evaluation.splits import Fold
from ..model.model import points_in
from ..model.pipeline import Pipeline
from ..model.training_samples import training_samples
from ..snn.readouts.targets import y_of
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import parallel_map

_WINDOWS = 8
_MOST_TESTED = 160  # in each fold
_MOST_REMEMBERED = 1200  # steps of each sample's past: over three years of days


@dataclass(frozen=True)
class Importance(ReadOnly):
    """Rises in squared error, as shares of the error of always giving the average answer."""

    variables: Array
    windows: Array
    edges: Array  # of the windows, in time points


def find_importance(
    dataset: Dataset, settings: Settings, progress: Progress = SILENT
) -> Importance:
    """One variable or stretch of time is swapped between held-out samples, in every fold."""
    # A fold of one sample has nobody to swap with.
    scheme = "ratio" if settings.validation.scheme == "ratio" else "folds"
    plan = plan_validation(dataset, settings.changed({"validation.scheme": scheme}))
    settings, answers, width = plan.settings, y_of(dataset), len(dataset.variables)
    length = settings.encoding.training_length
    points = points_in(length, dataset.values.shape[1])
    edges = np.unique(np.linspace(0, points, _WINDOWS + 1).round().astype(int))
    parts: list[Any] = [np.s_[:, :, variable] for variable in range(width)]
    parts += [np.s_[:, start:stop, :] for start, stop in pairwise(edges)]
    share = progress.part(1 / len(plan.split.folds), "Swapping variables and times")

    def rises(fold: Fold) -> Array:
        model = Pipeline(training_samples(dataset, settings, fold[0]), settings).model(
            share.part(0.3)
        )
        chosen = settings.random("importance").permutation(fold[1])[:_MOST_TESTED]
        test = dataset[chosen]
        donors = dataset.values[np.roll(chosen, 1) if len(chosen) > 1 else fold[0][:1]]
        within = np.arange(test.values.shape[1])[:, None] < test.lengths[:, None, None]

        def error(part: Any) -> float:
            values = test.values.copy()
            if part is not None:
                values[part] = np.where(within, donors, np.nan)[part]
            said = model.predict_all(
                _with_values(test, values), length, share.part(0.7 / (len(parts) + 1))
            )
            return float(((said.in_classes(dataset.classes).outputs - answers[chosen]) ** 2).sum())

        errors = np.array([error(part) for part in (None, *parts)])
        return np.append(errors[1:] - errors[0], len(chosen))

    totals = np.sum(parallel_map(rises, plan.split.folds), axis=0)
    scaled = totals[:-1] / totals[-1] / answers.var(axis=0).sum()
    return Importance(scaled[:width], scaled[width:], edges)


def _with_values(samples: Dataset, values: Array) -> Dataset:
    """A forecast also reads the target from its history, which must then tell the same story."""
    timeline, followed = samples.timeline, samples.forecast.variable if samples.forecast else None
    if timeline is not None and timeline.history is not None and followed is not None:
        most = max(_MOST_REMEMBERED, values.shape[1])
        own = timeline.history.ending_in(np.asarray(timeline.step), values[:, :, followed], most)
        timeline = replace(timeline, history=own, step=own.bounds[1:] - 1)
    return replace(samples, values=values, timeline=timeline)

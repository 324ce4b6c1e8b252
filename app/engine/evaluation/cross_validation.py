"""Validates a model beside its baselines, on the same folds."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...common.errors import listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.targets import class_numbers
from ..model.model import Prediction
from ..snn.readouts.targets import require_learnable
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import plain_blas
from ..utils.stored import stored
from .executors import LOCAL, Workers, within_memory
from .fit_and_score import MODEL, Comparison, run_fold
from .metrics import Scorer, main_score_name
from .splits import Split, split_samples
from .verdict import stdp_verdict, verdict


@stored("scores")
@dataclass(frozen=True)
class MethodScores(ReadOnly):
    """How one method did."""

    name: str
    outputs: Array  # for the tested samples
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float] | None]


@stored("evaluation")
@dataclass(frozen=True)
class Evaluation(ReadOnly):
    """How a model and its baselines did on held-out samples."""

    split: str  # in words
    resampled: str  # what the intervals resample
    tested: Array  # positions in the data set
    truth: Array  # labels or values of the tested samples
    classes: tuple[str, ...]
    positive: int
    model: MethodScores
    baselines: tuple[MethodScores, ...]
    confusion: Array | None
    verdict: str
    notes: tuple[str, ...]
    stdp_verdict: str  # empty unless the cube without STDP was scored

    @property
    def prediction(self) -> Prediction:
        return Prediction(self.model.outputs, self.classes)

    @property
    def main_score(self) -> str:
        return main_score_name(bool(self.classes))

    def roc_curves(self) -> list[tuple[str, Array, Array, float]]:
        """Name, false-alarm rates, hit rates and area, for each class against the rest."""
        from sklearn.metrics import auc, roc_curve

        curves = []
        for number in [self.positive] if len(self.classes) == 2 else range(len(self.classes)):
            members = self.truth == self.classes[number]
            if 0 < members.sum() < len(members):
                alarms, hits, _ = roc_curve(members, self.model.outputs[:, number])
                curves.append((self.classes[number], alarms, hits, float(auc(alarms, hits))))
        return curves


@dataclass(frozen=True)
class ValidationPlan:
    """The data as they will be split."""

    dataset: Dataset
    split: Split
    notes: tuple[str, ...]

    def pooled(self, by_fold: list[Array]) -> Array:
        """The folds' outputs in the order of the tested samples."""
        order = np.argsort(np.concatenate([test for _, test in self.split.folds]))
        return np.asarray(np.concatenate(by_fold)[order])

    def scorer(self, targets: Array | None = None) -> Scorer:
        tested, classes = self.split.tested, self.dataset.classes
        truth = (self.dataset.known_targets if targets is None else targets)[tested]
        return Scorer(
            truth=class_numbers(truth, classes) if classes else truth,
            class_count=len(classes),
            positive=self.dataset.positive,
            units=np.unique(self.split.units[tested], return_inverse=True)[1],
            by_subject=self.split.unit_name == "subjects"
            and self.dataset.cluster_count < len(self.dataset),
        )


def plan_validation(dataset: Dataset, settings: Settings) -> ValidationPlan:
    require_learnable(dataset)
    split = split_samples(dataset, settings.validation, settings.seed)
    notes = [dataset.inferred] if dataset.inferred else []
    if dataset.classes:
        labels = dataset.known_targets
        unseen = Counter(
            label
            for train, test in split.folds
            for label in np.setdiff1d(labels[test], labels[train])
        )
        if unseen:
            notes.append(
                f"Some folds had no training sample of {listing(unseen)}, so could not predict it. "
                "Add more subjects or samples of each class."
            )
    return ValidationPlan(dataset, split, tuple(notes))


def evaluate(
    dataset: Dataset,
    settings: Settings,
    comparison: Comparison = Comparison.BASIC,
    progress: Progress = SILENT,
    workers: Workers = LOCAL,
) -> Evaluation:
    """Scores fresh models on held-out samples, beside baselines. Read the result's `verdict`."""
    progress = progress.part(1, "Validating")
    progress.advance(0)
    workers = within_memory(workers, dataset, settings)
    plan = plan_validation(dataset, settings)
    work = partial(run_fold, settings=settings, comparison=comparison)
    by_fold = workers.map(work, plan.dataset, plan.split.folds, progress)
    return scored(plan, by_fold, settings.seed)


@plain_blas()
def scored(plan: ValidationPlan, by_fold: list[dict[str, Array]], seed: int) -> Evaluation:
    """From each fold's outputs, by method."""
    scorer, split, classes = plan.scorer(), plan.split, plan.dataset.classes
    weights = scorer.weights(seed)
    outputs = {name: plan.pooled([fold[name] for fold in by_fold]) for name in by_fold[0]}
    resamples = {name: scorer.scores(found, weights) for name, found in outputs.items()}
    results = {
        name: MethodScores(
            name,
            outputs[name],
            {score: float(values[0]) for score, values in scores.items()},
            {score: scorer.interval(score, values) for score, values in scores.items()},
        )
        for name, scores in resamples.items()
    }
    return Evaluation(
        split=split.description,
        resampled=split.unit_name,
        tested=split.tested,
        truth=plan.dataset.known_targets[split.tested],
        classes=classes,
        positive=scorer.positive,
        model=results[MODEL],
        baselines=tuple(result for name, result in results.items() if name != MODEL),
        confusion=scorer.confusion(outputs[MODEL]) if classes else None,
        verdict=verdict(resamples, scorer, split.unit_name),
        notes=plan.notes,
        stdp_verdict=stdp_verdict(resamples, scorer),
    )

"""Validates a model beside its baselines, on the same folds."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ..data.dataset import CONFOUNDED, Dataset, require_dataset
from ..data.targets import class_numbers
from ..events.course import courses_of
from ..events.scoring import EventScore
from ..model.prediction import Prediction
from ..model.prevalence import real_prevalence
from ..snn.readouts.targets import require_learnable
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import plain_blas
from ..utils.stored import stored
from .executors import LOCAL, Workers, within_memory
from .fit_and_score import MODEL, Comparison, run_fold, tested_length
from .intervals import CROSS_VALIDATED, Interval
from .metrics import Scorer, confusion_of, main_score_name
from .splits import Split, split_samples
from .tuned import SET_ASIDE, untuned
from .verdict import Contest

SHORTENED = "The model was given only the first"


@stored("scores")
@dataclass(frozen=True)
class MethodScores(ReadOnly):
    """How one method did."""

    name: str
    prediction: Prediction  # for the tested samples
    scores: dict[str, float]
    intervals: dict[str, Interval | None]
    lead: Interval | None = None  # of a baseline: how much better the model's main score is

    @property
    def outputs(self) -> Array:
        """Probabilities, or one column of values."""
        return self.prediction.outputs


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
    subjects: Array | None = None  # of the tested samples, numbered, if each has one answer
    corrected: bool = False  # its intervals; those of version 0.1 were a plain bootstrap
    events: EventScore | None = None  # where the epochs of recordings amount to events

    @property
    def prediction(self) -> Prediction:
        return self.model.prediction

    @property
    def main_score(self) -> str:
        return main_score_name(bool(self.classes))

    def by_subject(self) -> "Evaluation | None":
        """The model's answers with a row for each subject, whose first sample is `tested`."""
        if self.subjects is None:
            return None
        first = np.unique(self.subjects, return_index=True)[1]
        said, truth, count = (
            self.prediction.by_owner(self.subjects),
            self.truth[first],
            len(self.classes),
        )
        confusion = None
        if self.classes:
            confusion = confusion_of(class_numbers(truth, self.classes), said.chosen, count)
        model = MethodScores(self.model.name, said, {}, {})
        parts: Any = {"tested": self.tested[first], "truth": truth, "confusion": confusion}
        return replace(self, model=model, baselines=(), subjects=None, **parts)

    def roc_curves(self) -> list[tuple[str, Array, Array, float]]:
        """Name, false-alarm rates, hit rates and area, for each class against the rest."""
        from sklearn.metrics import auc, roc_curve

        curves = []
        for number in [self.positive] if len(self.classes) == 2 else range(len(self.classes)):
            members = self.truth == self.classes[number]
            if 0 < members.sum() < len(members):
                alarms, hits, _ = roc_curve(members, self.prediction.ranks[:, number])
                curves.append((self.classes[number], alarms, hits, float(auc(alarms, hits))))
        return curves


@dataclass(frozen=True)
class ValidationPlan:
    """The data as they will be split."""

    dataset: Dataset
    split: Split
    settings: Settings  # those that may be scored on these samples
    notes: tuple[str, ...] = ()

    @property
    def subjects(self) -> Array | None:
        """The tested samples' subjects, numbered, if some have several and each has one answer."""
        dataset, tested = self.dataset, self.split.tested
        if dataset.design != "subjects" or dataset.subjects.max() + 1 == len(dataset):
            return None
        _, first, subject = np.unique(
            dataset.subjects[tested], return_index=True, return_inverse=True
        )
        truth = dataset.known_targets[tested]
        return subject if (truth == truth[first][subject]).all() else None

    def pooled(self, by_fold: list[Prediction]) -> Prediction:
        """The folds' predictions in the order of the tested samples."""
        order = np.argsort(np.concatenate([test for _, test in self.split.folds]))
        return Prediction.joined(by_fold)[order]

    def scorer(self, targets: Array | None = None) -> Scorer:
        tested, classes = self.split.tested, self.dataset.classes
        truth = (self.dataset.known_targets if targets is None else targets)[tested]
        return Scorer(
            truth=class_numbers(truth, classes) if classes else truth,
            class_count=len(classes),
            positive=self.dataset.positive,
            units=np.unique(self.split.units[tested], return_inverse=True)[1],
            subjects=self.subjects,
            inflation=CROSS_VALIDATED if self.split.is_crossed else 1,
        )


def plan_validation(dataset: Dataset, settings: Settings) -> ValidationPlan:
    require_learnable(dataset)
    split = split_samples(dataset, settings.validation, settings.seed)
    notes = [dataset.inferred] if dataset.inferred else []
    notes += [note for note in dataset.notes if note.startswith(CONFOUNDED)]
    if (fair := untuned(settings, dataset)) != settings:
        notes.append(SET_ASIDE)
    if (length := tested_length(fair)) < 1:
        earlier = ", so it forecast further ahead than the simple rules" * bool(dataset.forecast)
        notes.append(f"{SHORTENED} {length:.0%} of each test sample{earlier}.")
    if settings.readout.prevalence and real_prevalence(dataset, settings):
        notes.append("Held-out risks are at these samples' own rate, and not the real prevalence.")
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
    return ValidationPlan(dataset, split, fair, tuple(notes))


def evaluate(
    dataset: Dataset,
    settings: Settings,
    comparison: Comparison = Comparison.BASIC,
    progress: Progress = SILENT,
    workers: Workers = LOCAL,
) -> Evaluation:
    """Scores fresh models on held-out samples, beside baselines. Read the result's `verdict`."""
    require_dataset(dataset)
    if not isinstance(settings, Settings):
        raise InputError('Make the settings with Settings.of("recommended", changes).')
    progress = progress.part(1, "Validating")
    progress.advance(0)
    workers = within_memory(workers, dataset, settings)
    plan = plan_validation(dataset, settings)
    work = partial(run_fold, settings=plan.settings, comparison=comparison)
    by_fold = workers.map(work, plan.dataset, plan.split.folds, progress)
    return scored(plan, by_fold)


@plain_blas()
def scored(plan: ValidationPlan, by_fold: list[dict[str, Prediction]]) -> Evaluation:
    """From each fold's predictions, by method."""
    scorer, split, classes = plan.scorer(), plan.split, plan.dataset.classes
    weights = scorer.weights(plan.settings.seed)[: 1 if split.doubt else None]
    said = {name: plan.pooled([fold[name] for fold in by_fold]) for name in by_fold[0]}
    contest = Contest({name: scorer.scores(each, weights) for name, each in said.items()}, scorer)
    results = {
        name: MethodScores(
            name,
            said[name],
            {score: estimate.value for score, estimate in estimates.items()},
            {score: estimate.interval for score, estimate in estimates.items()},
            None if name == MODEL else contest.lead(name),
        )
        for name, estimates in contest.estimates.items()
    }
    verdict = contest.verdict(split.unit_name, split.doubt)
    if SET_ASIDE in plan.notes:
        verdict += " This is for the settings before tuning."
    return Evaluation(
        split=split.description,
        resampled=split.unit_name,
        tested=split.tested,
        truth=plan.dataset.known_targets[split.tested],
        classes=classes,
        positive=scorer.positive,
        model=results[MODEL],
        baselines=tuple(result for name, result in results.items() if name != MODEL),
        confusion=scorer.confusion(said[MODEL]) if classes else None,
        verdict=verdict,
        notes=plan.notes,
        stdp_verdict=contest.stdp_verdict(),
        subjects=plan.subjects,
        corrected=True,
        events=EventScore.of(courses_of(plan.dataset, said[MODEL], rows=split.tested)),
    )

"""Personalised models: each person's model learns from the people most like them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..evaluation.baselines import simple_baselines
from ..evaluation.cross_validation import Evaluation, plan_validation, scored
from ..evaluation.executors import LOCAL, Workers, within_memory
from ..evaluation.fit_and_score import MODEL, Comparison, run_fold, tested_length
from ..evaluation.tuned import untuned
from ..evaluation.verdict import GLOBAL
from ..model.familiarity import Familiarity
from ..model.model import Model
from ..model.pipeline import Pipeline, fit_model
from ..model.prediction import Prediction
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from .similarity import Neighbourhood, Personalising, Pool, in_cohort, lacking, people_of

_LEAST_SAMPLES = 4


@dataclass(frozen=True)
class PersonalModel(ReadOnly):
    person: str
    own: Dataset
    neighbours: Dataset
    neighbourhood: Neighbourhood
    model: Model
    prediction: Prediction  # for the person's own samples

    @property
    def risk(self) -> Array:
        """The mean output over the person's samples, with the neighbours' own mix of outcomes."""
        return np.asarray(self.prediction.outputs.mean(axis=0))

    def neighbour_columns(self) -> dict[str, Array]:
        """A row for each neighbour, nearest first, from the first of their samples."""
        people, first = np.unique(people_of(self.neighbours), return_index=True)
        rows = first[np.searchsorted(people, self.neighbourhood.people)]
        columns = {
            "Neighbour": self.neighbourhood.people,
            "Distance": self.neighbourhood.distances.round(3),
        }
        columns["Outcome"] = self.neighbours.known_targets[rows]
        return columns | {name: values[rows] for name, values in self.neighbours.static.items()}

    def profiles(self, variable: int) -> dict[str, Array]:
        """The mean course of a variable among the neighbours with each outcome."""
        targets = self.neighbours.known_targets
        if not self.neighbours.classes:
            middle = np.median(targets)
            targets = np.where(targets > middle, f"above {middle:.3g}", f"up to {middle:.3g}")
        signals = self.neighbours.values[:, :, variable]
        return {str(name): mean_course(signals[targets == name]) for name in np.unique(targets)}


def mean_course(signals: Array) -> Array:
    counts = np.isfinite(signals).sum(axis=0)
    return np.asarray(np.nansum(signals, axis=0) / np.where(counts > 0, counts, np.nan))


def personalise(
    dataset: Dataset,
    person: str,
    settings: Settings,
    options: Personalising,
    newcomers: Dataset | None = None,
    progress: Progress = SILENT,
) -> PersonalModel:
    """A model from similar people, for one of `newcomers` or else a known person, held out."""
    source = dataset if newcomers is None else newcomers
    mine = np.flatnonzero(people_of(source) == person)
    if not len(mine):
        raise InputError(f"There is no person called “{person}”. Choose one from the list.")
    allowed = in_cohort(dataset, options.cohort)
    if newcomers is None:
        allowed[mine] = False
        if dataset.clusters is not None:
            allowed &= ~np.isin(dataset.clusters, dataset.clusters[mine])
        if (timeline := dataset.timeline) is not None and timeline.kind == "forecast":
            mine = mine[[timeline.end[mine].argmax()]]
            allowed &= timeline.target_time <= timeline.end[mine[0]]
    pool = Pool(
        _enough(replace(dataset, groups=people_of(dataset))[np.flatnonzero(allowed)]), options
    )
    # Newcomers' codes may repeat ours by chance, so only copied data mark a person as known.
    known = None if newcomers is None else _holder_of(pool.dataset, source.values[mine])
    # With nothing known of a newcomer, everyone would be equally near.
    blank = newcomers is not None and len(lacking(source, person, dataset)) == len(dataset.static)
    neighbourhood = pool.nearest({} if blank else source.static, int(mine[0]), known)
    neighbours, own = _enough(pool.dataset[neighbourhood.samples]), source[mine]
    model = fit_model(neighbours, untuned(settings, source), progress.part(0.9))
    if newcomers is not None:
        own = _judgeable(
            own, person, replace(model, familiarity=Familiarity.of(model.visible(dataset)))
        )
    prediction = model.predict_all(own, progress=progress.part(0.1))
    return PersonalModel(person, own, neighbours, neighbourhood, model, prediction)


def compare_with_global(
    dataset: Dataset,
    settings: Settings,
    options: Personalising,
    progress: Progress = SILENT,
    workers: Workers = LOCAL,
) -> Evaluation:
    """Scores personal models and the global one on the same folds, for the cohort's members."""
    workers = within_memory(workers, dataset, settings)
    plan = plan_validation(dataset, settings)
    settings, inside = plan.settings, in_cohort(dataset, options.cohort)
    folds = tuple(
        (train, test[inside[test]]) for train, test in plan.split.folds if inside[test].any()
    )
    _enough(dataset[np.flatnonzero(inside)])
    named = replace(dataset, groups=people_of(dataset))
    jobs = [
        job for train, test in folds for job in _jobs(named, train[inside[train]], test, options)
    ]
    share = progress.part(1 / (len(jobs) + 3 * len(folds)), "Training personal models")
    found = workers.map(partial(_predict, settings=settings), dataset, jobs, share.part(len(jobs)))
    personal, row = Prediction.joined(found), np.zeros(len(dataset), int)
    row[np.concatenate([test for _, test in jobs])] = np.arange(len(personal.outputs))
    work = partial(run_fold, settings=settings, comparison=Comparison.NONE)
    common = workers.map(work, dataset, folds, share.part(3 * len(folds)))
    by_fold = [
        {MODEL: personal[row[fold[1]]], GLOBAL: outputs[MODEL]} | simple_baselines(dataset, *fold)
        for fold, outputs in zip(folds, common, strict=True)
    ]
    split, notes = replace(plan.split, folds=folds), (*plan.notes, options.description)
    result = scored(replace(plan, split=split, notes=notes), by_fold)
    verdict = result.verdict.replace("the model", "the personalised model", 1)
    return replace(result, model=replace(result.model, name="personalised"), verdict=verdict)


def _jobs(
    dataset: Dataset, train: Array, test: Array, options: Personalising
) -> list[tuple[Array, Array]]:
    """Samples to learn from and to predict. People with the same neighbours share a model."""
    pool, people = Pool(_enough(dataset[train]), options), people_of(dataset)
    sharing: dict[bytes, list[int]] = defaultdict(list)
    for person in np.unique(people[test]):
        mine = test[people[test] == person]
        neighbours = train[pool.nearest(dataset.static, int(mine[0]), str(person)).samples]
        sharing[neighbours.astype(np.int64).tobytes()].extend(mine)
    return [(np.frombuffer(key, np.int64), np.array(mine)) for key, mine in sharing.items()]


def _predict(
    dataset: Dataset, job: tuple[Array, Array], settings: Settings, progress: Progress
) -> Prediction:
    model = Pipeline(_enough(dataset[job[0]]), settings).model(progress)
    return model.predict_all(dataset[job[1]], tested_length(settings)).in_classes(dataset.classes)


def _judgeable(own: Dataset, person: str, model: Model) -> Dataset:
    problems = model.problems(own)
    if 2 * (problems != "").sum() > len(own):
        raise InputError(f"No risk can be given for “{person}”. {problems[problems != ''][0]}")
    return own[np.flatnonzero(problems == "")]


def _holder_of(dataset: Dataset, values: Array) -> str | None:
    points = min(values.shape[1], dataset.values.shape[1])
    copies = {sample[:points].tobytes() for sample in values}
    holders = (
        p
        for p, s in zip(people_of(dataset), dataset.values, strict=True)
        if s[:points].tobytes() in copies
    )
    return next(map(str, holders), None)


def _enough(dataset: Dataset) -> Dataset:
    if len(dataset) < _LEAST_SAMPLES or len(np.unique(dataset.known_targets)) < 2:
        raise InputError(
            f"Only {len(dataset)} samples are left to learn from, and a model needs at least "
            f"{_LEAST_SAMPLES} with different outcomes. Widen the cohort or use more neighbours."
        )
    return dataset

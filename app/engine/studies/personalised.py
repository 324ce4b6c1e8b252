"""Personalised models: each person's risk leans on the people most like them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..evaluation.baselines import simple_baselines
from ..evaluation.cross_validation import Evaluation, plan_validation, scored
from ..evaluation.executors import LOCAL, Workers, within_memory
from ..evaluation.fit_and_score import MODEL, readout_length, tested_length
from ..evaluation.splits import Fold
from ..evaluation.tuned import untuned
from ..evaluation.verdict import GLOBAL
from ..model.familiarity import Familiarity
from ..model.model import Model
from ..model.pipeline import Pipeline
from ..model.prediction import Prediction
from ..model.prevalence import describe_prevalence, for_the_population
from ..model.training_samples import training_samples
from ..snn.readouts.targets import targets_of
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from ..utils.parallel import parallel_map
from .leaning import Leaning, StaticModel
from .similarity import (
    Neighbourhood,
    Personalising,
    Pool,
    in_cohort,
    lacking,
    people_of,
    require_member,
    require_usual,
)

STATIC, PERSONAL = "static variables alone", "personalised"

_LEAST_SAMPLES, _MOST_FOR_STATIC = 4, 1200


@dataclass(frozen=True)
class PersonalModel(ReadOnly):
    person: str
    own: Dataset
    neighbours: Dataset
    neighbourhood: Neighbourhood
    model: Model
    prediction: Prediction  # for the person's own samples
    rivals: dict[str, Prediction]  # of the static variables alone, and of the global model
    basis: str  # whom it learned from, in words

    @property
    def risk(self) -> Array:
        """The mean output over the person's samples."""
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


def personalise(
    dataset: Dataset,
    person: str,
    settings: Settings,
    options: Personalising,
    newcomers: Dataset | None = None,
    progress: Progress = SILENT,
) -> PersonalModel:
    """The risk of one of `newcomers`, or else of a known person, who is then held out."""
    source = dataset if newcomers is None else newcomers
    mine = np.flatnonzero(people_of(source) == person)
    if not len(mine):
        known = listing(np.unique(people_of(source)))
        raise InputError(f"There is no person called “{person}”. Choose one of {known}.")
    inside, settings = in_cohort(dataset, options.cohort), untuned(settings, source)
    mine = mine[require_member(source[mine], person, options.cohort)]
    if newcomers is None:
        mine, others = _held_out(dataset, person, mine)
    else:  # their codes may repeat ours by chance, so only copied data mark a person as known
        others = people_of(dataset) != _holder_of(dataset, source.values[mine])
    named, own = replace(dataset, groups=people_of(dataset)), source[mine]
    pool = Pool(_enough(named[np.flatnonzero(others & inside)]), options)
    # With nothing known of a newcomer, everyone would be equally near.
    blank = newcomers is not None and len(lacking(source, person, dataset)) == len(dataset.static)
    neighbourhood = pool.nearest({} if blank else own.static, 0, None)
    neighbours, everyone = pool.dataset[neighbourhood.samples], named[np.flatnonzero(others)]
    pipeline = Pipeline(everyone, settings)
    model = pipeline.model(progress.part(0.45))
    if newcomers is not None:
        require_usual(own, person, {name: everyone.static[name] for name in pool.names})
        own = _judgeable(
            own, person, replace(model, familiarity=Familiarity.of(model.visible(dataset)))
        )
    rivals = _from_static(everyone, own, pool.names, settings) | {GLOBAL: model.predict_all(own)}
    teachers = _enough(neighbours) if options.method == "nearest" else pool.dataset
    if len(teachers) < len(everyone):
        pipeline = Pipeline(teachers, settings)
        model = pipeline.model(progress.part(0.25))
    said, basis = model.predict_all(own), f"It learned from {teachers.group_count:,} people."
    if options.method == "leaning":
        leaning = Leaning.of(pipeline, model, pool.names, progress.part(0.3))
        said, basis = leaning.predict(own, said, progress.part(0)), f"{basis} {leaning.words}"
    real = partial(for_the_population, study=everyone, settings=settings)
    said, rivals = real(said), {name: real(each) for name, each in rivals.items()}
    basis = f"{basis} {describe_prevalence(everyone, settings)}".strip()
    return PersonalModel(person, own, neighbours, neighbourhood, model, said, rivals, basis)


def _held_out(dataset: Dataset, person: str, mine: Array) -> tuple[Array, Array]:
    """The person's samples to predict, and whether each of all may be learned from."""
    others = (people_of(dataset) != person) & ~np.isin(dataset.subjects, dataset.subjects[mine])
    if (timeline := dataset.timeline) is not None and timeline.kind == "forecast":
        mine = mine[[timeline.end[mine].argmax()]]
        others &= timeline.target_time <= timeline.end[mine[0]]
    return mine, others


def _from_static(
    known: Dataset, asked: Dataset, names: tuple[str, ...], settings: Settings
) -> dict[str, Prediction]:
    if not names:
        return {}
    rows = settings.random("leaning").permutation(len(known))[:_MOST_FOR_STATIC]
    targets, traits = targets_of(known)[rows], {name: known.static[name][rows] for name in names}
    model = StaticModel.of(traits, targets.y, targets.units, known.classes)
    return {STATIC: model.predict(asked.static)}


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
    work = partial(_run_fold, settings=settings, options=options)
    by_fold = workers.map(work, dataset, folds, progress.part(1, "Training personal models"))
    split, notes = replace(plan.split, folds=folds), (*plan.notes, options.description)
    result = scored(replace(plan, split=split, notes=notes), by_fold)
    verdict = result.verdict.replace("the model", "the personalised model", 1)
    return replace(result, model=replace(result.model, name=PERSONAL), verdict=verdict)


def _run_fold(
    dataset: Dataset, fold: Fold, settings: Settings, options: Personalising, progress: Progress
) -> dict[str, Prediction]:
    (train, test), length = fold, tested_length(settings)
    members, asked = train[in_cohort(dataset, options.cohort)[train]], dataset[test]
    named = replace(dataset, groups=people_of(dataset))
    pool = Pool(_enough(named[members]), options)

    def learned(rows: Array, share: Progress) -> tuple[Pipeline, Model]:
        pipeline = Pipeline(training_samples(dataset, settings, rows), settings)
        return pipeline, pipeline.model(share, readout_length(settings))

    pipeline, model = learned(train, progress.part(0.3))
    common = personal = model.predict_all(asked, length)
    if options.method == "nearest":
        jobs = _jobs(named, pool, members, test)
        share = progress.part(0.7 / len(jobs))
        found = parallel_map(lambda job: _predict(dataset, job, settings, share), jobs)
        order = np.concatenate([own for _, own in jobs]).argsort()[test.argsort().argsort()]
        personal = Prediction.joined(found)[order]
    elif len(members) < len(train):
        pipeline, model = learned(members, progress.part(0.3))
        personal = model.predict_all(asked, length)
    if options.method == "leaning":
        leaning = Leaning.of(pipeline, model, pool.names, progress.part(0.4))
        personal = leaning.predict(asked, personal, progress.part(0))
    said = {MODEL: personal, GLOBAL: common} | _from_static(
        dataset[train], asked, pool.names, settings
    )
    said = {name: each.in_classes(dataset.classes) for name, each in said.items()}
    return said | simple_baselines(dataset, *fold)


def _jobs(dataset: Dataset, pool: Pool, train: Array, test: Array) -> list[tuple[Array, Array]]:
    """Samples to learn from and to predict. People with the same neighbours share a model."""
    people = people_of(dataset)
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
            + " A forecast learns only from earlier dates, so choose a later one."
            * bool(dataset.forecast)
        )
    return dataset

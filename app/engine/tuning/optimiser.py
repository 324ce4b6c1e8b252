"""Searches for better settings, and scores the search itself on samples that it never saw."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..evaluation.baselines import simple_baselines
from ..evaluation.cross_validation import Evaluation, ValidationPlan, plan_validation, scored
from ..evaluation.executors import LOCAL, Workers, within_memory
from ..evaluation.fit_and_score import MODEL, Comparison, run_fold
from ..evaluation.splits import Fold, split_samples
from ..evaluation.stage_cache import StageCache
from ..evaluation.tuned import SET_ASIDE, tuned, untuned
from ..evaluation.verdict import UNTUNED
from ..model.prediction import Prediction
from ..snn.readouts.targets import y_of
from ..snn.settings import Settings
from ..utils.arrays import Array
from ..utils.stored import stored
from .search_space import Search
from .strategies import SEARCHERS, Candidate

_TIE_BREAK = 1e-6
_TIME_USED = 0.85  # as smaller folds are not quite so much quicker


@stored("trial", objective="merit")
@dataclass(frozen=True)
class Trial:
    values: dict[str, float]
    score: float  # balanced accuracy, or RMSE
    objective: float  # higher is better


@stored("optimisation")
@dataclass(frozen=True)
class Optimisation:
    search: Search
    untuned: Settings
    trials: tuple[Trial, ...]  # of the search over all samples
    fold_settings: tuple[Settings, ...]  # what each fold's own search chose
    evaluation: Evaluation  # of those, on the samples that their searches never saw
    best: Settings  # they remember the samples that they were tuned on

    @property
    def trials_made(self) -> int:
        """The first of `trials` is of the settings as they were."""
        return len(self.trials) - 1

    def evaluation_beside(
        self, dataset: Dataset, comparison: Comparison, progress: Progress
    ) -> Evaluation:
        plan = plan_validation(dataset, self.untuned)
        return _nested(plan, self.fold_settings, comparison, LOCAL, progress)


@stored("paused_search")
@dataclass(frozen=True)
class PausedSearch:
    search: Search
    tried: tuple[tuple[Trial, ...], ...]  # on all samples, and then within each fold
    most_trials: int | None = None


@dataclass
class Optimiser:
    """Searches for better settings. Run again after being stopped, it carries on where it was."""

    dataset: Dataset
    settings: Settings
    search: Search
    on_trials: Callable[[tuple[Trial, ...]], object] = lambda _: None
    seconds: float | None = None  # the search is cut short, so that all of it fits in this time
    _tried: dict[tuple[int, str], Trial] = field(default_factory=dict)
    _most_trials: int | None = None  # that there turned out to be time for

    @property
    def paused(self) -> PausedSearch:
        """All that it has found so far."""
        tried = dict(self._tried)
        numbers = range(-1, max((number for number, _ in tried), default=-1) + 1)
        found = (tuple(t for (own, _), t in tried.items() if own == number) for number in numbers)
        return PausedSearch(self.search, tuple(found), self._most_trials)

    def resume(self, paused: PausedSearch) -> None:
        """Takes up what an earlier optimiser of the same search had found."""
        for number, trials in enumerate(paused.tried, -1):
            self._tried |= {(number, repr(trial.values)): trial for trial in trials}
        self._most_trials = paused.most_trials

    def run(self, workers: Workers = LOCAL, progress: Progress = SILENT) -> Optimisation:
        """One search on all samples, and one within each fold to score the search fairly."""
        self.search.checked(self.settings)
        workers = within_memory(workers, self.dataset, self.settings)
        plan = plan_validation(self.dataset, self.settings)
        folds = plan.split.folds
        share = progress.part(0.95 / (len(folds) + 1))
        # The folds' searches repeat this one, in step with their samples.
        whole = 1 + sum(len(train) for train, _ in folds) / len(plan.dataset)
        own = np.inf if self.seconds is None else _TIME_USED * self.seconds / whole
        trials = self.search_within(plan.dataset, -1, workers, share.part(1, "Searching"), own)
        chosen = []
        for number, (train, _) in enumerate(folds):
            label = f"Checking the search on unseen samples, fold {number + 1} of {len(folds)}"
            found = self.search_within(plan.dataset[train], number, workers, share.part(1, label))
            chosen.append(plan.settings.changed(best_of(found).values))
        last = progress.part(0.05, "Scoring")
        evaluation = _nested(plan, tuple(chosen), Comparison.NONE, workers, last)
        best = tuned(self.settings, best_of(trials).values, self.dataset)
        return Optimisation(self.search, self.settings, trials, tuple(chosen), evaluation, best)

    def search_within(
        self,
        dataset: Dataset,
        number: int,
        workers: Workers,
        progress: Progress,
        seconds: float = np.inf,
    ) -> tuple[Trial, ...]:
        """One search. `number` is the outer fold whose training part this is, or -1 for all."""
        # What an earlier search chose has seen this fold's test samples.
        settings = self.settings if number < 0 else untuned(self.settings, self.dataset)
        search = self.search
        inner = settings.validation.changed({"scheme": "folds", "folds": search.folds})
        bench = StageCache(
            ValidationPlan(dataset, split_samples(dataset, inner, settings.seed), settings)
        )
        judge, total = _judge(bench.plan), self._most_trials or search.budget + 1
        start = time.monotonic()
        trials: list[Trial] = []

        def tried(batch: list[Candidate]) -> Array:
            new = {
                repr(values): values
                for values in batch
                if (number, repr(values)) not in self._tried
            }
            share = progress.part(len(new) / total)
            outputs = bench.outputs([settings.changed(v) for v in new.values()], workers, share)
            for (key, values), said in zip(new.items(), outputs, strict=True):
                self._tried[number, key] = Trial(values, *judge(said))
            trials.extend(self._tried[number, repr(values)] for values in batch)
            if number < 0:
                self.on_trials(tuple(trials))
            progress.advance((len(batch) - len(new)) / total)
            return np.array([trial.objective for trial in trials[-len(batch) :]])

        tried([{each.path: settings.value(each.path) for each in search.ranges}])
        searcher = SEARCHERS[search.method](search, settings.random("search"))
        objectives = tried(next(searcher)[: total - 1])
        while len(trials) < total:
            # The next batch must fit too, and so must scoring, which costs about one more trial.
            if (time.monotonic() - start) * (1 + (len(objectives) + 1) / len(trials)) > seconds:
                self._most_trials = len(trials)
                break
            objectives = tried(searcher.send(objectives)[: total - len(trials)])
        return tuple(trials)


def best_of(trials: tuple[Trial, ...]) -> Trial:
    return max(trials, key=lambda trial: trial.objective)


def _judge(plan: ValidationPlan) -> Callable[[Prediction], tuple[float, float]]:
    scorer, answers = plan.scorer(), y_of(plan.dataset)[plan.split.tested]

    def judge(said: Prediction) -> tuple[float, float]:
        score = scorer.main_score(said)
        if not scorer.class_count:
            return score, -score
        # Accuracies tie often; the surer of two equally right models wins.
        return score, score - _TIE_BREAK * float(((said.outputs - answers) ** 2).mean())

    return judge


def _nested(
    plan: ValidationPlan,
    chosen: tuple[Settings, ...],
    comparison: Comparison,
    workers: Workers,
    progress: Progress,
) -> Evaluation:
    items = [
        (fold, own, plan.settings, comparison)
        for fold, own in zip(plan.split.folds, chosen, strict=True)
    ]
    by_fold = workers.map(_outer_fold, plan.dataset, items, progress.part(1, "Validating"))
    note = "Nested: each fold's settings come from a search that never saw its test samples."
    notes = tuple(each for each in (*plan.notes, note) if each != SET_ASIDE)
    return scored(replace(plan, notes=notes), by_fold)


def _outer_fold(
    dataset: Dataset, item: tuple[Fold, Settings, Settings, Comparison], progress: Progress
) -> dict[str, Prediction]:
    fold, own, plain, comparison = item
    outputs = run_fold(dataset, fold, own, comparison, progress.part(0.5))
    before = run_fold(dataset, fold, plain, Comparison.NONE, progress.part(0.5))[MODEL]
    return {MODEL: outputs[MODEL], UNTUNED: before} | simple_baselines(dataset, *fold) | outputs

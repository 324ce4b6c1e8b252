"""How early, how accurate: the cube learns from whole samples, and predicts from their start."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...common.progress import SILENT, Progress
from ..data.dataset import Dataset
from ..data.time_axis import TimeAxis
from ..evaluation.baselines import CALENDAR, MEAN, simple_baselines
from ..evaluation.cross_validation import plan_validation
from ..evaluation.executors import LOCAL, Workers, within_memory
from ..evaluation.metrics import format_score, main_score_name
from ..evaluation.splits import Fold
from ..evaluation.tuned import SET_ASIDE
from ..model.model import require_forward_only
from ..model.pipeline import Pipeline
from ..model.prediction import Prediction
from ..model.prevalence import at_real_prevalence, describe_prevalence
from ..model.training_samples import training_samples
from ..snn.settings import Settings
from ..utils.arrays import Array, ReadOnly
from ..utils.stored import stored

CUTS = 10


@stored("early_prediction")
@dataclass(frozen=True)
class EarlyPredictionResult(ReadOnly):
    axis: TimeAxis
    seen: Array  # time points up to each cut
    leads: Array  # from each cut to the target, in the axis's unit
    score_name: str
    scores: Array
    intervals: Array  # cuts x 2; NaN where there is none
    chance: float
    tested: Array
    outputs: Array  # cuts x tested samples x outputs, from models that never saw the sample
    classes: tuple[str, ...]
    positive: int
    calendar: float | None  # the score of the date alone
    note: str = ""
    by_horizon: bool = False  # each cut is a whole forecast, made earlier

    @property
    def shown_scale(self) -> int:
        """Accuracies and risks are shown, and typed, in per cent."""
        return 100 if self.classes else 1

    @property
    def usual_level(self) -> float:
        return 0.8 if self.classes else float(f"{self.chance / 2:.2g}")

    def earliest(self, level: float) -> int | None:
        """The first cut from which the score stays at the level, so that no lucky blip counts."""
        stays = np.logical_and.accumulate(self._reach(level)[::-1])[::-1]
        return int(stays.argmax()) if stays.any() else None

    def words(self, level: float) -> str:
        """A sentence on how far ahead the score reaches `level`."""
        return f"{self._reached(level)} {self.note}".strip()

    def _as_score(self, level: float) -> float:
        """An accuracy may be given in per cent, as no one aims for 2%."""
        return level / self.shown_scale if level > 2 else level

    def _reach(self, level: float) -> Array:
        level = self._as_score(level)
        return self.scores >= level if self.classes else self.scores <= level

    def _reached(self, level: float) -> str:
        goal = format_score(self.score_name, self._as_score(level))
        does, does_not = (
            ("The score reaches", "The score does not reach")
            if self.classes
            else ("The error falls to", "The error does not fall to")
        )
        if (cut := self.earliest(level)) is None:
            if self._reach(level).any():
                return f"{does} {goal} at some points, but does not stay there to the end."
            return f"{does_not} {goal}, however late the prediction is made."
        words = f"{does} {goal}, and stays there, {self.leads[cut]:.3g} {self.axis.unit} ahead"
        share = self.seen[cut] / self.seen[-1]
        words += "." if self.by_horizon else f": after {share:.0%} of each sample."
        low, high = self.intervals[cut]
        if not (low > self.chance if self.classes else high < self.chance):
            words += " That could be luck: the score there cannot be told from chance."
        if self.calendar is None:
            return words
        return f"{words} The calendar alone scores {format_score(self.score_name, self.calendar)}."


def study_earliness(
    dataset: Dataset, settings: Settings, progress: Progress = SILENT, workers: Workers = LOCAL
) -> EarlyPredictionResult:
    """Scores predictions from the first tenth of each sample, the first two tenths, and so on."""
    require_forward_only(dataset)
    settings = settings.changed({"encoding.training_length": 1, "validation.length": 0})
    workers = within_memory(workers, dataset, settings)
    plan = plan_validation(dataset, settings)
    plan.split.require_testable()
    dataset, scorer, points = plan.dataset, plan.scorer(), plan.dataset.values.shape[1]
    seen = np.unique(np.ceil(np.arange(1, CUTS + 1) / CUTS * points - 1e-9).astype(int))
    if dataset.history is not None:  # a longer horizon leaves the first fold less to learn from
        first = plan.split.folds[0]
        seen = seen[[2 * len(_known(dataset, first, points - n)) > len(first[0]) for n in seen]]
    work = partial(_at_each_cut, settings=plan.settings, seen=seen.tolist())
    by_fold = workers.map(work, dataset, plan.split.folds, progress.part(1, "Predicting early"))
    said = [plan.pooled(list(cut)) for cut in zip(*by_fold, strict=True)]
    name = main_score_name(bool(dataset.classes))
    weights = scorer.weights(settings.seed)
    estimates = [scorer.scores(cut, weights)[name] for cut in said]
    axis, horizon = dataset.time_axis, dataset.forecast.horizon if dataset.forecast else 0
    simple = [simple_baselines(dataset, *fold) for fold in plan.split.folds]
    calendar, population = None, describe_prevalence(dataset, settings)
    if CALENDAR in simple[0]:
        calendar = scorer.main_score(plan.pooled([fold[CALENDAR] for fold in simple]))
    return EarlyPredictionResult(
        axis=axis,
        seen=seen,
        leads=(points - seen + horizon) * axis.step,
        score_name=name,
        scores=np.array([each.value for each in estimates]),
        intervals=np.array([each.interval or (np.nan, np.nan) for each in estimates]),
        chance=1 / len(dataset.classes)
        if dataset.classes
        else scorer.main_score(plan.pooled([fold[MEAN] for fold in simple])),
        tested=plan.split.tested,
        outputs=at_real_prevalence(np.array([cut.outputs for cut in said]), dataset, settings),
        classes=dataset.classes,
        positive=scorer.positive,
        calendar=calendar,
        note=f"{SET_ASIDE * (SET_ASIDE in plan.notes)} {population}".strip(),
        by_horizon=dataset.history is not None,
    )


def _at_each_cut(
    dataset: Dataset, fold: Fold, settings: Settings, seen: list[int], progress: Progress
) -> list[Prediction]:
    """One cube, and a readout for each cut, which learns from training samples cut alike."""
    if dataset.history is not None:
        share, length = progress.part(1 / len(seen)), dataset.values.shape[1]
        return [_forecast(dataset, fold, length - each, settings, share) for each in seen]
    pipeline = Pipeline(training_samples(dataset, settings, fold[0]), settings)
    test, outputs = dataset[fold[1]], []
    whole = pipeline.trained(progress.part(0.2)).encoded.time_points
    for points in seen:
        share = progress.part(0.8 / len(seen))
        model = pipeline.model(share.part(0.8), points / whole)
        said = model.predict_all(test.first_points(points), progress=share.part(0.2))
        outputs.append(said.in_classes(dataset.classes))
    return outputs


def _known(dataset: Dataset, fold: Fold, sooner: int) -> Array:
    """The training samples whose targets were known so many steps before the first test."""
    (train, test), timeline = fold, dataset.timeline
    assert timeline is not None
    return np.asarray(train[timeline.target_time[train] <= timeline.end[test].min() - sooner])


def _forecast(
    dataset: Dataset, fold: Fold, sooner: int, settings: Settings, progress: Progress
) -> Prediction:
    """A forecast rests on all of a site's past, so each horizon needs a model of its own."""
    earlier = dataset.made_earlier(sooner)
    samples = training_samples(earlier, settings, _known(dataset, fold, sooner))
    model = Pipeline(samples, settings).model(progress.part(0.8))
    said = model.predict_all(earlier[fold[1]], progress=progress.part(0.2))
    return said.in_classes(dataset.classes)

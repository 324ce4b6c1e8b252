"""Tries many settings on the same folds, never repeating a stage whose settings did not change."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from ...common.progress import Progress
from ..data.dataset import Dataset
from ..model import stages
from ..model.model import Prediction, shortened
from ..model.steps import Step, relevant
from ..snn.readouts.base import Features, Targets
from ..snn.readouts.choose import bins_for, fit_readout
from ..snn.readouts.targets import targets_of
from ..snn.settings import Settings
from ..utils.arrays import Array
from .cross_validation import ValidationPlan
from .executors import Workers
from .fit_and_score import for_readout, in_classes, tested_length

Result = TypeVar("Result")

_KEPT_PER_STAGE = 4


@dataclass(frozen=True)
class StageCache:
    plan: ValidationPlan
    _kept: dict[tuple[int, str], dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))

    def outputs(
        self, candidates: Sequence[Settings], workers: Workers, progress: Progress
    ) -> list[Array]:
        """Each candidate's pooled outputs. Those that share a cube go to one worker together."""
        families: dict[str, list[int]] = defaultdict(list)
        for number, settings in enumerate(candidates):
            families[_hearing_key(settings)].append(number)
        folds = range(len(self.plan.split.folds))
        jobs = [(fold, family) for family in families.values() for fold in folds]
        items = [(fold, [candidates[number] for number in family]) for fold, family in jobs]
        by_candidate: list[list[Array]] = [[] for _ in candidates]
        for (_, family), found in zip(
            jobs, workers.map(StageCache._run, self, items, progress), strict=True
        ):
            for number, outputs in zip(family, found, strict=True):
                by_candidate[number].append(outputs)
        return [self.plan.pooled(by_fold) for by_fold in by_candidate]

    def training(self, fold: int) -> Dataset:
        return self._once(
            fold, "training", "", lambda: self.plan.dataset[self.plan.split.folds[fold][0]]
        )

    def features(
        self, fold: int, settings: Settings, progress: Progress
    ) -> tuple[Features, Targets, Features]:
        """Training samples with their lesson, and test samples, as the readout gets them."""

        def transform() -> tuple[Features, Targets, Features]:
            trained = self._trained(fold, settings, progress.part(0))
            encoded, cube = trained.encoded, stages.observed_cube(trained, settings)
            test = self.plan.dataset[self.plan.split.folds[fold][1]]
            test = shortened(test, tested_length(settings), encoded.time_points)
            unseen = stages.Encoded(
                test, encoded.time_points, encoded.encoder, encoded.encoder.encode(test.values)
            )
            targets = targets_of(encoded.dataset)
            bins = bins_for(settings.readout, targets)
            start = replace(trained, encoded=for_readout(encoded, settings))
            known = stages.training_features(start, bins, settings, progress.part(0))
            return known, targets, stages.features_of(cube, unseen, bins, progress.part(0))

        return self._once(fold, "heard", _hearing_key(settings), transform)

    def _run(self, item: tuple[int, list[Settings]], progress: Progress) -> list[Array]:
        fold, family = item
        known, targets, unseen = self.features(fold, family[0], progress)
        outputs = []
        for settings in family:
            said = fit_readout(known, targets, settings.readout).predict(unseen)
            outputs.append(
                in_classes(Prediction(said, self.training(fold).classes), self.plan.dataset.classes)
            )
            progress.advance(1 / len(family))
        return outputs

    def _trained(self, fold: int, settings: Settings, progress: Progress) -> stages.CubeState:
        def stage(step: Step, work: Callable[[], Result]) -> Result:
            return self._once(fold, step.name, repr(relevant(settings, step)), work)

        encoded = stage(Step.ENCODE, lambda: stages.encode(self.training(fold), settings, progress))
        wired = stage(Step.INITIALISE, lambda: stages.initialise(encoded, settings, progress))
        return stage(Step.TRAIN_CUBE, lambda: stages.train_cube(wired, settings, progress))

    def _once(self, fold: int, stage: str, key: str, work: Callable[[], Result]) -> Result:
        kept = self._kept[fold, stage]
        result: Result | None = kept.get(key)
        if result is None:
            kept[key] = result = work()
            for old in list(kept)[:-_KEPT_PER_STAGE]:
                kept.pop(old, None)
        return result


def _hearing_key(settings: Settings) -> str:
    cube = relevant(settings, Step.TRAIN_CUBE)
    return repr((cube, settings.readout.method, settings.validation.length))

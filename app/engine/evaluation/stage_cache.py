"""Tries many settings on the same folds, never repeating a stage whose settings did not change."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...common.progress import Progress
from ..model import stages
from ..model.model import shortened
from ..model.pipeline import Pipeline
from ..model.prediction import Prediction
from ..model.steps import Step, relevant
from ..model.training_samples import training_samples
from ..snn.readouts.base import Features, Targets, readout_of, transform
from ..snn.settings import Settings
from .cross_validation import ValidationPlan
from .executors import Workers
from .fit_and_score import readout_length, tested_length


@dataclass(frozen=True)
class StageCache:
    plan: ValidationPlan
    _pipelines: dict[int, Pipeline] = field(default_factory=dict)

    def outputs(
        self, candidates: Sequence[Settings], workers: Workers, progress: Progress
    ) -> list[Prediction]:
        """Each candidate's pooled outputs. Those that share a cube go to one worker together."""
        families: dict[str, list[int]] = defaultdict(list)
        for number, settings in enumerate(candidates):
            families[_features_key(settings)].append(number)
        folds = range(len(self.plan.split.folds))
        jobs = [(fold, family) for family in families.values() for fold in folds]
        items = [(fold, [candidates[number] for number in family]) for fold, family in jobs]
        by_candidate: list[list[Prediction]] = [[] for _ in candidates]
        for (_, family), found in zip(
            jobs, workers.map(StageCache._run, self, items, progress), strict=True
        ):
            for number, outputs in zip(family, found, strict=True):
                by_candidate[number].append(outputs)
        return [self.plan.pooled(by_fold) for by_fold in by_candidate]

    def features(
        self, fold: int, settings: Settings, progress: Progress
    ) -> tuple[Features, Targets, Features]:
        """Training samples with their targets, and test samples, as the readout gets them."""
        dataset, (train, test) = self.plan.dataset, self.plan.split.folds[fold]
        if fold not in self._pipelines:
            self._pipelines.setdefault(
                fold, Pipeline(training_samples(dataset, settings, train), settings)
            )
        pipeline = self._pipelines[fold].under(settings)

        def work(share: Progress) -> tuple[Features, Targets, Features]:
            trained = pipeline.trained(share).first(readout_length(settings))
            seen = shortened(dataset[test], tested_length(settings), trained.encoded.time_points)
            spikes = trained.encoded.encoder.encode(seen.values)
            cube, bins = stages.observed_cube(trained, settings), readout_of(settings).bins
            unseen = replace(
                transform(cube, spikes, seen.values, bins, share), timeline=seen.timeline
            )
            return *stages.training_features(trained, settings, share), unseen

        return pipeline.once(Step.TRAIN_CLASSIFIER, work, progress.part(0), _features_key(settings))

    def _run(self, item: tuple[int, list[Settings]], progress: Progress) -> list[Prediction]:
        fold, family = item
        known, targets, unseen = self.features(fold, family[0], progress)
        outputs, classes = [], self._pipelines[fold].dataset.classes
        for settings in family:
            said = stages.fit_readout(known, targets, settings).predict(unseen)
            outputs.append(Prediction(said, classes).in_classes(self.plan.dataset.classes))
            progress.advance(1 / len(family))
        return outputs


def _features_key(settings: Settings) -> str:
    cube = relevant(settings, Step.TRAIN_CUBE)
    return repr((cube, settings.readout.method, settings.validation.length))

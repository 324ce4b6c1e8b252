"""Trains and tests one fold. Nothing is carried into it from any other."""

from enum import IntEnum

from ...common.progress import Progress
from ..data.dataset import Dataset
from ..model.pipeline import Pipeline
from ..model.prediction import Prediction
from ..model.training_samples import training_samples
from ..snn.readouts.base import readout_of
from ..snn.settings import Settings
from ..snn.wiring.base import NO_UNMIXING, wiring_of
from .baseline_models import classical_baselines
from .baselines import NO_CUBE, simple_baselines
from .splits import Fold

MODEL = "NeuCube"


class Comparison(IntEnum):
    """How many baselines run beside the model."""

    NONE = 0
    BASIC = 1
    ALL = 2


def run_fold(
    dataset: Dataset, fold: Fold, settings: Settings, comparison: Comparison, progress: Progress
) -> dict[str, Prediction]:
    """The predictions of the model and of each baseline for the fold's test samples."""
    pipeline, test = (
        Pipeline(training_samples(dataset, settings, fold[0]), settings),
        dataset[fold[1]],
    )
    own, length = progress.part(0.4 if comparison == Comparison.ALL else 1), tested_length(settings)

    def tested(chosen: Settings, share: Progress, cube: bool = True) -> Prediction:
        model = pipeline.under(chosen).model(share.part(0.9), readout_length(settings), cube)
        return model.predict_all(test, length, share.part(0.1)).in_classes(dataset.classes)

    outputs = {MODEL: tested(settings, own.part(0.95))}
    if comparison >= Comparison.BASIC:
        outputs |= simple_baselines(dataset, *fold)
        outputs[NO_CUBE] = tested(settings, own.part(0.05), cube=False)
    if comparison == Comparison.ALL:
        controls = dict(wiring_of(settings).controls)
        if not dataset.sampling_rate:  # there are no rhythms then
            controls.pop(NO_UNMIXING, None)
        for name, changes in controls.items():
            outputs[name] = tested(settings.changed(changes), progress.part(0.2 / len(controls)))
        found = classical_baselines(
            pipeline.dataset, test, length, settings.seed, progress.part(0.4)
        )
        outputs |= {name: p.in_classes(dataset.classes) for name, p in found.items()}
    return outputs


def tested_length(settings: Settings) -> float:
    """Only M1's readout is given more of a test sample than it learned from, as M1 allows."""
    asked, learned = settings.validation.length, settings.encoding.training_length
    return asked if asked and (asked < learned or readout_of(settings).keeps_length) else learned


def readout_length(settings: Settings) -> float:
    """A readout learns from as much of each sample as it will be tested on; M1's does not."""
    return 1 if readout_of(settings).keeps_length else tested_length(settings)

"""The study file: data, recipe, settings, results and views. And its stand-in after a crash."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..analysis.stability import Finding
from ..data.dataset import Dataset, Timeline
from ..data.time_axis import TimeAxis
from ..evaluation.cross_validation import Evaluation, Result
from ..model.model import Prediction
from ..model.stages import Encoded, Wired
from ..model.steps import Step
from ..snn.spikes import Spikes
from ..studies.early_prediction import Earliness
from ..studies.permutation import PermutationTest
from ..tuning.optimiser import Optimisation, Trial
from ..tuning.search_space import Search
from ..workflow.workflow import Outcome, Recall, Workflow
from .archive import Format
from .model_file import MODEL_CLASSES, checked_model

STUDY_SUFFIX = ".neustudy"


@dataclass(frozen=True)
class Study:
    workflow: Workflow
    views: dict[str, Any] = field(default_factory=dict)  # what the window was showing

    def without_recordings(self) -> "Study":
        kept = (Step.TRAIN_CLASSIFIER.name, Step.VALIDATE.name)
        outcomes = {name: each for name, each in self.workflow.outcomes.items() if name in kept}
        return Study(replace(self.workflow, dataset=None, recall=None, outcomes=outcomes))


_STAGES = (Dataset, Timeline, Encoded, Spikes, Wired, Prediction, Recall)
_RESULTS = (
    Evaluation,
    Result,
    PermutationTest,
    Finding,
    Earliness,
    TimeAxis,
    Optimisation,
    Trial,
    Search,
)
STUDY_FORMAT = Format(
    "NeuCube GUI study", 1, (Study, Workflow, Outcome, *MODEL_CLASSES, *_STAGES, *_RESULTS)
)


def save_study(study: Study, path: Path) -> None:
    STUDY_FORMAT.save(study, path)


def load_study(path: Path) -> Study:
    return STUDY_FORMAT.load(path, _checked)


def is_study_file(path: Path) -> bool:
    return path.suffix.lower() == STUDY_SUFFIX or STUDY_FORMAT.describes(path)


def _checked(study: object) -> Study:
    if not isinstance(study, Study):
        raise ValueError("not a study")
    if study.workflow.model is not None:
        checked_model(study.workflow.model)
    return study

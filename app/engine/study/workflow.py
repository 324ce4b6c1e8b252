"""The steps from data to a score, what each has produced, and which results are out of date."""

from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import Any

from ..data.dataset import Dataset
from ..declaration import declared_settings
from ..errors import InputError
from ..progress import SILENT, Progress
from ..snn import stages
from ..snn.cube import Cube
from ..snn.live import Watcher
from ..snn.model import Model, Prediction
from ..snn.settings import Settings
from .evaluation import Evaluation, evaluate
from .folds import Comparison


class Step(IntEnum):
    LOAD = 0
    ENCODE = 1
    INITIALISE = 2
    TRAIN_CUBE = 3
    TRAIN_CLASSIFIER = 4
    VALIDATE = 5


class State(Enum):
    TO_DO = "Not run yet"
    DONE = "Done"
    STALE = "Out of date"


GROUPS = {
    Step.ENCODE: "encoding",
    Step.INITIALISE: "cube",
    Step.TRAIN_CUBE: "learning",
    Step.TRAIN_CLASSIFIER: "readout",
    Step.VALIDATE: "validation",
}
"""The settings that each step adds to those of the steps before it."""

_FIRST_USE = {"seed": Step.INITIALISE} | {group: step for step, group in GROUPS.items()}
_EFFORT = {Step.TRAIN_CUBE: 4, Step.TRAIN_CLASSIFIER: 3, Step.VALIDATE: 25}


@dataclass(frozen=True)
class Outcome:
    settings: Settings
    value: Any


@dataclass(frozen=True)
class Recall:
    dataset: Dataset
    prediction: Prediction


@dataclass(frozen=True)
class Workflow:
    """Never changed in place: a run returns a new one, so a failed run loses nothing."""

    dataset: Dataset | None = None
    settings: Settings = field(default_factory=Settings.of)
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by the step's name
    recall: Recall | None = None

    @classmethod
    def of_model(cls, model: Model) -> "Workflow":
        return cls(None, model.settings)._with(Step.TRAIN_CLASSIFIER, model)

    def value(self, step: Step) -> Any:
        outcome = self.outcomes.get(step.name)
        return None if outcome is None else outcome.value

    @property
    def encoded(self) -> stages.Encoded | None:
        encoded: stages.Encoded | None = self.value(Step.ENCODE)
        return encoded

    @property
    def model(self) -> Model | None:
        model: Model | None = self.value(Step.TRAIN_CLASSIFIER)
        return model

    @property
    def evaluation(self) -> Evaluation | None:
        evaluation: Evaluation | None = self.value(Step.VALIDATE)
        return evaluation

    @property
    def cube_step(self) -> Step | None:
        """The step whose cube to show: the last that is up to date, or else the last of all."""
        steps = (Step.TRAIN_CLASSIFIER, Step.TRAIN_CUBE, Step.INITIALISE)
        made = [step for step in steps if step.name in self.outcomes]
        return min(made, key=lambda step: self.state(step) != State.DONE, default=None)

    @property
    def cube(self) -> Cube | None:
        return None if self.cube_step is None else self.value(self.cube_step).cube

    @property
    def variables(self) -> tuple[str, ...]:
        source = self.dataset if self.dataset is not None else self.model
        return () if source is None else source.variables

    def state(self, step: Step) -> State:
        if step == Step.LOAD:
            return State.TO_DO if self.dataset is None else State.DONE
        if (outcome := self.outcomes.get(step.name)) is None:
            return State.TO_DO
        same = relevant(outcome.settings, step) == relevant(self.settings, step)
        return State.DONE if same else State.STALE

    def run(
        self,
        last: Step,
        progress: Progress = SILENT,
        watcher: Watcher | None = None,
        comparison: Comparison = Comparison.BASIC,
    ) -> "Workflow":
        """Runs `last`, after any earlier step that is missing or out of date."""
        dataset = self.dataset
        if dataset is None:
            raise InputError("There are no samples to learn from. Open data first.")
        if last >= Step.TRAIN_CLASSIFIER:
            stages.require_learnable(dataset)
        due = [s for s in GROUPS if s == last or (s < last and self.state(s) != State.DONE)]
        total = sum(_EFFORT.get(step, 1) for step in due)
        flow, settings = self, self.settings
        for step in due:
            share = progress.part(_EFFORT.get(step, 1) / total)
            before = flow.value(Step(step - 1))
            value: object
            match step:
                case Step.ENCODE:
                    value = stages.encode(dataset, settings, share)
                case Step.INITIALISE:
                    value = stages.initialise(before, settings, share)
                case Step.TRAIN_CUBE:
                    value = stages.train_cube(before, settings, share, watcher)
                case Step.TRAIN_CLASSIFIER:
                    value = stages.train_readout(before, settings, share)
                    flow = replace(flow, recall=None)
                case _:
                    value = evaluate(dataset, settings, comparison, share)
            flow = flow._with(step, value)
        return flow

    def recalling(self, dataset: Dataset, progress: Progress = SILENT) -> "Workflow":
        if self.model is None:
            raise InputError("There is no model to predict with. Train one, or open a saved one.")
        return replace(self, recall=Recall(dataset, self.model.predict(dataset, progress=progress)))

    def _with(self, step: Step, value: object) -> "Workflow":
        return replace(self, outcomes=self.outcomes | {step.name: Outcome(self.settings, value)})


def relevant(settings: Settings, step: Step) -> dict[str, Any]:
    """The settings that can affect a step's result."""
    return {
        path: settings.value(path)
        for path, declared in declared_settings(Settings)
        if _FIRST_USE.get(path.partition(".")[0], step + 1) <= step and declared.applies(settings)
    }

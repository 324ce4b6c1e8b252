"""What each step has produced, and which results are out of date."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..analysis.inspector import CubeInspector
from ..data.dataset import Dataset
from ..evaluation.cross_validation import Evaluation, evaluate
from ..evaluation.fit_and_score import Comparison
from ..model import stages
from ..model.memory_estimate import require_room
from ..model.model import Model, Prediction
from ..model.steps import GROUPS, Step, relevant
from ..snn.readouts.targets import require_learnable
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..snn.simulator.observer import Observer
from ..tuning.optimiser import Optimisation
from ..utils.stored import stored


class State(Enum):
    TO_DO = "Not run yet"
    DONE = "Done"
    STALE = "Out of date"


TUNING, PERMUTATION, STABILITY = "tuning", "permutation", "stability"
EARLINESS, PERSONALISED, SEARCH = "earliness", "personalised", "search"

_EFFORT = {Step.TRAIN_CUBE: 4, Step.TRAIN_CLASSIFIER: 3, Step.VALIDATE: 25}


@stored("computed")
@dataclass(frozen=True)
class Computed:
    settings: Settings
    value: Any


@stored("new_samples")
@dataclass(frozen=True)
class NewSamples:
    dataset: Dataset
    prediction: Prediction


@stored("workflow", new_samples="recall")
@dataclass(frozen=True)
class Workflow:
    """Never changed in place: a run returns a new one, so a failed run loses nothing."""

    dataset: Dataset | None = None
    settings: Settings = field(default_factory=Settings.of)
    outcomes: dict[str, Computed] = field(default_factory=dict)  # by the step's name
    new_samples: NewSamples | None = None
    findings: dict[str, Computed] = field(default_factory=dict)  # of further studies, by name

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
    def current_evaluation(self) -> Evaluation | None:
        return self.evaluation if self.state(Step.VALIDATE) == State.DONE else None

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

    def inspector(self) -> CubeInspector | None:
        cube, step = self.cube, self.cube_step
        if cube is None or step is None:
            return None
        outcome = self.outcomes[step.name]
        if step != Step.TRAIN_CLASSIFIER:
            return CubeInspector(cube, self.variables, outcome.settings, outcome.value.encoded)
        model, encoded = outcome.value, self.encoded
        source = encoded if encoded and encoded.encoder is model.encoder else self.dataset
        return CubeInspector(cube, self.variables, outcome.settings, source, model)

    def state(self, step: Step) -> State:
        if step == Step.LOAD:
            return State.TO_DO if self.dataset is None else State.DONE
        if (outcome := self.outcomes.get(step.name)) is None:
            return State.TO_DO
        return State.DONE if self.is_current(outcome, step) else State.STALE

    def is_current(self, outcome: Computed, step: Step = Step.VALIDATE) -> bool:
        return relevant(outcome.settings, step) == relevant(self.settings, step)

    def with_finding(self, name: str, value: object) -> "Workflow":
        return replace(self, findings=self.findings | {name: Computed(self.settings, value)})

    def finding(self, name: str) -> Any:
        """None if there is none, or if settings have changed since."""
        outcome = self.findings.get(name)
        return outcome.value if outcome is not None and self.is_current(outcome) else None

    def tuned(self, optimisation: Optimisation) -> "Workflow":
        """Takes up the optimiser's settings, with the only honest score for them."""
        flow = replace(self, settings=optimisation.best).with_finding(TUNING, optimisation)
        return flow._with(Step.VALIDATE, optimisation.evaluation)

    def with_more_samples(self, dataset: Dataset, progress: Progress = SILENT) -> "Workflow":
        outcome = self.outcomes[Step.TRAIN_CLASSIFIER.name]
        extended = replace(outcome, value=stages.partial_fit(outcome.value, dataset, progress))
        outcomes = self.outcomes | {Step.TRAIN_CLASSIFIER.name: extended}
        return replace(self, outcomes=outcomes, new_samples=None)

    def _validation(
        self, dataset: Dataset, comparison: Comparison, progress: Progress
    ) -> Evaluation:
        tuning: Optimisation | None = self.finding(TUNING)
        if tuning is not None:
            return tuning.evaluation_beside(dataset, comparison, progress)
        evaluation = evaluate(dataset, self.settings, comparison, progress)
        earlier = self.findings.get(TUNING)
        if earlier is None or not earlier.value.lingers_in(self.settings):
            return evaluation
        caution = (
            "Optimistic, as some settings were tuned on these samples (run the optimiser again)."
        )
        return replace(evaluation, verdict=f"{caution} {evaluation.verdict}")

    def run(
        self,
        last: Step,
        progress: Progress = SILENT,
        observer: Observer | None = None,
        comparison: Comparison = Comparison.BASIC,
    ) -> "Workflow":
        """Runs `last`, after any earlier step that is missing or out of date."""
        dataset = self.dataset
        if dataset is None:
            raise InputError("There are no samples to learn from. Open data first.")
        if last >= Step.TRAIN_CLASSIFIER:
            require_learnable(dataset)
        require_room(dataset, self.settings)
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
                    value = stages.train_cube(before, settings, share, observer)
                case Step.TRAIN_CLASSIFIER:
                    value = stages.train_readout(before, settings, share)
                    flow = replace(flow, new_samples=None)
                case _:
                    value = self._validation(dataset, comparison, share)
            flow = flow._with(step, value)
        return flow

    def predicting(self, dataset: Dataset, progress: Progress = SILENT) -> "Workflow":
        if self.model is None:
            raise InputError("There is no model to predict with. Train one, or open a saved one.")
        return replace(
            self, new_samples=NewSamples(dataset, self.model.predict(dataset, progress=progress))
        )

    def _with(self, step: Step, value: object) -> "Workflow":
        return replace(self, outcomes=self.outcomes | {step.name: Computed(self.settings, value)})

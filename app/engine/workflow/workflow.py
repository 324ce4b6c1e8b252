"""What each step and study has produced, and which results are out of date."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Generic, TypeVar

from ...common.errors import InputError
from ...common.progress import SILENT, Progress
from ..analysis.inspector import CubeInspector
from ..analysis.stability import StabilityResult
from ..data.dataset import Dataset
from ..evaluation.cross_validation import Evaluation, evaluate
from ..evaluation.fit_and_score import Comparison
from ..model.memory_estimate import require_room
from ..model.model import Model, Prediction, ScoreCard
from ..model.pipeline import Pipeline
from ..model.stages import CubeState, Encoded, partial_fit
from ..model.steps import GROUPS, Step, relevant
from ..snn.readouts.targets import require_learnable
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..snn.simulator.observer import Observer
from ..studies.early_prediction import EarlyPredictionResult
from ..studies.permutation import PermutationTest
from ..tuning.optimiser import Optimisation
from ..utils.stored import stored

Value = TypeVar("Value", covariant=True)
Found = TypeVar("Found")

_EFFORT = {Step.TRAIN_CUBE: 4, Step.TRAIN_CLASSIFIER: 3, Step.VALIDATE: 25}


class State(Enum):
    TO_DO = "Not run yet"
    DONE = "Done"
    STALE = "Out of date"


@stored("computed")
@dataclass(frozen=True)
class Computed(Generic[Value]):
    """A result, with the settings that made it."""

    settings: Settings
    value: Value


@stored("new_samples")
@dataclass(frozen=True)
class NewSamples:
    dataset: Dataset
    prediction: Prediction


@stored("workflow", new_samples="recall")
@dataclass(frozen=True, eq=False)
class Workflow:
    """Never changed in place: a run returns a new one, so a failed run loses nothing."""

    dataset: Dataset | None = None
    settings: Settings = field(default_factory=Settings.of)
    new_samples: NewSamples | None = None

    encoding: Computed[Encoded] | None = None
    wiring: Computed[CubeState] | None = None
    learning: Computed[CubeState] | None = None
    readout: Computed[Model] | None = None
    validation: Computed[Evaluation] | None = None

    permutation: Computed[PermutationTest] | None = None
    stability: Computed[tuple[StabilityResult, ...]] | None = None
    earliness: Computed[EarlyPredictionResult] | None = None
    personalised: Computed[Evaluation] | None = None
    search: Computed[Optimisation] | None = None
    tuning: Computed[Optimisation] | None = None  # the search whose settings were taken up

    @classmethod
    def of_model(cls, model: Model) -> "Workflow":
        return cls(None, model.settings, readout=Computed(model.settings, model))

    @property
    def results(self) -> list[object]:
        return [part for part in vars(self).values() if isinstance(part, Computed | NewSamples)]

    def shares_results(self, other: "Workflow") -> bool:
        return list(map(id, self.results)) == list(map(id, other.results))

    @property
    def encoded(self) -> Encoded | None:
        return self.encoding.value if self.encoding else None

    @property
    def model(self) -> Model | None:
        return self.readout.value if self.readout else None

    @property
    def scored_model(self) -> Model | None:
        """The model as it is saved: with its validation, if that is of this very model."""
        model = self.current(self.readout, Step.TRAIN_CLASSIFIER)
        evaluation = self.current_evaluation
        if model is None or evaluation is None or model.added_samples:
            return self.model
        method = f"It was tested on {len(evaluation.tested):,} samples. {evaluation.split}."
        return replace(model, score=ScoreCard(evaluation.verdict, method))

    @property
    def evaluation(self) -> Evaluation | None:
        return self.validation.value if self.validation else None

    @property
    def current_evaluation(self) -> Evaluation | None:
        return self.current(self.validation)

    @property
    def cube_step(self) -> Step | None:
        """The step whose cube to show: the last that is up to date, or else the last of all."""
        made = [step for step, result in self._cubes.items() if result]
        return min(made, key=lambda step: self.state(step) != State.DONE, default=None)

    @property
    def shown(self) -> Computed[CubeState | Model] | None:
        return None if self.cube_step is None else self._cubes[self.cube_step]

    @property
    def cube(self) -> Cube | None:
        return self.shown.value.cube if self.shown else None

    @property
    def variables(self) -> tuple[str, ...]:
        source = self.dataset if self.dataset is not None else self.model
        return () if source is None else source.variables

    def inspector(self) -> CubeInspector | None:
        if (shown := self.shown) is None:
            return None
        made, encoded = shown.value, self.encoded
        if isinstance(made, CubeState):
            return CubeInspector(made.cube, self.variables, shown.settings, made.encoded)
        source = encoded if encoded and encoded.encoder is made.encoder else self.dataset
        return CubeInspector(made.cube, self.variables, shown.settings, source, made)

    def result_of(self, step: Step) -> Computed[object] | None:
        return {Step.ENCODE: self.encoding, Step.VALIDATE: self.validation, **self._cubes}.get(step)

    def state(self, step: Step) -> State:
        if step == Step.LOAD:
            return State.TO_DO if self.dataset is None else State.DONE
        if (result := self.result_of(step)) is None:
            return State.TO_DO
        return State.STALE if self.current(result, step) is None else State.DONE

    def computed(self, value: Found) -> Computed[Found]:
        return Computed(self.settings, value)

    def current(self, result: Computed[Found] | None, step: Step = Step.VALIDATE) -> Found | None:
        """None if there is no result, or if the settings up to `step` have changed since."""
        same = result and relevant(result.settings, step) == relevant(self.settings, step)
        return result.value if result and same else None

    def tuned(self, optimisation: Optimisation) -> "Workflow":
        """Takes up the optimiser's settings, with the only honest score for them."""
        best = optimisation.best
        scored = Computed(best, optimisation.evaluation)
        return replace(self, settings=best, tuning=Computed(best, optimisation), validation=scored)

    def with_more_samples(self, dataset: Dataset, progress: Progress = SILENT) -> "Workflow":
        model = partial_fit(self.required_model, dataset, progress)
        return replace(self, readout=Computed(model.settings, model), new_samples=None)

    def predicting(self, dataset: Dataset, progress: Progress = SILENT) -> "Workflow":
        prediction = self.required_model.predict(dataset, progress=progress)
        return replace(self, new_samples=NewSamples(dataset, prediction))

    @property
    def required_model(self) -> Model:
        if self.model is None:
            raise InputError("There is no model yet. Train one, or open a saved one.")
        return self.model

    def run(
        self,
        last: Step,
        progress: Progress = SILENT,
        observer: Observer | None = None,
        comparison: Comparison = Comparison.BASIC,
    ) -> "Workflow":
        """Runs `last`, after any earlier step that is missing or out of date."""
        if (dataset := self.dataset) is None:
            raise InputError("There are no samples to learn from. Open data first.")
        if last >= Step.TRAIN_CLASSIFIER:
            require_learnable(dataset)
        require_room(dataset, self.settings)
        flow, pipeline = self, Pipeline(dataset, self.settings, observer)
        due = [s for s in GROUPS if s == last or (s < last and self.state(s) != State.DONE)]
        total, made = sum(_EFFORT.get(step, 1) for step in due), self.computed
        for step in GROUPS:
            share = progress.part(_EFFORT.get(step, 1) / total)
            if step not in due:
                if step < last and (result := self.result_of(step)):
                    pipeline.keep(step, result.value)
            elif step == Step.ENCODE:
                flow = replace(flow, encoding=made(pipeline.encoded(share)))
            elif step == Step.INITIALISE:
                flow = replace(flow, wiring=made(pipeline.wired(share)))
            elif step == Step.TRAIN_CUBE:
                flow = replace(flow, learning=made(pipeline.trained(share)))
            elif step == Step.TRAIN_CLASSIFIER:
                flow = replace(flow, readout=made(pipeline.model(share)), new_samples=None)
            else:
                flow = replace(flow, validation=made(self._validation(dataset, comparison, share)))
        return flow

    @property
    def _cubes(self) -> dict[Step, Computed[CubeState | Model] | None]:
        return {
            Step.TRAIN_CLASSIFIER: self.readout,
            Step.TRAIN_CUBE: self.learning,
            Step.INITIALISE: self.wiring,
        }

    def _validation(
        self, dataset: Dataset, comparison: Comparison, progress: Progress
    ) -> Evaluation:
        if (tuning := self.current(self.tuning)) is not None:
            return tuning.evaluation_beside(dataset, comparison, progress)
        evaluation = evaluate(dataset, self.settings, comparison, progress)
        if self.tuning is None or not self.tuning.value.lingers_in(self.settings):
            return evaluation
        caution = (
            "Optimistic, as some settings were tuned on these samples (run the optimiser again)."
        )
        return replace(evaluation, verdict=f"{caution} {evaluation.verdict}")

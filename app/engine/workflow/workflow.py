"""What each step and study has produced, and which results are out of date."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from ...common.errors import InputError, listing
from ...common.progress import SILENT, Progress
from ..analysis.inspector import CubeInspector
from ..analysis.stability import StabilityResult
from ..data.dataset import Dataset
from ..data.make_dataset import guessed_positive_class, with_positive_class, with_task
from ..data.recipe import Mark, Recipe
from ..data.targets import Task
from ..data.thresholds import require_thresholds
from ..evaluation.cross_validation import Evaluation, evaluate
from ..evaluation.fit_and_score import Comparison, tested_length
from ..evaluation.risks import HeldOutRisks
from ..evaluation.score_table import score_table
from ..findings.evidence import Witness
from ..findings.explain import findings_of
from ..findings.results import Findings
from ..model.activity_advice import advised
from ..model.memory_estimate import require_room
from ..model.model import Model, ScoreCard
from ..model.pipeline import Pipeline
from ..model.prediction import Prediction
from ..model.prevalence import for_the_population, real_prevalence, with_prevalence_for
from ..model.stages import CubeState, Encoded, partial_fit
from ..model.steps import Step, needed_for, relevant
from ..outlook.forecasts import Forecasts, has_forecasts
from ..outlook.outlook import Outlook, coming_samples, looks_ahead
from ..snn.readouts.targets import require_learnable
from ..snn.settings import Settings
from ..snn.simulator.network import Cube
from ..snn.simulator.observer import Observer
from ..studies.early_prediction import EarlyPredictionResult
from ..studies.permutation import PermutationTest
from ..tuning.optimiser import Optimisation, PausedSearch
from ..utils.stored import stored

_OF_THE_VARIABLES = (
    "cube.shape",
    "cube.coordinates",
    "cube.inputs",
    "cube.input_positions",
    "encoding.variable_thresholds",
)
INHERITED = "inherited"
"""The `choices` of a result that was made elsewhere, and that running its step does not repeat."""

MOVED_THRESHOLD = "The scores are for the threshold that training chose, not the moved one."

_EFFORT = {Step.TRAIN_CUBE: 4, Step.TRAIN_CLASSIFIER: 3, Step.VALIDATE: 25, Step.EXPLAIN: 6}


class State(Enum):
    TO_DO = "Not run yet"
    DONE = "Done"
    STALE = "Out of date"


@stored("computed")
@dataclass(frozen=True)
class Computed[Value]:
    """A result, with the settings that made it."""

    settings: Settings
    value: Value
    choices: str = ""  # whatever else it depends on, such as a dialog's controls


@stored("new_samples")
@dataclass(frozen=True)
class NewSamples:
    dataset: Dataset
    prediction: Prediction


@stored("absent_data")
@dataclass(frozen=True)
class AbsentData:
    """What results keep of samples that were left out of their file, to know them again."""

    digest: str
    recipe: Recipe | None
    task: Task | None
    positive_class: str | None
    marks: tuple[Mark, ...] = ()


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
    findings: Computed[Findings] | None = None

    permutation: Computed[PermutationTest] | None = None
    stability: Computed[tuple[StabilityResult, ...]] | None = None
    earliness: Computed[EarlyPredictionResult] | None = None
    personalised: Computed[Evaluation] | None = None
    search: Computed[Optimisation] | None = None
    tuning: Computed[Optimisation] | None = None  # the search whose settings were taken up
    paused: Computed[PausedSearch] | None = None  # a search that can be resumed
    absent: AbsentData | None = None
    coming: Prediction | None = None  # the model's forecasts for the steps after the data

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
    def learned_from(self) -> Dataset | None:
        """All the samples, unless the study is so large that some were drawn."""
        encoded = self.encoded
        return encoded.dataset if encoded and encoded.dataset.drawn else self.dataset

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
        method = f"It was tested on {len(evaluation.tested):,} samples{_mix(evaluation)}."
        method += f" {evaluation.split}."
        table = tuple(map(tuple, score_table(evaluation)))
        if model.moved_threshold:
            method += f" {MOVED_THRESHOLD}"
        return replace(model, score=ScoreCard(evaluation.verdict, method, table))

    @property
    def evaluation(self) -> Evaluation | None:
        return self.validation.value if self.validation else None

    @property
    def current_evaluation(self) -> Evaluation | None:
        return self.current(self.validation)

    @property
    def current_findings(self) -> Findings | None:
        return self.current(self.findings, Step.EXPLAIN)

    @property
    def held_out_risks(self) -> HeldOutRisks | None:
        """On the scale of the model's own, if it has a threshold and the validation is of it."""
        evaluation, model, dataset = self.evaluation, self.model, self.dataset
        if evaluation is None or model is None or model.threshold is None or model.added_samples:
            return None
        if self.state(Step.VALIDATE) != self.state(Step.TRAIN_CLASSIFIER):
            return None
        if tested_length(self.settings) != self.settings.encoding.training_length:
            return None
        assert model.calibration is not None
        sizes, number = model.calibration.sizes, evaluation.positive
        stated = dataset is None or real_prevalence(dataset, model.settings)
        prevalence = sizes[number] / sizes.sum() if stated else None
        return HeldOutRisks.of(evaluation, number, prevalence, model.calibration.thresholds[number])

    def without_samples(self) -> "Workflow":
        samples: Any = dict.fromkeys(("dataset", "new_samples", "encoding", "wiring", "learning"))
        if (data := self.dataset) is not None:
            samples["absent"] = AbsentData(
                data.digest, data.recipe, data.task, data.positive_class, data.marks
            )
        return replace(self, **samples)

    @property
    def _detected(self) -> str | None:
        """The class to detect, of the samples or else of the model."""
        source = self.dataset if self.dataset is not None else self.model
        return None if source is None else source.positive_class

    def reinterpreted(self, dataset: Dataset) -> "Workflow":
        """The same samples with another meaning, which no earlier result shares."""
        return Workflow(dataset, with_prevalence_for(dataset, self.settings, self._detected))

    def opening(self, dataset: Dataset) -> "Workflow":
        """Results rejoin the samples that they came from. Others keep only the user's choices."""
        if self.dataset is None and (absent := self.absent) is not None:
            with suppress(InputError):
                same = with_positive_class(with_task(dataset, absent.task), absent.positive_class)
                if same.digest == absent.digest:
                    return replace(self, dataset=same, absent=None)
        detected = self._detected
        guessed = self.dataset is not None and detected == guessed_positive_class(self.dataset)
        if not guessed and len(dataset.classes) == 2 and detected in dataset.classes:
            dataset = with_positive_class(dataset, detected)
        settings = with_prevalence_for(dataset, self.settings, detected)
        if self.variables and dataset.variables != self.variables:
            # A saved model's settings were chosen for its own data; a user's, only in part.
            inherited = self.encoding is not None and self.encoding.choices == INHERITED
            saved = self.dataset is None or inherited
            settings = settings.reset(None if saved else _OF_THE_VARIABLES)
        return Workflow(dataset, settings)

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
    def advice(self) -> str:
        """What to change, if the latest cube is silent or saturated."""
        state = self.current(self.learning, Step.TRAIN_CUBE) or self.current(
            self.wiring, Step.INITIALISE
        )
        return "" if state is None else state.advice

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
        source = encoded if encoded and encoded.encoder is made.encoder else self.learned_from
        return CubeInspector(made.cube, self.variables, shown.settings, source, made)

    def witness(self) -> Witness | None:
        """What draws up the evidence for effects, if the samples are at hand."""
        return None if self.encoded is None else Witness(self.encoded, self.settings)

    def result_of(self, step: Step) -> Computed[object] | None:
        last = {Step.VALIDATE: self.validation, Step.EXPLAIN: self.findings}
        return {Step.ENCODE: self.encoding, **self._cubes, **last}.get(step)

    def state(self, step: Step) -> State:
        if step == Step.LOAD:
            return State.TO_DO if self.dataset is None else State.DONE
        if (result := self.result_of(step)) is None:
            return State.TO_DO
        return State.STALE if self.current(result, step) is None else State.DONE

    def computed[Found](self, value: Found, choices: str = "") -> Computed[Found]:
        return Computed(self.settings, value, choices)

    def current[Found](
        self, result: Computed[Found] | None, step: Step = Step.VALIDATE, choices: str = ""
    ) -> Found | None:
        """None if there is no result, or if the settings up to `step` or the choices changed."""
        if result and choices and result.choices not in ("", choices):
            return None
        same = result and (
            result.settings is self.settings
            or relevant(result.settings, step) == relevant(self.settings, step)
        )
        return result.value if result and same else None

    def tuned(self, optimisation: Optimisation) -> "Workflow":
        """Takes up the optimiser's settings, with the only honest score for them."""
        best = optimisation.best
        scored = Computed(best, optimisation.evaluation)
        return replace(self, settings=best, tuning=Computed(best, optimisation), validation=scored)

    def with_more_samples(self, dataset: Dataset, progress: Progress = SILENT) -> "Workflow":
        return self._with_model(partial_fit(self.required_model, dataset, progress), SILENT)

    def with_warning(self, changes: Mapping[str, Any]) -> "Workflow":
        """Another threshold for a forecast of a value. Nothing that was learned depends on it."""
        dataset, model, new = self.dataset, self.required_model, self.new_samples
        assert model.recipe is not None and self.readout is not None
        recipe = model.recipe.changed(changes)
        for each in (dataset, new.dataset if new else None):
            if each is not None and each.history is not None:
                require_thresholds(each.history, recipe.windows)
        return replace(
            self,
            dataset=dataset and replace(dataset, recipe=recipe),
            readout=replace(self.readout, value=replace(model, recipe=recipe)),
            new_samples=new and replace(new, dataset=replace(new.dataset, recipe=recipe)),
        )

    @property
    def has_held_out_forecasts(self) -> bool:
        return has_forecasts(self.dataset) and bool(self.validation and self.readout)

    @property
    def has_newer_outlook(self) -> bool:
        return self.new_samples is not None and looks_ahead(self.new_samples.dataset)

    @property
    def has_outlook(self) -> bool:
        return self.has_held_out_forecasts or self.has_newer_outlook

    def outlook(self) -> Outlook:
        """From the file that was last predicted, or else from the data that were learned from."""
        held_out, dataset, evaluation = None, self.dataset, self.evaluation
        if self.has_held_out_forecasts and dataset is not None and evaluation is not None:
            said = for_the_population(evaluation.prediction, dataset, self.required_model.settings)
            held_out = Forecasts.by_horizon(dataset, said, evaluation.tested)
        if self.has_newer_outlook and (new := self.new_samples) is not None:
            return Outlook.of_new(new.dataset, new.prediction, held_out)
        assert dataset is not None and held_out is not None
        return Outlook.of(dataset, held_out, self.required_model, self.coming)

    def _with_model(self, model: Model, progress: Progress) -> "Workflow":
        samples = coming_samples(self.dataset, model)
        coming = None if samples is None else model.predict(samples, progress=progress)
        readout = Computed(model.settings, model)
        return replace(self, readout=readout, new_samples=None, coming=coming)

    def with_threshold(self, risk: float | None) -> "Workflow":
        """Answers already given follow the new threshold, and their risks stay."""
        model, new = self.required_model.with_threshold(risk), self.new_samples
        if new is not None:
            new = replace(new, prediction=model.decided(new.prediction))
        return replace(self, readout=Computed(model.settings, model), new_samples=new)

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
        if Step.TRAIN_CLASSIFIER in (steps := needed_for(last)):
            require_learnable(dataset)
        require_room(dataset, self.settings)
        flow, pipeline = (
            self._without_inherited_after(last),
            Pipeline(dataset, self.settings, observer),
        )
        due = self._due_for(last)
        total, made = sum(_EFFORT.get(step, 1) for step in due), self.computed
        for step in steps:
            share = progress.part(_EFFORT.get(step, 1) / total)
            if step not in due:
                if result := self.result_of(step):
                    pipeline.keep(step, result.value)
            elif step == Step.ENCODE:
                flow = replace(flow, encoding=made(pipeline.encoded(share)))
            elif step == Step.INITIALISE:
                flow = replace(flow, wiring=made(advised(pipeline.wired(share))))
            elif step == Step.TRAIN_CUBE:
                flow = replace(flow, learning=made(advised(pipeline.trained(share))))
            elif step == Step.TRAIN_CLASSIFIER:
                # The warning's threshold may have changed since the samples were encoded.
                model = replace(pipeline.final_model(share), recipe=dataset.recipe)
                flow = flow._with_model(model, share.part(0))
                if self.new_samples and flow.encoding and flow.encoding.choices == INHERITED:
                    flow = flow.predicting(self.new_samples.dataset)  # those held back from it
            elif step == Step.VALIDATE:
                flow = replace(flow, validation=made(self._validation(dataset, comparison, share)))
            else:
                flow = replace(flow, findings=made(findings_of(pipeline, share)))
        return flow

    def run_all(self, progress: Progress = SILENT, observer: Observer | None = None) -> "Workflow":
        return self.run(Step.VALIDATE, progress.part(0.85), observer).up_to_date(
            Step.EXPLAIN, progress.part(0.15)
        )

    def up_to_date(self, step: Step, progress: Progress = SILENT) -> "Workflow":
        return self if self.state(step) == State.DONE else self.run(step, progress)

    def forgets_lessons(self, last: Step) -> bool:
        """Whether running this step replaces a model that was taught more than the open data."""
        taught = self.model is not None and self.model.added_samples > 0
        return taught and self.dataset is not None and Step.TRAIN_CLASSIFIER in self._due_for(last)

    def _due_for(self, last: Step) -> list[Step]:
        return [step for step in needed_for(last) if step == last or self.state(step) != State.DONE]

    def _without_inherited_after(self, step: Step) -> "Workflow":
        """Whatever was built on an inherited result goes when that result is made anew."""
        if (result := self.result_of(step)) is None or result.choices != INHERITED:
            return self
        built = {Step.INITIALISE: "wiring", Step.TRAIN_CUBE: "learning"}
        built |= {Step.TRAIN_CLASSIFIER: "readout", Step.EXPLAIN: "findings"}
        gone: Any = {name: None for later, name in built.items() if step in needed_for(later)}
        return replace(self, **gone)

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
        return evaluate(dataset, self.settings, comparison, progress)


def _mix(evaluation: Evaluation) -> str:
    counts = (f"{(evaluation.truth == label).sum():,} {label}" for label in evaluation.classes)
    return f" ({listing(counts)})" if evaluation.classes else ""

"""The window's one piece of state, and the work that changes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...common.errors import InputError, OpenQuestion
from ...common.progress import Progress
from ...engine.data.dataset import Dataset
from ...engine.data.recipe import Mark, RecipeOverrides
from ...engine.evaluation.fit_and_score import Comparison
from ...engine.importing.examples import Example
from ...engine.importing.load import are_raw, read_files, read_for_prediction
from ...engine.importing.load_labelled import read_labelled
from ...engine.model.model import Model
from ...engine.model.steps import Step
from ...engine.model.teaching import Lesson
from ...engine.readers.m1_mat import UnclearAxes
from ...engine.snn.settings import Settings
from ...engine.snn.simulator.observer import Observer
from ...engine.storage.m1.cube import M1_SUFFIXES
from ...engine.storage.m1.open import open_m1_file
from ...engine.storage.model_file import is_model_file, load_model
from ...engine.storage.study_file import Study, is_study_file, load_study
from ...engine.workflow.workflow import Workflow
from ..widgets.file_dialogs import remember
from ..widgets.worker import Job, Worker

_FORGETS = (
    "Training again starts from the open data alone, so the model will forget the samples that it "
    "was taught later. To keep them, save the model first. Train again now?"
)


@dataclass(frozen=True)
class Imported:
    """What the import dialog last made, and from what."""

    paths: tuple[Path, ...]
    overrides: RecipeOverrides
    dataset: Dataset


class Session(QObject):
    changed = Signal()  # the workflow, or whether work is under way
    reached = Signal(object)  # the Step that has just finished
    predicted = Signal()
    failed = Signal(str)
    noted = Signal(str)
    restored = Signal(object, object)  # what is open came from a file: a study's path, and views
    import_wanted = Signal(object, object)  # raw files as a Source, and the overrides to start from
    axes_wanted = Signal(object)  # an UnclearAxes
    answer_wanted = Signal(object, object)  # an OpenQuestion, and what to call with the answer
    classes_wanted = Signal(object, object)  # samples to teach, and their folders that are no class

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workflow = Workflow()
        self.observer: Observer | None = None
        self.imported: Imported | None = None
        self.may_discard: Callable[[], bool] = lambda: True
        self.agrees: Callable[[str], bool] = lambda question: True
        self.worker = Worker(self)
        self.worker.started.connect(self.changed)
        self.worker.failed.connect(self._fail)
        self.worker.cancelled.connect(self._report_cancelled)

    @property
    def busy(self) -> bool:
        return self.worker.busy

    def open(self, *paths: Path, axes: str = "") -> None:
        """Opens data, a model or a study. Unlabelled data go to the model, if there is one."""
        before, imported, path = self.workflow, self.imported, paths[0]

        def read(progress: Progress) -> object:
            if is_study_file(path):
                return load_study(path)
            if is_model_file(path):
                return _open_model(load_model(path), before.dataset, imported, progress)
            if are_raw(paths):
                return _read_source(paths, progress)
            found = _read_samples(path, axes, before, progress)
            if not isinstance(found, Dataset):
                return found
            if found.targets is None and before.model is not None:
                return before.predicting(found, progress)
            return before.opening(found)

        def opened(result: object) -> None:
            remember(path)
            if isinstance(result, UnclearAxes):
                self.changed.emit()
                self.axes_wanted.emit(result)
            elif isinstance(result, Study):
                if self._replace(result.workflow):
                    self.restored.emit(path, result.views)
            elif not isinstance(result, Workflow):
                self._ask_to_import(result, _first_overrides(result, before))
            elif (
                before.results
                and result.readout is before.readout
                and (result.dataset is before.dataset or result.shares_results(before))
            ):
                self._adopt(result, Step.LOAD if result.new_samples is None else None)
            elif self._replace(result) and result.results:
                self.restored.emit(None, {})

        self.worker.start(read, opened)

    def import_again(self, paths: Sequence[Path], overrides: RecipeOverrides) -> None:
        self.worker.start(
            partial(_read_source, paths), partial(self._ask_to_import, overrides=overrides)
        )

    def take(self, imported: Imported) -> None:
        before = self.workflow

        def opened(workflow: Workflow) -> None:
            if workflow.results or self.may_discard():
                self.imported = imported
                self._adopt(workflow, Step.LOAD)
            else:
                self.changed.emit()

        if before.absent is None:
            opened(before.opening(imported.dataset))
        else:  # telling whether they are the same samples takes a while
            self.worker.start(lambda _: before.opening(imported.dataset), opened)

    def open_example(self, example: Example) -> None:
        def opened(dataset: Dataset) -> None:
            if self._replace(Workflow(dataset, Settings.of(self.workflow.settings.preset))):
                self.run_all()

        self.worker.start(lambda _: example.make(), opened)

    def run(self, step: Step, comparison: Comparison = Comparison.BASIC) -> None:
        if self.may_run(step):
            run = partial(self.workflow.run, step, observer=self.observer, comparison=comparison)
            self.work(run, step)

    def run_all(self) -> None:
        if self.may_run(Step.VALIDATE):
            self.work(partial(self.workflow.run_all, observer=self.observer), Step.VALIDATE)

    def may_run(self, step: Step) -> bool:
        return not self.workflow.forgets_lessons(step) or self.agrees(_FORGETS)

    def predict(self, *paths: Path, marks: tuple[Mark, ...] = ()) -> None:
        workflow = self.workflow

        def job(model: Model, progress: Progress) -> Workflow:
            dataset = read_for_prediction(paths, model, progress.part(0.5), marks)
            return workflow.predicting(dataset, progress.part(0.5))

        self._read_for_model(job, partial(self._adopt, step=None))

    def teach(self, *paths: Path) -> None:
        def read(found: tuple[Dataset, list[str]]) -> None:
            dataset, unknown = found
            if unknown:
                self.changed.emit()
                self.classes_wanted.emit(dataset, unknown)
            else:
                self.teach_samples(dataset)

        self._read_for_model(partial(read_labelled, paths), read)

    def teach_samples(self, dataset: Dataset) -> None:
        workflow = self.workflow

        def taught(lesson: Lesson, result: Workflow) -> None:
            self._adopt(result, Step.TRAIN_CLASSIFIER)
            self.noted.emit(f"{result.required_model.choices[-1]} {lesson.left_out}".strip())

        def teach(lesson: Lesson) -> None:
            self.changed.emit()
            if not lesson.doubts or self.agrees("\n\n".join([*lesson.doubts, "Teach it anyway?"])):
                job = partial(workflow.with_more_samples, lesson.samples)
                self.worker.start(job, partial(taught, lesson))

        self.worker.start(lambda _: Lesson.of(workflow.required_model, dataset), teach)

    def work(self, job: Callable[[Progress], Workflow], step: Step | None) -> None:
        """`step` is the one whose result to bring up afterwards; None is the new samples."""
        self.worker.start(job, lambda workflow: self._adopt(workflow, step))

    def study(self, job: Job, on_done: Callable[[Any], object]) -> None:
        """Work whose result goes to `on_done`, and not into a step."""

        def done(result: object) -> None:
            on_done(result)
            self.changed.emit()

        self.worker.start(job, done)

    def keep(self, workflow: Workflow) -> None:
        self.workflow = workflow
        self.changed.emit()

    def save(self, path: Path, job: Job) -> None:
        self.study(job, lambda _: self.noted.emit(f"Saved {path.name}"))

    def edit(self, path: str, value: Any) -> None:
        self.change_settings({path: value})

    def change_settings(self, changes: Mapping[str, Any]) -> None:
        """A preset among the changes first resets the model's settings to its own."""
        settings = self.workflow.settings
        try:
            if "preset" in changes:
                kept = {"seed": settings.seed, "validation": settings.validation.model_dump()}
                kept["readout.prevalence"] = settings.readout.prevalence
                settings = Settings.of(changes["preset"], kept)
            self.workflow = replace(self.workflow, settings=settings.changed(changes))
        except InputError as error:
            self.failed.emit(str(error))
        self.changed.emit()

    def reset_settings(self) -> None:
        self.keep(replace(self.workflow, settings=self.workflow.settings.reset()))

    def move_threshold(self, risk: float | None) -> None:
        if not self.busy:
            self.keep(self.workflow.with_threshold(risk))

    def change_warning(self, path: str, value: Any) -> None:
        if self.busy:
            return
        try:
            workflow, imported = self.workflow.with_warning({path: value}), self.imported
        except InputError as error:
            self._fail(str(error))
            return
        if imported is not None and workflow.dataset is not None:
            overrides = replace(
                imported.overrides, changes={**imported.overrides.changes, path: value}
            )
            self.imported = Imported(imported.paths, overrides, workflow.dataset)
        self.keep(workflow)

    def reinterpret(self, change: Callable[[Dataset], Dataset]) -> None:
        """Gives the open samples another meaning, which no earlier result shares."""
        if (dataset := self.workflow.dataset) is None or not self.may_discard():
            self.changed.emit()
        else:
            workflow = self.workflow
            self.work(lambda _: workflow.reinterpreted(change(dataset)), Step.LOAD)

    def _read_for_model[Found](
        self,
        read: Callable[[Model, Progress], Found],
        on_done: Callable[[Found], object],
        answers: Mapping[str, object] | None = None,
    ) -> None:
        """No import dialog comes between, so what the files leave open is asked here."""
        workflow = self.workflow

        def job(progress: Progress) -> Found | OpenQuestion:
            try:
                return read(workflow.required_model.reading_with(answers or {}), progress)
            except OpenQuestion as question:
                if answers is not None:
                    raise
                return question

        def done(found: Found | OpenQuestion) -> None:
            if isinstance(found, OpenQuestion):
                self.changed.emit()
                self.answer_wanted.emit(found, partial(self._read_for_model, read, on_done))
            else:
                on_done(found)

        self.worker.start(job, done)

    def _ask_to_import(self, source: object, overrides: RecipeOverrides) -> None:
        self.changed.emit()
        self.import_wanted.emit(source, overrides)

    def _replace(self, workflow: Workflow) -> bool:
        """Takes up other work, unless the user would rather keep what is unsaved."""
        self.changed.emit()
        if agreed := self.may_discard():
            self._adopt(workflow, Step.LOAD if workflow.new_samples is None else None)
        return agreed

    def _adopt(self, workflow: Workflow, step: Step | None) -> None:
        self.workflow = workflow
        dataset, imported = workflow.dataset, self.imported
        if imported and (dataset is None or dataset.recipe is not imported.dataset.recipe):
            self.imported = None
        self.changed.emit()
        if step is None:
            self.predicted.emit()
        else:
            self.reached.emit(step)

    def _fail(self, message: str) -> None:
        self.changed.emit()
        self.failed.emit(message)

    def _report_cancelled(self) -> None:
        self.changed.emit()
        self.noted.emit("Stopped. Earlier results are unchanged.")


def _open_model(
    model: Model, waiting: Dataset | None, imported: Imported | None, progress: Progress
) -> Workflow:
    """Open samples that have no labels are predicted at once."""
    if waiting is None or waiting.targets is not None:
        return Workflow.of_model(model)
    if imported is not None and imported.dataset is waiting:
        waiting = read_for_prediction(imported.paths, model, progress.part(0.5), waiting.marks)
    return Workflow.of_model(model).predicting(waiting, progress.part(0.5))


def _read_samples(
    path: Path, axes: str, before: Workflow, progress: Progress
) -> Dataset | Workflow | UnclearAxes:
    try:
        if path.suffix.lower() in M1_SUFFIXES and not axes:
            return open_m1_file(path, before)
        return read_files([path], RecipeOverrides(changes={"reading.axes": axes}), None, progress)
    except UnclearAxes as unclear:
        return unclear


def _first_overrides(source: Any, workflow: Workflow) -> RecipeOverrides:
    """Files that may be those behind recovered results are read as those were."""
    absent = workflow.absent
    if absent is None or absent.recipe is None or not source.suits(absent.recipe):
        return RecipeOverrides()
    return RecipeOverrides.of(absent.recipe, absent.marks)


def _read_source(paths: Sequence[Path], progress: Progress) -> object:
    # Imported on the worker, as pandas and MNE take a while.
    from ...engine.importing.source import open_source

    return open_source(paths, progress)

"""The window's one piece of state, and the work that changes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ..engine.data.dataset import Dataset
from ..engine.data.examples import Example
from ..engine.data.reading import are_raw, read_dataset, read_for_recall
from ..engine.data.recipe import Wishes
from ..engine.data.targets import Task
from ..engine.errors import InputError
from ..engine.progress import Progress
from ..engine.snn.live import Watcher
from ..engine.snn.settings import Settings
from ..engine.storage.m1_cube import M1_SUFFIXES
from ..engine.storage.m1_workflow import open_m1_file
from ..engine.storage.model_file import is_model_file, load_model
from ..engine.study.folds import Comparison
from ..engine.study.workflow import Step, Workflow
from .files import remember
from .worker import Worker


@dataclass(frozen=True)
class Imported:
    """What the import dialog last made, and from what."""

    paths: tuple[Path, ...]
    wishes: Wishes
    dataset: Dataset


class Session(QObject):
    changed = Signal()  # the workflow, or whether work is under way
    reached = Signal(object)  # the Step that has just finished
    recalled = Signal()
    failed = Signal(str)
    noted = Signal(str)
    import_wanted = Signal(object, object)  # raw files as a Source, and the Wishes to start from

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workflow = Workflow()
        self.watcher: Watcher | None = None
        self.imported: Imported | None = None
        self.worker = Worker(self)
        self.worker.started.connect(self.changed)
        self.worker.failed.connect(self._fail)
        self.worker.cancelled.connect(self._report_cancelled)

    @property
    def busy(self) -> bool:
        return self.worker.busy

    def open(self, *paths: Path) -> None:
        """Opens data or a model. Unlabelled data go to the model, if there is one."""
        before, imported, path = self.workflow, self.imported, paths[0]

        def read(progress: Progress) -> object:
            if is_model_file(path):
                model = load_model(path)
                opened, waiting = Workflow.of_model(model), before.dataset
                if waiting is None or waiting.targets is not None:
                    return opened
                if imported is not None and imported.dataset is waiting:
                    waiting = read_for_recall(imported.paths, model, progress.part(0.5))
                return opened.recalling(waiting, progress.part(0.5))
            if are_raw(paths):
                return _read_source(paths, progress)
            if path.suffix.lower() in M1_SUFFIXES:
                found = open_m1_file(path, before, progress)
            else:
                found = read_dataset(path, progress=progress)
            if isinstance(found, Workflow):
                return found
            if found.targets is None and before.model is not None:
                return before.recalling(found, progress)
            return self._fresh(found)

        def opened(result: object) -> None:
            remember(path)
            if isinstance(result, Workflow):
                self._adopt(result, Step.LOAD if result.recall is None else None)
            else:
                self._ask_to_import(result, Wishes())

        self.worker.start(read, opened)

    def import_again(self) -> None:
        if (imported := self.imported) is not None:
            ask = partial(self._ask_to_import, wishes=imported.wishes)
            self.worker.start(partial(_read_source, imported.paths), ask)

    def take(self, imported: Imported) -> None:
        self.imported = imported
        self._adopt(self._fresh(imported.dataset), Step.LOAD)

    def open_example(self, example: Example) -> None:
        def opened(dataset: Dataset) -> None:
            self._adopt(Workflow(dataset, Settings.of(self.workflow.settings.preset)), Step.LOAD)
            self.run(Step.VALIDATE)

        self.worker.start(lambda _: example.make(), opened)

    def run(self, step: Step, comparison: Comparison = Comparison.BASIC) -> None:
        workflow = self.workflow
        self.work(lambda progress: workflow.run(step, progress, self.watcher, comparison), step)

    def recall(self, *paths: Path) -> None:
        workflow = self.workflow

        def predict(progress: Progress) -> Workflow:
            if workflow.model is None:
                raise InputError(
                    "There is no model to predict with. Train one, or open a saved one."
                )
            dataset = read_for_recall(paths, workflow.model, progress.part(0.5))
            return workflow.recalling(dataset, progress.part(0.5))

        self.work(predict, None)

    def work(self, job: Callable[[Progress], Workflow], step: Step | None) -> None:
        """`step` is the one whose result to bring up afterwards; None is the recall."""
        self.worker.start(job, lambda workflow: self._adopt(workflow, step))

    def save(self, path: Path, write: Callable[[Path], object]) -> None:
        self.save_with_progress(path, lambda _: write(path))

    def save_with_progress(self, path: Path, job: Callable[[Progress], object]) -> None:
        def saved(_: object) -> None:
            self.changed.emit()
            self.noted.emit(f"Saved {path.name}")

        self.worker.start(job, saved)

    def edit(self, path: str, value: Any) -> None:
        self.change_settings({path: value})

    def change_settings(self, changes: Mapping[str, Any]) -> None:
        """A preset among the changes first resets the model's settings to its own."""
        settings = self.workflow.settings
        try:
            if "preset" in changes:
                kept = {"seed": settings.seed, "validation": settings.validation.model_dump()}
                settings = Settings.of(changes["preset"], kept)
            self.workflow = replace(self.workflow, settings=settings.changed(changes))
        except InputError as error:
            self.failed.emit(str(error))
        self.changed.emit()

    def set_task(self, task: Task) -> None:
        if (dataset := self.workflow.dataset) is not None:
            settings = self.workflow.settings
            self.work(lambda _: Workflow(dataset.with_task(task), settings), Step.LOAD)

    def _ask_to_import(self, source: object, wishes: Wishes) -> None:
        self.changed.emit()
        self.import_wanted.emit(source, wishes)

    def _fresh(self, dataset: Dataset) -> Workflow:
        """New data keep the settings, bar the positions typed for other variables."""
        settings = self.workflow.settings
        if settings.cube.inputs == "given" and dataset.variables != self.workflow.variables:
            settings = settings.changed({"cube.inputs": "auto", "cube.input_positions": {}})
        return Workflow(dataset, settings)

    def _adopt(self, workflow: Workflow, step: Step | None) -> None:
        self.workflow = workflow
        if self.imported is not None and (
            workflow.dataset is None or workflow.dataset.recipe is not self.imported.dataset.recipe
        ):
            self.imported = None
        self.changed.emit()
        if step is None:
            self.recalled.emit()
        else:
            self.reached.emit(step)

    def _fail(self, message: str) -> None:
        self.changed.emit()
        self.failed.emit(message)

    def _report_cancelled(self) -> None:
        self.changed.emit()
        self.noted.emit("Stopped. Earlier results are unchanged.")


def _read_source(paths: Sequence[Path], progress: Progress) -> object:
    # Imported on the worker, as pandas and MNE take a while.
    from ..engine.data.source import open_source

    return open_source(paths, progress)

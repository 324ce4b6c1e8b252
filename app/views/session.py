"""The window's one piece of state, and the work that changes it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ..engine.data.dataset import Dataset
from ..engine.data.examples import Example
from ..engine.data.reading import read_dataset
from ..engine.data.targets import Task
from ..engine.errors import InputError
from ..engine.progress import Progress
from ..engine.snn.live import Watcher
from ..engine.snn.settings import Settings
from ..engine.storage.model_file import is_model_file, load_model
from ..engine.study.folds import Comparison
from ..engine.study.workflow import Step, Workflow
from .files import remember
from .worker import Worker


class Session(QObject):
    changed = Signal()  # the workflow, or whether work is under way
    reached = Signal(object)  # the Step that has just finished
    recalled = Signal()
    failed = Signal(str)
    noted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workflow = Workflow()
        self.watcher: Watcher | None = None
        self.worker = Worker(self)
        self.worker.started.connect(self.changed)
        self.worker.failed.connect(self._fail)
        self.worker.cancelled.connect(self._report_cancelled)

    @property
    def busy(self) -> bool:
        return self.worker.busy

    def open(self, path: Path) -> None:
        """Opens data or a model. Unlabelled data go to the model, if there is one."""
        before = self.workflow

        def read(progress: Progress) -> Workflow:
            if is_model_file(path):
                opened = Workflow.of_model(load_model(path))
                waiting = before.dataset is not None and before.dataset.targets is None
                return (
                    opened.recalling(before.dataset, progress)
                    if waiting and before.dataset
                    else opened
                )
            dataset = read_dataset(path, progress=progress)
            if dataset.targets is None and before.model is not None:
                return before.recalling(dataset, progress)
            return self._fresh(dataset)

        def opened(workflow: Workflow) -> None:
            remember(path)
            self._adopt(workflow, Step.LOAD if workflow.recall is None else None)

        self.worker.start(read, opened)

    def open_example(self, example: Example) -> None:
        def opened(dataset: Dataset) -> None:
            self._adopt(Workflow(dataset, Settings.of(self.workflow.settings.preset)), Step.LOAD)
            self.run(Step.VALIDATE)

        self.worker.start(lambda _: example.make(), opened)

    def run(self, step: Step, comparison: Comparison = Comparison.BASIC) -> None:
        workflow = self.workflow
        self.work(lambda progress: workflow.run(step, progress, self.watcher, comparison), step)

    def recall(self, path: Path) -> None:
        workflow = self.workflow

        def predict(progress: Progress) -> Workflow:
            dataset = read_dataset(path, progress=progress.part(0.5))
            return workflow.recalling(dataset, progress.part(0.5))

        self.work(predict, None)

    def work(self, job: Callable[[Progress], Workflow], step: Step | None) -> None:
        """`step` is the one whose result to bring up afterwards; None is the recall."""
        self.worker.start(job, lambda workflow: self._adopt(workflow, step))

    def save(self, path: Path, write: Callable[[Path], object]) -> None:
        def saved(_: object) -> None:
            self.changed.emit()
            self.noted.emit(f"Saved {path.name}")

        self.worker.start(lambda _: write(path), saved)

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

    def _fresh(self, dataset: Dataset) -> Workflow:
        """New data keep the settings, bar the positions typed for other variables."""
        settings = self.workflow.settings
        if settings.cube.inputs == "given" and dataset.variables != self.workflow.variables:
            settings = settings.changed({"cube.inputs": "auto", "cube.input_positions": {}})
        return Workflow(dataset, settings)

    def _adopt(self, workflow: Workflow, step: Step | None) -> None:
        self.workflow = workflow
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

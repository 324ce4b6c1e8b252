"""The commands that study a result further, and that get it out of the window."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from ...common.progress import Progress
from ...engine.model.steps import Step
from ...engine.reporting import summaries
from ...engine.reporting.neuron_tables import STATISTICS
from ...engine.reporting.prediction_tables import save_csv
from ...engine.studies.permutation import permutation_test
from ...engine.workflow.workflow import State, Workflow
from ..cube.camera import Viewpoint
from ..cube.display_modes import Look
from ..dialogs.base import StudyDialog
from ..dialogs.class_contrast import ClassContrastDialog
from ..dialogs.early_prediction import EarlyDialog
from ..dialogs.importance import ImportanceDialog
from ..dialogs.input_mapping import MappingDialog
from ..dialogs.network import NetworkDialog
from ..dialogs.optimiser import OptimiserDialog
from ..dialogs.personalised import PersonalDialog
from ..export.movie import save_learning, save_playback
from ..export.report import Plate, prepare_report, write_report
from ..state.selection import SelectionModel
from ..state.session import Session
from ..widgets.file_dialogs import ask_to_save
from .actions import Commands, has_data, is_validated

_DIALOGS: dict[type[StudyDialog], str] = {
    NetworkDialog: "Clusters, interactions and routes in the cube.",
    ClassContrastDialog: "Train a cube on each of two classes, and see how they differ.",
    ImportanceDialog: "Which variables and times matter, and which findings survive another seed.",
    EarlyDialog: "How the score depends on how much of a sample has been seen.",
    PersonalDialog: "Models made from similar people, and differences between cohorts.",
    OptimiserDialog: "Search for better settings, and score the search fairly.",
}


def _has_samples_and_cube(workflow: Workflow) -> bool:
    return workflow.dataset is not None and workflow.cube is not None


class AnalysisCommands(QObject):
    def __init__(
        self, window: QWidget, session: Session, commands: Commands, selection: SelectionModel
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._selection = window, session, selection
        self.viewing: Callable[[], tuple[Look, Viewpoint]] = lambda: (Look(), Viewpoint())
        self.dialogs: dict[type[StudyDialog], StudyDialog] = {}
        add = commands.add
        self.mapping = add(
            "Input mapping…",
            "Choose where each variable enters the cube.",
            self.edit_mapping,
            has_data,
        )
        self.windows = [
            add(f"{kind.title}…", help, partial(self.open_dialog, kind), lambda w: w.variables)
            for kind, help in _DIALOGS.items()
        ]
        self.permutation = add(
            "Permutation &test",
            "See how often shuffled labels score as well as the real ones.",
            self._permute,
            lambda workflow: (
                has_data(workflow)
                and is_validated(workflow)
                and not workflow.current(workflow.tuning)
            ),
        )
        self.report = add(
            "Write a re&port…",
            "One HTML file with the methods, scores and figures.",
            self._report,
            has_data,
            "Ctrl+P",
        )
        self.scores = add(
            "Scores…", "The table of scores as a CSV file.", self._export_scores, is_validated
        )
        self.statistics = [
            add(
                f"{name}…",
                f"{name} as a CSV file.",
                partial(self._export_table, name),
                lambda w: w.cube is not None,
            )
            for name in STATISTICS
        ]
        self.movies = [
            add(
                "Movie of learning…",
                "Film the cube as it learns, as chosen beside “While training”.",
                self._film_learning,
                lambda workflow: (
                    has_data(workflow) and workflow.state(Step.INITIALISE) == State.DONE
                ),
            ),
            add(
                "Movie of playback…",
                "Film the chosen sample's spikes.",
                self._film_playback,
                _has_samples_and_cube,
            ),
        ]

    def edit_mapping(self) -> None:
        if (dataset := self._session.workflow.dataset) is None:
            return
        dialog = MappingDialog(self._window, dataset, self._session.workflow.settings)
        if dialog.exec() and dialog.mapping is not None:
            self._session.change_settings(dialog.mapping.changes)
        dialog.deleteLater()

    def open_dialog(self, kind: type[StudyDialog]) -> None:
        if kind not in self.dialogs:
            self.dialogs[kind] = kind(self._window, self._session, self._selection)
        self.dialogs[kind].show()
        self.dialogs[kind].raise_()
        self.dialogs[kind].activateWindow()

    def _permute(self) -> None:
        workflow = self._session.workflow
        if (dataset := workflow.dataset) is not None:

            def test(progress: Progress) -> Workflow:
                found = permutation_test(dataset, workflow.settings, progress=progress)
                return replace(workflow, permutation=workflow.computed(found))

            self._session.work(test, Step.VALIDATE)

    def _export(self, name: str, kinds: str, write: Callable[[Path, Progress], object]) -> None:
        if (path := ask_to_save(self._window, "Export", name, kinds)) is not None:
            self._write(path, write)

    def _write(self, path: Path, write: Callable[[Path, Progress], object]) -> None:
        self._session.save(path, partial(write, path))

    def _export_scores(self) -> None:
        if (evaluation := self._session.workflow.evaluation) is not None:
            self._export(
                "Scores.csv",
                "Table (*.csv)",
                lambda path, _: save_csv(summaries.score_rows(evaluation), path),
            )

    def _export_table(self, name: str) -> None:
        if (inspector := self._selection.inspector) is not None:
            rows = partial(STATISTICS[name], inspector)
            self._export(
                f"{name}.csv",
                "Table (*.csv)",
                lambda path, progress: save_csv(rows(progress), path),
            )

    def _film_learning(self) -> None:
        if wiring := self._session.workflow.wiring:
            film = partial(
                save_learning, wiring.value, self._session.workflow.settings, *self.viewing()
            )
            self._export("Learning.mp4", "Movie (*.mp4)", film)

    def _film_playback(self) -> None:
        if (inspector := self._selection.inspector) is not None:
            self._export(
                "Playback.mp4", "Movie (*.mp4)", partial(save_playback, inspector, *self.viewing())
            )

    def _report(self) -> None:
        if (
            path := ask_to_save(self._window, "Write a report", "Report.html", "Web page (*.html)")
        ) is None:
            return

        def draw(workflow: Workflow, plates: list[Plate], images: list[QImage]) -> None:
            """One figure to a turn of the event loop, so that the window stays live."""
            if len(images) < len(plates):
                images.append(plates[len(images)].image())
                QTimer.singleShot(5, self, lambda: draw(workflow, plates, images))
            elif self._session.busy:
                QTimer.singleShot(100, self, lambda: draw(workflow, plates, images))
            else:
                self._write(path, lambda target, _: write_report(workflow, plates, images, target))

        def prepared(result: tuple[Workflow, list[Plate]]) -> None:
            self._session.keep(result[0])
            draw(*result, [])

        self._session.study(partial(prepare_report, self._session.workflow), prepared)

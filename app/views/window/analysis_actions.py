"""The commands that study a result further, and that get it out of the window."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from ...common.atomic import write_whole
from ...common.progress import Progress
from ...engine.events.course import has_timeline
from ...engine.model.steps import Step
from ...engine.reporting import summaries
from ...engine.reporting.finding_tables import finding_rows
from ...engine.reporting.neuron_tables import STATISTICS
from ...engine.reporting.prediction_tables import save_csv
from ...engine.studies.permutation import permutation_test
from ...engine.workflow.workflow import State, Workflow
from ..cube.camera import Viewpoint
from ..cube.display_modes import Look
from ..dialogs.base import StudyDialog
from ..dialogs.early_prediction import EarlyDialog
from ..dialogs.importance import ImportanceDialog
from ..dialogs.input_mapping import MappingDialog
from ..dialogs.network import NetworkDialog
from ..dialogs.optimiser import OptimiserDialog
from ..dialogs.personalised import PersonalDialog
from ..dialogs.timeline import TimelineDialog, timeline_sources
from ..export.figures import KINDS, PRINT_WIDTH, png_bytes
from ..export.movie import save_learning, save_playback
from ..export.panels import Panels, findings_figure
from ..export.report import Plate, drawn, prepare_report, write_report
from ..state.selection import SelectionModel
from ..state.session import Session
from ..widgets.file_dialogs import CSV_FILES, ask_to_save
from ..widgets.turns import in_turns
from ..widgets.worker import Job
from .command_set import CommandSet, command, has_data, is_validated

_MOVIES = "Movie for slides and players (*.mp4);;Movie for web browsers (*.webm)"

_DIALOGS: dict[type[StudyDialog], str] = {
    NetworkDialog: "See which neurons each variable reaches, and by which routes.",
    ImportanceDialog: "Which variables and times the predictions rely on.",
    EarlyDialog: "How the score depends on how much of a sample has been seen.",
    PersonalDialog: "Models made from similar people, and differences between cohorts.",
    OptimiserDialog: "Search for better settings, and score the search fairly.",
}


def _has_cube(workflow: Workflow) -> bool:
    return workflow.cube is not None


def _has_findings(workflow: Workflow) -> bool:
    return workflow.current_findings is not None and _has_cube(workflow)


def _has_samples_and_wiring(workflow: Workflow) -> bool:
    return has_data(workflow) and workflow.state(Step.INITIALISE) == State.DONE


def _has_timeline(workflow: Workflow) -> bool:
    return bool(timeline_sources(workflow))


def _can_permute(workflow: Workflow) -> bool:
    return has_data(workflow) and is_validated(workflow)


class AnalysisCommands(CommandSet):
    def __init__(self, window: QWidget, session: Session, selection: SelectionModel) -> None:
        super().__init__(window, session)
        self._selection = selection
        self.viewing: Callable[[], tuple[Look, Viewpoint]] = lambda: (Look(), Viewpoint())
        self.dialogs: dict[type[StudyDialog], StudyDialog] = {}
        add = self.add
        self.windows = [
            add(f"{kind.title}…", help, partial(self.open_dialog, kind), lambda w: w.variables)
            for kind, help in _DIALOGS.items()
        ]
        self.findings_figure.setIconText("Figure…")
        self.findings_table.setIconText("Table…")
        self.statistics = [
            add(f"{name}…", f"{name} as a CSV file.", partial(self._export_table, name), _has_cube)
            for name in STATISTICS
        ]

    @command("Timeline…", _has_timeline)
    def timeline(self) -> None:
        """A long recording from end to end: its signal, and the events or stages found in it."""
        self.open_dialog(TimelineDialog)

    def show_new_events(self) -> None:
        """Where annotations were the labels, the answer to a new recording is its timeline."""
        new = self._workflow.new_samples
        recipe = new.dataset.recipe if new and has_timeline(new.dataset) else None
        if recipe is not None and recipe.signals.labels == "annotations":
            self.open_dialog(TimelineDialog)

    @command("Input mapping…", has_data)
    def mapping(self) -> None:
        """Choose where each variable enters the cube."""
        if (dataset := self._workflow.dataset) is None:
            return
        dialog = MappingDialog(self._window, dataset, self._workflow.settings)
        if dialog.exec() and dialog.mapping is not None:
            self._session.change_settings(dialog.mapping.changes)
        dialog.deleteLater()

    def open_dialog(self, kind: type[StudyDialog]) -> None:
        if kind not in self.dialogs:
            self.dialogs[kind] = kind(self._window, self._session, self._selection)
            # Its work goes on when it is closed, and the user may want to look at it again.
            self._any_time |= {a for a in self.windows if a.text().startswith(kind.title)}
        self.dialogs[kind].show()
        self.dialogs[kind].raise_()
        self.dialogs[kind].activateWindow()

    @command("Permutation &test", _can_permute)
    def permutation(self) -> None:
        """See how often shuffled labels score as well as the real ones."""
        workflow = self._workflow
        if (dataset := workflow.dataset) is not None:

            def test(progress: Progress) -> Workflow:
                found = permutation_test(dataset, workflow.settings, progress=progress)
                return replace(workflow, permutation=workflow.computed(found))

            self._session.work(test, Step.VALIDATE)

    @command("Figure of findings…", _has_findings)
    def findings_figure(self) -> None:
        """The cube and the evidence as one figure of a journal's full width."""
        kinds = ";;".join(f"{KINDS[kind]} (*.{kind})" for kind in sorted(KINDS))
        if (path := ask_to_save(self._window, "Save the figure", "Findings.pdf", kinds)) is None:
            return
        workflow, kind = self._workflow, path.suffix.lower()[1:]

        def save(content: Callable[[], bytes]) -> None:
            self._save_soon(path, lambda _: write_whole(path, content()))

        def draw(panels: Panels) -> None:
            if kind in ("pdf", "svg"):
                in_turns(self, panels.drawing(kind), lambda drawing: save(lambda: drawing))
            else:
                in_turns(
                    self, panels.image(PRINT_WIDTH), lambda made: save(partial(png_bytes, made))
                )

        self._session.study(lambda _: findings_figure(workflow), draw)

    @command("Table of findings…", _has_findings)
    def findings_table(self) -> None:
        """Every finding's numbers as a CSV file."""
        if (findings := self._workflow.current_findings) is not None:
            self._export_rows("Findings", lambda _: finding_rows(findings))

    @command("Scores…", is_validated)
    def scores(self) -> None:
        """The table of scores as a CSV file."""
        if (evaluation := self._workflow.evaluation) is not None:
            self._export_rows("Scores", lambda _: summaries.score_rows(evaluation))

    @command("Movie of learning…", _has_samples_and_wiring)
    def learning_movie(self) -> None:
        """Film the cube as it learns, as chosen beside “While training”."""
        if wiring := self._workflow.wiring:
            film = partial(save_learning, wiring.value, self._workflow.settings, *self.viewing())
            self._export("Learning.mp4", _MOVIES, film)

    @command("Movie of playback…", lambda workflow: has_data(workflow) and _has_cube(workflow))
    def playback_movie(self) -> None:
        """Film the chosen sample's spikes."""
        if (inspector := self._selection.inspector) is not None:
            film = partial(save_playback, inspector, *self.viewing())
            self._export("Playback.mp4", _MOVIES, film)

    @command("Write a re&port…", has_data, "Ctrl+P")
    def report(self) -> None:
        """One HTML file with the findings, scores, methods and figures."""
        if not self._session.may_run(Step.VALIDATE):  # it brings every step up to date
            return
        path = ask_to_save(self._window, "Write a report", "Report.html", "Web page (*.html)")
        if path is None:
            return

        def prepared(result: tuple[Workflow, list[Plate]]) -> None:
            self._session.keep(result[0])
            in_turns(
                self,
                drawn(result[1]),
                lambda images: self._save_soon(path, lambda _: write_report(*result, images, path)),
            )

        self._session.study(partial(prepare_report, self._workflow), prepared)

    def _save_soon(self, path: Path, job: Job) -> None:
        if self._session.busy:
            QTimer.singleShot(100, self, lambda: self._save_soon(path, job))
        else:
            self._session.save(path, job)

    def _export(self, name: str, kinds: str, write: Callable[[Path, Progress], object]) -> None:
        if path := ask_to_save(self._window, "Export", name, kinds):
            self._session.save(path, partial(write, path))

    def _export_rows(self, name: str, rows: Job) -> None:
        self._export(
            f"{name}.csv", CSV_FILES, lambda path, progress: save_csv(rows(progress), path)
        )

    def _export_table(self, name: str) -> None:
        if (inspector := self._selection.inspector) is not None:
            self._export_rows(name, partial(STATISTICS[name], inspector))

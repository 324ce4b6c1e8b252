"""M1's layout: steps on the left, the cube and output layer on top, results below."""

from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ..panels.cube_panel import CubePanel
from ..panels.output_layer import OutputLayer
from ..panels.result_tabs import ResultsPanel
from ..panels.steps import StepsPanel
from ..state.selection import SelectionModel
from ..state.session import Session
from ..widgets.basic import row, side_by_side, splitter
from ..widgets.forms import Special
from .actions import Commands
from .analysis_actions import AnalysisCommands


class Workbench(QWidget):
    def __init__(
        self,
        session: Session,
        commands: Commands,
        analysis: AnalysisCommands,
        selection: SelectionModel,
    ) -> None:
        super().__init__()
        self._session, self._selection = session, selection
        mapped = Special(
            lambda given: f"{len(given):,} given…" if given else "Edit…", analysis.mapping.trigger
        )
        special = dict.fromkeys(("cube.input_positions", "encoding.variable_thresholds"), mapped)
        special["cube.coordinates"] = commands.coordinates
        self.steps = StepsPanel(commands.openers, special)
        self.cube, self.output = CubePanel(selection), OutputLayer(selection)
        self.results = ResultsPanel(
            selection,
            [commands.all_baselines, analysis.permutation],
            (commands.export_validation, commands.export_subjects),
            [commands.predict_folder, commands.predict_file, commands.export_predictions],
        )
        above = side_by_side(self.cube, self.output, 0.8)
        stack = splitter(above, self.results, [6100, 3900], Qt.Orientation.Vertical)
        stack.setContentsMargins(0, 6, 6, 0)
        self.setLayout(row(self.steps, stack))

        session.observer = self.cube.live
        analysis.viewing = lambda: (self.cube.look, self.cube.view.camera)
        session.worker.cancelling.connect(self.cube.live.release)
        session.worker.stopped.connect(self.cube.come_to_rest)
        session.changed.connect(self._show)
        session.restored.connect(lambda _, views: self.restore(views))
        session.reached.connect(self.results.bring_up)
        session.predicted.connect(lambda: self.results.setCurrentWidget(self.results.new_samples))
        self.steps.edited.connect(session.edit)
        self.steps.reinterpreted.connect(session.reinterpret)
        self.steps.run_requested.connect(session.run)
        self.steps.reset_wanted.connect(session.reset_settings)
        self.results.risk.moved.connect(session.move_threshold)
        self.output.chosen.connect(self._show_output)

    def state(self) -> dict[str, Any]:
        """What is being looked at, for the study file."""
        tab = self.results.pages[self.results.currentIndex()].key
        return {"cube": self.cube.state(), "selection": asdict(self._selection.current), "tab": tab}

    def restore(self, state: dict[str, Any]) -> None:
        if state:
            self._selection.select(**state["selection"])
            self.cube.restore(state["cube"])
            keys = [page.key for page in self.results.pages]
            self.results.setCurrentIndex(keys.index(state["tab"]) if state["tab"] in keys else 0)

    def _show_output(self) -> None:
        if self.cube.look.content not in ("weights", "order", "playback"):
            self.cube.show_content("weights")

    def _show(self) -> None:
        workflow = self._session.workflow
        self.steps.show_workflow(workflow, self._session.busy)
        self.results.risk.setEnabled(not self._session.busy)
        if not self._session.busy:
            self._selection.follow(workflow)
            self.output.show_workflow(workflow)
            self.results.show_workflow(workflow)

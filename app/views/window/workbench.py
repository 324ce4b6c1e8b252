"""M1's layout: steps on the left, the cube with its findings on top, results below."""

from dataclasses import asdict
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...engine.model.steps import Step
from ..panels.cube_panel import CubePanel
from ..panels.findings_list import FindingsList
from ..panels.output_layer import OutputLayer
from ..panels.results_panel import ResultsPanel
from ..panels.steps import StepsPanel
from ..state.selection import SelectionModel
from ..state.session import Session
from ..widgets.basic import row, side_by_side, splitter, tabbed
from ..widgets.forms import Special
from .actions import Commands
from .analysis_actions import AnalysisCommands

_USUAL_SHARES = [6300, 3700]  # of the height: the cube, and the results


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
            [
                analysis.timeline,
                commands.predict_folder,
                commands.predict_file,
                commands.export_predictions,
            ],
            [commands.export_forecasts],
        )
        self.findings = FindingsList(selection, [analysis.findings_figure, analysis.findings_table])
        self.side = tabbed({"Findings": self.findings, "Output layer": self.output})
        above = side_by_side(self.cube, self.side, 0.7)
        self._stack = stack = splitter(above, self.results, _USUAL_SHARES, Qt.Orientation.Vertical)
        stack.setCollapsible(1, True)
        stack.setContentsMargins(0, 6, 6, 0)
        self.setLayout(row(self.steps, stack))

        session.observer = self.cube.live
        analysis.viewing = lambda: (self.cube.look, self.cube.view.camera)
        session.worker.cancelling.connect(self.cube.live.release)
        session.worker.stopped.connect(self.cube.come_to_rest)
        session.changed.connect(self._show)
        session.restored.connect(lambda _, views: self.restore(views))
        session.reached.connect(self._bring_up)
        session.predicted.connect(self.results.show_predictions)
        session.predicted.connect(analysis.show_new_events)
        self.steps.edited.connect(session.edit)
        self.steps.edited.connect(self._preview)
        self.steps.reinterpreted.connect(session.reinterpret)
        self.steps.run_requested.connect(session.run)
        self.steps.run_all_requested.connect(session.run_all)
        self.cube.fill.toggled.connect(self._fill)
        selection.changed.connect(self._show_evidence)
        self._explained: int | None = None
        self.steps.reset_wanted.connect(session.reset_settings)
        self.results.risk.moved.connect(session.move_threshold)
        for page in (self.results.outlook, self.results.warnings, self.results.sites):
            page.warning_changed.connect(session.change_warning)
        self._forecasting = False
        self.results.page_shown.connect(self._make_room)
        self.output.chosen.connect(self._show_output)

    def state(self) -> dict[str, Any]:
        """What is being looked at, for the study file."""
        tab = self.results.page.key
        return {"cube": self.cube.state(), "selection": asdict(self._selection.current), "tab": tab}

    def restore(self, state: dict[str, Any]) -> None:
        if state:
            self._selection.select(**state["selection"])
            self.cube.restore(state["cube"])
            pages = {page.key: page for page in self.results.pages}
            self.results.show_page(pages.get(state["tab"], self.results.information))

    def _fill(self, alone: bool) -> None:
        for part in (self.steps, self.side, self.results):
            part.setVisible(not alone)

    def _bring_up(self, step: Step) -> None:
        self.results.bring_up(step)
        found = self._session.workflow.current_findings is not None
        if found and step in (Step.LOAD, Step.VALIDATE, Step.EXPLAIN):
            self.cube.show_content("findings")
            self.side.setCurrentWidget(self.findings)
        elif not found and self.cube.look.content == "findings":
            self.cube.show_content("connections")

    def _preview(self, path: str) -> None:
        if path.startswith("encoding."):
            self.results.show_page(self.results.encoding)

    def _make_room(self) -> None:
        """A forecast is the result itself, and the cube only explains it."""
        forecasting = self.results.tabText(self.results.currentIndex()) == "Forecast"
        if forecasting != self._forecasting:
            self._forecasting = forecasting
            self._stack.setSizes(_USUAL_SHARES[:: -1 if forecasting else 1])

    def _show_evidence(self) -> None:
        chosen = self._selection.current.finding
        if chosen not in (None, self._explained):
            self.results.show_page(self.results.evidence)
        self._explained = chosen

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

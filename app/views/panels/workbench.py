"""M1's layout: steps on the left, the cube and output layer on top, results below."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from ..commands import Commands
from ..session import Session
from ..widgets import row
from .cube_panel import CubePanel
from .output_layer import OutputLayer
from .results import ResultsPanel, side_by_side
from .steps import StepsPanel


class Workbench(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self.steps = StepsPanel([commands.open_folder, commands.open_file], commands.special)
        self.cube, self.output = CubePanel(), OutputLayer()
        self.results = ResultsPanel(
            [commands.all_baselines],
            commands.export_validation,
            [commands.recall_folder, commands.recall_file, commands.export_recall],
        )
        stack = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        stack.addWidget(side_by_side(self.cube, self.output, 0.8))
        stack.addWidget(self.results)
        stack.setSizes([6100, 3900])
        stack.setContentsMargins(0, 6, 6, 0)
        self.setLayout(row(self.steps, stack))

        session.watcher = self.cube.live
        session.worker.cancelling.connect(self.cube.live.release)
        session.changed.connect(self._show)
        session.reached.connect(self.results.bring_up)
        session.recalled.connect(lambda: self.results.setCurrentWidget(self.results.recall))
        self.steps.edited.connect(session.edit)
        self.steps.task_chosen.connect(session.set_task)
        self.steps.run_requested.connect(session.run)
        self.cube.failed.connect(session.failed)

    def _show(self) -> None:
        workflow = self._session.workflow
        self.steps.show_workflow(workflow, self._session.busy)
        if not self._session.busy:
            for panel in (self.cube, self.output, self.results):
                panel.show_workflow(workflow)

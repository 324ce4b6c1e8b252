"""The validation as a clinician reads it: subject by subject, and as risks with a threshold."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction

from ...engine.evaluation.metrics import format_score
from ...engine.reporting.prediction_tables import PROBABILITY, has_subjects, subject_columns
from ...engine.workflow.workflow import Workflow
from ..charts.results import agreement_chart, roc_chart
from ..charts.risks import calibration_chart, threshold_chart
from ..viewers.chart_view import ChartView
from ..widgets.basic import STRETCH, action_button, boxed, button, column, label, row, side_by_side
from ..widgets.forms import Number
from ..widgets.table import Table
from .page import Page

_MOVED = (
    " The scores keep the threshold that training chose, since one picked here has seen these "
    "samples."
)


class SubjectsPage(Page):
    key, title = "by_subject", "By subject"

    def __init__(self, export: QAction) -> None:
        self.table, self.agreement, self.roc = Table("Each subject"), ChartView(), ChartView()
        listed = column(self.table, row(STRETCH, action_button(export)))
        self._charts = side_by_side(self.agreement, self.roc, 0.42)
        super().__init__(side_by_side(listed, self._charts, 0.42))

    def subject(self, workflow: Workflow) -> object:
        evaluation = workflow.evaluation
        known = evaluation and (evaluation.subjects is not None or has_subjects(workflow.dataset))
        return evaluation if known else None

    def fill(self) -> None:
        evaluation = self.workflow.evaluation
        if evaluation is None:
            return
        columns = subject_columns(self.workflow.dataset, evaluation)
        for name in columns.keys() & {"accuracy", "RMSE"}:
            columns[name] = np.array([format_score(name.lower(), each) for each in columns[name]])
        if len(evaluation.classes) == 2:  # one risk tells the other
            columns.pop(PROBABILITY + evaluation.classes[1 - evaluation.positive], None)
        self.table.show_predictions(columns)
        self._charts.setVisible(evaluation.subjects is not None)
        if (subjects := evaluation.by_subject()) is not None:
            self.agreement.show_chart(agreement_chart(subjects, "Subjects"))
            self.roc.setVisible(bool(subjects.classes))
            self.roc.compute(lambda _: roc_chart(subjects))


class RiskPage(Page):
    key, title = "risk", "Risk"
    moved = Signal(object)  # the new threshold, or None for the one that training chose
    _dropped = Signal(object)

    def __init__(self) -> None:
        self.calibration, self.rates, self.words = ChartView(), ChartView(), label()
        help = "From this risk on, new samples get the class to detect. It is saved with the model."
        self.threshold = Number(0.01, 99.99, False, "%", help)
        self.reset = button("Reset", lambda: self.moved.emit(None), "Use what training chose.")
        top = row(self.words, ("Threshold", self.threshold), self.reset, grow=self.words)
        self._deciding = boxed(column(top, self.rates, grow=self.rates))
        super().__init__(side_by_side(self.calibration, self._deciding, 0.38))
        self.threshold.on_change(lambda: self.moved.emit(self.threshold.value() / 100))
        self.rates.drawn.connect(self._follow_line)
        # The line that is being let go must outlive its own signal.
        self._dropped.connect(self.moved, Qt.ConnectionType.QueuedConnection)
        self._decided_by: object = None

    def subject(self, workflow: Workflow) -> object:
        evaluation = workflow.evaluation
        return evaluation if evaluation is not None and "brier" in evaluation.model.scores else None

    def show_workflow(self, workflow: Workflow) -> None:
        if workflow.model is not self._decided_by:
            self._decided_by, self._shown = workflow.model, None
        super().show_workflow(workflow)

    def fill(self) -> None:
        evaluation, model = self.workflow.evaluation, self.workflow.model
        if evaluation is None or self.subject(self.workflow) is None:
            return
        self.calibration.show_chart(calibration_chart(evaluation))
        risks = self.workflow.held_out_risks
        self._deciding.setVisible(risks is not None)
        if risks is not None and model is not None and model.threshold is not None:
            self.threshold.show_value(round(100 * model.threshold, 2))
            self.reset.setEnabled(model.moved_threshold is not None)
            self.words.setText(risks.words(model.threshold) + _MOVED * bool(model.moved_threshold))
            self.rates.show_chart(threshold_chart(risks, model.threshold, movable=True))

    def _follow_line(self) -> None:
        if (line := self.rates.handle) is not None:
            line.sigPositionChangeFinished.connect(
                lambda moved: self._dropped.emit(round(float(moved.value()), 4))
            )

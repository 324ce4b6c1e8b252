"""The pages of information, scores and predictions."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from ...common.errors import counted
from ...engine.evaluation.score_table import score_table
from ...engine.model.steps import Step
from ...engine.reporting import summaries
from ...engine.reporting.prediction_tables import (
    case_named,
    describe_declined,
    describe_reading,
    forecasts_first,
    overall_columns,
    prediction_columns,
)
from ...engine.workflow.workflow import Workflow
from ..charts.results import agreement_chart, roc_chart, samples_chart
from ..dialogs.reasons import ReasonsDialog
from ..viewers.chart_view import ChartView
from ..widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    action_button,
    button,
    column,
    label,
    row,
    side_by_side,
    text_pane,
)
from ..widgets.table import Table
from .page import Page

_READY = "The model is ready to predict samples that it has not seen."


class InformationPage(Page):
    key, title, step = "information", "Information", Step.LOAD

    def __init__(self) -> None:
        self.text = text_pane(self.title)
        super().__init__(self.text)

    def subject(self, workflow: Workflow) -> object:
        return workflow

    def fill(self) -> None:
        self.text.setPlainText("\n".join(summaries.describe_workflow(self.workflow)))


class ScoresPage(Page):
    key, title = "scores", "Summary"

    def __init__(self, actions: list[QAction]) -> None:
        self.verdict = label(bold=True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = Table("Scores", bold_first_row=True)
        self.table.setWordWrap(True)
        self.method = label(size=0.92, muted=True)
        self.chart = ChartView()
        footer = row(self.method, *map(action_button, actions), grow=self.method)
        words = column(self.verdict, self.table, footer, grow=self.table)
        super().__init__(side_by_side(words, self.chart, 0.73))

    def subject(self, workflow: Workflow) -> object:
        return workflow.validation or (workflow.model and workflow.model.score)

    def show_workflow(self, workflow: Workflow) -> None:
        super().show_workflow(workflow)
        if (evaluation := workflow.evaluation) is not None:
            test = workflow.current(workflow.permutation)
            lines = [test.description] if test else []
            lines += summaries.before_teaching(workflow.model)
            self.method.setText(" ".join([*summaries.describe_method(evaluation), *lines]))

    def fill(self) -> None:
        if (evaluation := self.workflow.evaluation) is not None:
            self.verdict.setText(evaluation.verdict)
            self.table.show_rows(score_table(evaluation))
            self.chart.compute(lambda _: agreement_chart(evaluation))
        elif (model := self.workflow.model) is not None and (score := model.score) is not None:
            self.verdict.setText(score.verdict)
            self.table.show_rows(score.table)
            self.method.setText(f"Saved with the model. {score.method}")
        self.chart.setVisible(evaluation is not None)


class SamplesPage(Page):
    key, title = "by_sample", "By sample"

    def __init__(self, export: QAction) -> None:
        self.chart, self.table = ChartView(), Table("Predictions in validation")
        listed = column(self.table, row(STRETCH, action_button(export)))
        super().__init__(side_by_side(self.chart, listed, 0.58))

    def subject(self, workflow: Workflow) -> object:
        return None if workflow.dataset is None else workflow.evaluation

    def show_workflow(self, workflow: Workflow) -> None:
        if workflow.dataset is not self.workflow.dataset:  # as when its threshold is moved
            self._shown = None
        super().show_workflow(workflow)

    def fill(self) -> None:
        dataset, evaluation = self.workflow.dataset, self.workflow.evaluation
        if dataset is not None and evaluation is not None:
            self.chart.show_chart(samples_chart(evaluation))
            columns = prediction_columns(dataset, evaluation.prediction, evaluation.tested)
            self.table.show_predictions(columns)


class RocPage(Page):
    key, title = "roc", "ROC"

    def __init__(self) -> None:
        self.chart = ChartView()
        self.chart.setMaximumWidth(620)
        layout = row(self.chart, STRETCH)
        layout.setStretch(0, 100)
        super().__init__(layout)

    def subject(self, workflow: Workflow) -> object:
        evaluation = workflow.evaluation
        return evaluation if evaluation is not None and evaluation.classes else None

    def fill(self) -> None:
        evaluation = self.workflow.evaluation
        if evaluation is not None and evaluation.classes:
            self.chart.compute(lambda _: roc_chart(evaluation))


class NewSamplesPage(Page):
    key, title, step = "new_samples", "New samples", Step.TRAIN_CLASSIFIER

    def __init__(self, actions: list[QAction]) -> None:
        self.table, self.summary = Table("Predictions for new samples"), label()
        self.rows = Choice(
            {True: "Overall answers", False: "Every sample"},
            "An overall answer is the mean over all the samples of one recording or subject.",
            name="Rows to show",
        ).on_change(self.fill)
        help = "What moved the answer in the chosen row, or else in the first."
        self.why = button("Why?", self._explain, help)
        self.table.doubleClicked.connect(self._explain)
        header = row(
            self.summary, self.rows, self.why, *map(action_button, actions), grow=self.summary
        )
        self.declined = Banner(closable=False)
        self.cleaning = label(size=0.92, muted=True)
        super().__init__(column(header, self.declined, self.table, self.cleaning, grow=self.table))

    def subject(self, workflow: Workflow) -> object:
        return workflow.new_samples or workflow.model

    def fill(self) -> None:
        self.why.setEnabled(self.workflow.new_samples is not None)
        for earlier in self.findChildren(ReasonsDialog):  # its answer is no longer among these
            earlier.close()
        if (new_samples := self.workflow.new_samples) is None:
            self.summary.setText(_READY)
            self.table.show_columns({})
            self.rows.hide()
            self.declined.hide()
            self.cleaning.hide()
            return
        columns, forecasts = forecasts_first(new_samples.dataset, new_samples.prediction)
        overall = overall_columns(new_samples.dataset, new_samples.prediction)
        several_each = bool(overall) and len(overall["prediction"]) < len(new_samples.dataset)
        self.rows.setVisible(several_each)
        summary = f"{counted(len(new_samples.dataset), 'sample')} from {new_samples.dataset.title}."
        if forecasts:
            summary += f" Forecasts, whose answers are not known yet, come first: {forecasts:,}."
        declined = describe_declined(new_samples.dataset, new_samples.prediction)
        model = self.workflow.required_model
        self.summary.setText(" ".join([summary, summaries.describe_threshold(model)]))
        self.declined.say(declined)
        self.cleaning.setText(describe_reading(new_samples.dataset))
        self.cleaning.setVisible(bool(self.cleaning.text()))
        shown = overall if several_each and self.rows.value() else columns
        self._cases = next(iter(shown.values()))
        self.table.show_predictions(shown)

    def _explain(self) -> None:
        if (new := self.workflow.new_samples) and (model := self.workflow.scored_model):
            name = str(self._cases[max(0, self.table.currentIndex().row())])
            ReasonsDialog(self, model, *case_named(new.dataset, name)).show()

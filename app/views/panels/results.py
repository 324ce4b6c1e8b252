"""Information and results, in tabs below the cube."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QTabWidget, QToolButton, QWidget

from ...engine.storage.tables import prediction_columns
from ...engine.study import summaries
from ...engine.study.workflow import State, Step, Workflow
from ..charts.chart import ChartView
from ..charts.encoding import encoding_chart
from ..charts.results import agreement_chart, roc_chart, samples_chart
from ..forms import Number
from ..table import Table
from ..widgets import STRETCH, Banner, Choice, boxed, caption, column, label, row


def action_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return made


def side_by_side(left: QWidget, right: QWidget, share: float) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False)
    for place, (widget, size) in enumerate(((left, share), (right, 1 - share))):
        splitter.addWidget(widget)
        splitter.setStretchFactor(place, round(10 * size))
    splitter.setSizes([round(10_000 * share), round(10_000 * (1 - share))])
    return splitter


class Page(QWidget):
    """A tab that shows one step's result, and says when that is out of date."""

    title = ""
    step = Step.VALIDATE

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.stale = Banner(closable=False)
        self.workflow = Workflow()
        self._shown: object = None
        self.setLayout(column(self.stale, content, margin=6, grow=content))

    def subject(self, workflow: Workflow) -> object:
        """What the page shows; None when there is nothing yet."""
        return workflow.value(self.step)

    def fill(self) -> None:
        raise NotImplementedError

    def show_workflow(self, workflow: Workflow) -> None:
        self.workflow = workflow
        stale = workflow.state(self.step) == State.STALE
        self.stale.say(
            "Out of date: settings have changed since this was made. Press Run all." * stale
        )
        if (subject := self.subject(workflow)) is not self._shown:
            self._shown = subject
            self.fill()


class InformationPage(Page):
    title, step = "Information", Step.LOAD

    def __init__(self) -> None:
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(self.title)
        super().__init__(self.text)

    def subject(self, workflow: Workflow) -> object:
        return workflow

    def fill(self) -> None:
        self.text.setPlainText("\n".join(summaries.describe_workflow(self.workflow)))


class EncodingPage(Page):
    title, step = "Encoding", Step.ENCODE

    def __init__(self) -> None:
        self.chart = ChartView()
        self.sample = Number(1, 1, whole=True, help="The sample to show.")
        self.sample.valueChanged.connect(self._draw)
        self.variable = Choice(help="The variable to show.").on_change(self._draw)
        self._name = label(muted=True)
        controls = boxed(
            column(
                caption("Variable", self.variable),
                self.variable,
                caption("Sample", self.sample),
                self.sample,
                self._name,
                STRETCH,
            )
        )
        controls.setFixedWidth(140)
        super().__init__(boxed(row(controls, self.chart)))

    def fill(self) -> None:
        if (encoded := self.workflow.encoded) is not None:
            self.variable.offer(dict(enumerate(encoded.dataset.variables)))
            self.sample.setMaximum(len(encoded.dataset))
        self._draw()

    def _draw(self) -> None:
        if (encoded := self.workflow.encoded) is None:
            self.chart.show_chart(None)
            return
        sample = round(self.sample.value()) - 1
        self._name.setText(encoded.dataset.sample_names[sample])
        self.chart.show_chart(encoding_chart(encoded, sample, self.variable.value()))


class ScoresPage(Page):
    title = "Scores"

    def __init__(self, actions: list[QAction]) -> None:
        self.verdict = label(bold=True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = Table("Scores", bold_first_row=True)
        self.method = label(size=0.92, muted=True)
        self.chart = ChartView()
        footer = row(self.method, *map(action_button, actions))
        footer.setStretch(0, 1)
        words = boxed(column(self.verdict, self.table, footer, grow=self.table))
        super().__init__(side_by_side(words, self.chart, 0.73))

    def fill(self) -> None:
        if (evaluation := self.workflow.evaluation) is not None:
            self.verdict.setText(evaluation.verdict)
            self.table.show_rows(summaries.score_table(evaluation))
            self.method.setText(" ".join(summaries.describe_method(evaluation)))
            self.chart.show_chart(agreement_chart(evaluation))


class SamplesPage(Page):
    title = "By sample"

    def __init__(self, export: QAction) -> None:
        self.chart, self.table = ChartView(), Table("Predictions in validation")
        listed = boxed(column(self.table, row(STRETCH, action_button(export))))
        super().__init__(side_by_side(self.chart, listed, 0.58))

    def fill(self) -> None:
        dataset, evaluation = self.workflow.dataset, self.workflow.evaluation
        if dataset is not None and evaluation is not None:
            self.chart.show_chart(samples_chart(evaluation))
            self.table.show_columns(
                prediction_columns(dataset, evaluation.prediction, evaluation.tested)
            )


class RocPage(Page):
    title = "ROC"

    def __init__(self) -> None:
        self.chart = ChartView()
        self.chart.setMaximumWidth(620)
        layout = row(self.chart, STRETCH)
        layout.setStretch(0, 100)
        super().__init__(boxed(layout))

    def subject(self, workflow: Workflow) -> object:
        evaluation = workflow.evaluation
        return evaluation if evaluation is not None and evaluation.classes else None

    def fill(self) -> None:
        evaluation = self.workflow.evaluation
        self.chart.show_chart(roc_chart(evaluation) if evaluation and evaluation.classes else None)


class RecallPage(Page):
    title, step = "New samples", Step.TRAIN_CLASSIFIER

    def __init__(self, actions: list[QAction]) -> None:
        self.table, self.summary = Table("Predictions for new samples"), label()
        header = row(self.summary, *map(action_button, actions))
        header.setStretch(0, 1)
        super().__init__(boxed(column(header, self.table, grow=self.table)))

    def subject(self, workflow: Workflow) -> object:
        return workflow.recall or workflow.model

    def fill(self) -> None:
        if (recall := self.workflow.recall) is None:
            self.summary.setText(
                "The model is ready to predict samples that it has not seen (recall)."
            )
            self.table.show_columns({})
        else:
            self.summary.setText(f"{len(recall.dataset):,} samples from {recall.dataset.title}.")
            self.table.show_columns(prediction_columns(recall.dataset, recall.prediction))


class ResultsPanel(QTabWidget):
    def __init__(self, compare: list[QAction], export: QAction, recall: list[QAction]) -> None:
        super().__init__()
        self.information, self.encoding = InformationPage(), EncodingPage()
        self.scores, self.samples = ScoresPage(compare), SamplesPage(export)
        self.roc, self.recall = RocPage(), RecallPage(recall)
        self._pages = (
            self.information,
            self.encoding,
            self.scores,
            self.samples,
            self.roc,
            self.recall,
        )
        for page in self._pages:
            self.addTab(page, page.title)

    def show_workflow(self, workflow: Workflow) -> None:
        if (
            self.currentWidget() is not None
            and self._pages[self.currentIndex()].subject(workflow) is None
        ):
            self.setCurrentIndex(0)
        for place, page in enumerate(self._pages):
            page.show_workflow(workflow)
            self.setTabEnabled(place, page.subject(workflow) is not None)

    def bring_up(self, step: Step) -> None:
        pages = {Step.ENCODE: self.encoding, Step.VALIDATE: self.scores}
        self.setCurrentWidget(pages.get(step, self.information))

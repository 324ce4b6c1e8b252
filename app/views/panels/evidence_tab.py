"""The data behind the findings."""

from functools import partial

from ...engine.data.dataset import Dataset
from ...engine.findings.evidence import Witness
from ...engine.model.steps import Step
from ...engine.reporting.finding_words import caution_for, statements
from ...engine.workflow.workflow import Workflow
from ..charts.evidence import evidence_charts, waves_chart
from ..state.selection import SelectionModel
from ..viewers.chart_row import ChartRow
from ..viewers.chart_view import ChartView
from ..viewers.pickers import VariablePicker
from ..widgets.basic import column, label, row, sidebar
from .page import Page


class EvidencePage(Page):
    key, title, step = "evidence", "Of the finding", Step.EXPLAIN

    def __init__(self, selection: SelectionModel) -> None:
        self.sentence, self.charts = label(), ChartRow()
        super().__init__(column(self.sentence, self.charts, spacing=2, grow=self.charts))
        self._selection = selection
        self._witness: Witness | None = None
        self._drawn: tuple[object, int] = (None, 0)
        selection.changed.connect(self.fill)

    def subject(self, workflow: Workflow) -> object:
        findings = workflow.current_findings
        return findings if findings and (findings.effects or findings.all_links) else None

    def fill(self) -> None:
        workflow, chosen = self._selection.workflow, self._selection.current.finding or 0
        findings = workflow.current_findings
        if findings is None or self.subject(workflow) is None:
            self._witness, self._drawn = None, (None, 0)
            return
        if self._drawn[0] is findings and self._drawn[1] == chosen:
            return
        if self._drawn[0] is not findings:
            self._witness = workflow.witness()
        self._drawn, told = (findings, chosen), statements(findings)[chosen]
        numbers = f"Size {told.size:.2f}, corrected p = {told.p:.2g}."
        self.sentence.setText(f"{told.text} {numbers} {caution_for(findings, told)}")
        make = partial(evidence_charts, findings, told, self._witness)
        self.charts.compute(lambda _: make())


class WavesPage(Page):
    """Each class's mean around its events, whether or not they differ."""

    key, title, step = "waves", "Average waves", Step.LOAD

    def __init__(self, selection: SelectionModel) -> None:
        self.chart, self.variable = ChartView(), VariablePicker(selection)
        super().__init__(row(sidebar(("Channel", self.variable)), self.chart))
        self._selection = selection
        selection.changed.connect(self.fill)

    def subject(self, workflow: Workflow) -> Dataset | None:
        dataset = workflow.dataset
        if dataset is None or dataset.recipe is None or not dataset.classes:
            return None
        return dataset if dataset.recipe.signals.epochs == "around" else None

    def fill(self) -> None:
        variable = self._selection.current.variable or 0
        if (dataset := self.subject(self._selection.workflow)) is not None:
            self.chart.compute(lambda _: waves_chart(dataset, variable))

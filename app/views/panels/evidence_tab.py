"""The data behind the chosen finding."""

from functools import partial

from ...engine.findings.evidence import Witness
from ...engine.model.steps import Step
from ...engine.reporting.finding_words import caution_for, statements
from ...engine.workflow.workflow import Workflow
from ..charts.evidence import evidence_charts
from ..state.selection import SelectionModel
from ..viewers.chart_row import ChartRow
from ..widgets.basic import column, label
from .page import Page


class EvidencePage(Page):
    key, title, step = "evidence", "Evidence", Step.EXPLAIN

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

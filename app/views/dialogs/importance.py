"""Which variables and times matter, and how stable each finding is."""

from dataclasses import replace

from PySide6.QtWidgets import QLayout

from ...engine.analysis.stability import SEEDS, TIMES, VARIABLES, StabilityResult, repeat_importance
from ...engine.reporting.summaries import describe_doubt, stability_table
from ..charts.network import importance_chart
from ..viewers.chart_view import ChartView
from ..widgets.basic import STRETCH, button, column, label, row, side_by_side, tabbed
from ..widgets.forms import Number
from ..widgets.table import Table
from .base import StudyDialog


class ImportanceDialog(StudyDialog):
    title, help_page = "What matters", "looking-inside"

    def build(self) -> QLayout:
        self._findings: tuple[StabilityResult, ...] | None = None
        help = "How many differently wired cubes to compare."
        self.seeds = Number(2, 50, True, help=help, value=SEEDS).on_change(self.refresh)
        self.seeds.setFixedWidth(60)
        self.start = button(
            "Find what matters", self._start, "Takes several times as long as Validate.", main=True
        )
        self.starters += [self.seeds, self.start]
        self.variables, self.times, self.detail = ChartView(), ChartView(), ChartView()
        self.table = Table("Stability of each finding")
        self.table.selectionModel().currentRowChanged.connect(self._show_detail)
        explanation = label(
            "Each variable, then each stretch of time, is swapped between held-out samples. A rise "
            "in error of 1 is as bad as guessing. Variables that carry the same information can "
            "stand in for each other, and then each looks unimportant. This describes the model, "
            "and has had no test: for what the data show, see Findings.",
            muted=True,
        )
        charts = side_by_side(self.variables, self.times)
        importance = column(charts, explanation, margin=6, grow=charts)
        stability = row(side_by_side(self.table, self.detail, 0.62), margin=6)
        self.tabs = tabbed({"Variables and times": importance, "Stability over seeds": stability})
        return column(row(self.start, ("Seeds", self.seeds), STRETCH), self.tabs, grow=self.tabs)

    def choices(self) -> str:
        return f"{self.seeds.value()} seeds"

    def _start(self) -> None:
        seeds = round(self.seeds.value())
        self.find_out(
            lambda data, settings, progress: repeat_importance(data, settings, seeds, progress),
            lambda flow, found: replace(flow, stability=found),
        )

    def refresh(self) -> None:
        workflow = self.selection.workflow
        findings = self.kept(workflow.stability)
        if findings is not self._findings:
            self._findings = findings
            self.table.show_rows(stability_table(findings) if findings else [])
            self.table.selectRow(0)
        if findings and self.stale.isHidden():
            self.stale.say(describe_doubt(workflow))
        if not findings:
            advice = self.missing(self.session.workflow.stability, "Press “Find what matters”.")
            for view in (self.variables, self.times, self.detail):
                view.say(advice)
            return
        by_key = {finding.key: finding for finding in findings}
        self.variables.show_chart(importance_chart(by_key[VARIABLES], self._chosen()))
        self.times.show_chart(importance_chart(by_key[TIMES], in_order=True))
        self._show_detail()

    def _chosen(self) -> str | None:
        variable = self.selection.current.variable
        return None if variable is None else self.selection.workflow.variables[variable]

    def _show_detail(self) -> None:
        if self._findings:
            finding = self._findings[max(0, self.table.currentIndex().row())]
            self.detail.show_chart(importance_chart(finding, self._chosen(), finding.key == TIMES))

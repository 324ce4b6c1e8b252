"""The import dialog's right side: what was read, and the samples that will result."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from ...common.errors import counted
from ...engine.importing.detect.roles import ColumnRoles
from ...engine.importing.recordings.participants import file_codes, sheet_codes
from ...engine.importing.source import Source
from ..viewers.chart_view import ChartView
from ..widgets.basic import splitter, tabbed, text_pane
from ..widgets.table import Table
from .plan import ImportPlan, ImportPreview
from .previews import first_rows, sample_chart, sample_columns
from .raw_rows import RawRows
from .signal_viewer import SignalViewer

_MOST_SUMMARY = 0.3  # of the height


class PreviewPane(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._preview: ImportPreview | None = None
        self.summary = text_pane("What will be imported")
        self.samples, self.rows = Table("Samples"), Table("First rows")
        self.gaps, self.files, self.people = Table("Gaps"), Table("Files"), Table("People")
        self.chart = ChartView()
        self.samples.selectionModel().currentRowChanged.connect(self._draw)
        result = splitter(self.samples, self.chart, [330, 450])
        self.raw = RawRows()
        tables = {
            "Raw rows": self.raw,
            "First rows": self.rows,
            "Gaps": self.gaps,
            "Files": self.files,
        }
        self.signal = SignalViewer()
        pages = {
            "Signal": self.signal,
            "Resulting samples": result,
            **tables,
            "People": self.people,
        }
        self.tabs = tabbed(pages)
        self.tabs.setTabVisible(0, False)
        self.addWidget(self.summary)
        self.addWidget(self.tabs)
        self.setSizes([210, 340])

    def show_plan(self, plan: ImportPlan) -> None:
        source, recipe = plan.source, plan.proposal.recipe
        self.tabs.setTabVisible(self.tabs.indexOf(self.rows), bool(source.tables))
        if bool(source.recordings) != self.tabs.isTabVisible(0):
            self.tabs.setTabVisible(0, bool(source.recordings))
            self.tabs.setCurrentIndex(0 if source.recordings else 1)
            self.setSizes([90, 460] if source.recordings else [210, 340])
        self.signal.show_plan(plan)
        lines: list[list[object]] = [["File", "Holds", "Code"]]
        paths = [recording.path for recording in source.recordings]
        for recording, code in zip(source.recordings, file_codes(paths, recipe), strict=True):
            holds = f"{recording.seconds:.0f} s at {recording.rate:g} Hz"
            lines.append([f"{recording.path.parent.name}/{recording.path.name}", holds, code])
        for table, columns in zip(source.tables, recipe.tables, strict=True):
            for sheet, code in zip(table.sheets, sheet_codes(table, columns, recipe), strict=True):
                lines.append([sheet.title, counted(len(sheet.frame), "row"), code])
        self.files.show_rows([line[: 2 + any(each[2] for each in lines[1:])] for line in lines])

    def show_source(self, source: Source) -> None:
        self.raw.show_heads(source.heads, source.headers)
        self.tabs.setTabVisible(self.tabs.indexOf(self.raw), bool(source.heads))
        if source.fault is not None:
            self.tabs.setCurrentWidget(self.raw)

    def show_as_current(self, current: bool) -> None:
        """The signal does not wait for the samples."""
        for part in (self.summary, self.samples, self.chart, self.gaps, self.people):
            part.setEnabled(current)

    def show_table(self, table_roles: ColumnRoles | None) -> None:
        self.rows.show_columns(first_rows(table_roles.table) if table_roles else {})

    def show_preview(self, preview: ImportPreview | None) -> None:
        self._preview = preview
        self.summary.setPlainText("\n".join(preview.summary) if preview else "")
        self._make_room_for_summary()
        self.samples.show_columns(sample_columns(preview.dataset) if preview else {})
        self.gaps.show_columns(preview.gaps if preview else {})
        self.people.show_columns(preview.people if preview else {})
        self.tabs.setTabVisible(self.tabs.indexOf(self.people), bool(preview and preview.people))
        self._draw()

    def _make_room_for_summary(self) -> None:
        """Its last lines say what was left out, and must not hide below the edge."""
        own, other = self.sizes()
        metrics, lines = self.summary.fontMetrics(), self.summary.toPlainText().splitlines()
        width = self.summary.viewport().width()
        rows = sum(1 + metrics.horizontalAdvance(line) // max(1, width) for line in lines)
        wanted = min((rows + 1) * metrics.lineSpacing(), round(_MOST_SUMMARY * (own + other)))
        if wanted > own:
            self.setSizes([wanted, own + other - wanted])

    def _draw(self) -> None:
        sample = max(0, self.samples.currentIndex().row())
        chart = sample_chart(self._preview.dataset, sample) if self._preview else None
        self.chart.show_chart(chart)

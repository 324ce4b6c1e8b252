"""The findings in words, beside the cube."""

from collections.abc import Sequence

from PySide6.QtCore import QMargins, QRect, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QPainter, QPen
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ...engine.findings.results import THESE_ONLY, Findings
from ...engine.reporting.finding_words import TESTED, cautions, describe_nothing, statements
from ..state.selection import SelectionModel
from ..widgets.basic import STRETCH, action_button, button, column, described, label, row, tip
from ..widgets.table import Index

_MOST_LISTED = 300
_MARGINS, _WRAPPED = QMargins(3, 0, 3, 0), Qt.TextFlag.TextWordWrap.value


class _WholeSentence(QStyledItemDelegate):
    """Qt measures wrapped text in one way and draws it in another, and can then cut it short."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = self._view.viewport().width() - 2 * self._view.spacing()
        room = QRect(0, 0, width, 0).marginsRemoved(_MARGINS)
        height = self._view.fontMetrics().boundingRect(room, _WRAPPED, index.data()).height()
        return QSize(width, height + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        palette, chosen = option.palette, option.state & QStyle.StateFlag.State_Selected
        if chosen:
            painter.fillRect(option.rect, palette.highlight())
        painter.setPen((palette.highlightedText() if chosen else palette.text()).color())
        painter.drawText(option.rect.marginsRemoved(_MARGINS), _WRAPPED, index.data())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(painter.pen().color(), 0, Qt.PenStyle.DotLine))
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))


class FindingsList(QWidget):
    def __init__(self, selection: SelectionModel, exports: Sequence[QAction]) -> None:
        super().__init__()
        self._selection = selection
        self._findings: Findings | None = None
        self.list = described(QListWidget(), "Findings")
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setItemDelegate(_WholeSentence(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.itemSelectionChanged.connect(self._choose)
        self.note = label(size=0.92, muted=True)
        self.show_all = button("Show all", self.list.clearSelection, "Let go of the chosen one.")
        footer = row(self.show_all, STRETCH, *map(action_button, exports))
        self.setLayout(column(self.list, self.note, footer, margin=4, spacing=4, grow=self.list))
        selection.changed.connect(self._follow)
        self._follow()

    def _choose(self) -> None:
        chosen = self.list.selectedItems()
        self._selection.select(finding=self.list.row(chosen[0]) if chosen else None)

    def _follow(self) -> None:
        workflow, chosen = self._selection.workflow, self._selection.current.finding
        findings = workflow.current_findings
        with QSignalBlocker(self.list):
            if findings is not self._findings:
                self._findings = findings
                self._fill(findings)
            if chosen is None:
                self.list.clearSelection()
            else:
                self.list.setCurrentRow(chosen)
        self.show_all.setEnabled(chosen is not None)
        if findings is None:
            stale = "Out of date: settings have changed. " * bool(workflow.findings)
            advice = "Press Run all to see what the data show."
            self.note.setText(stale + (advice if workflow.dataset else "Findings need the data."))

    def _fill(self, findings: Findings | None) -> None:
        self.list.clear()
        self.note.setToolTip("")
        if findings is None:
            return
        told = statements(findings)
        for each in told[:_MOST_LISTED]:
            item = QListWidgetItem(each.text, self.list)
            item.setToolTip(
                tip(f"Size {each.size:.2f} (a correlation); corrected p = {each.p:.2g}.")
            )
        if not told:
            QListWidgetItem(describe_nothing(findings), self.list).setFlags(
                Qt.ItemFlag.ItemIsEnabled
            )
        more = f"{len(told) - _MOST_LISTED:,} more are in the table. " * (len(told) > _MOST_LISTED)
        few = THESE_ONLY in findings.how_tested
        short = f"{more}Click one for its evidence. {THESE_ONLY if few else TESTED}"
        self.note.setText(short if told else " ".join(findings.how_tested))
        self.note.setToolTip(tip(" ".join(cautions(findings))))

"""A read-only table that stays quick with very many rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView

from ...engine.reporting.prediction_tables import DETAILS, csv_text, is_share
from .basic import tip
from .glossary import meaning_of

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_FEW_ROWS = 5  # such a table has no height to spare
_LONG_HEADING = 14  # letters, beyond which it is wider than the numbers under it


class _Columns(QAbstractTableModel):
    def __init__(self, bold_first_row: bool) -> None:
        super().__init__()
        self.columns: list[tuple[str, Any]] = []
        self.bold_first_row = bold_first_row
        self.shares: set[int] = set()  # the columns that are shown in per cent
        self.broken: set[int] = set()  # the headings that take two lines

    def break_headings(self, places: set[int]) -> None:
        if places != self.broken:
            self.broken = places
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self.columns) - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns[0][1]) if self.columns else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _DISPLAY:
            value = self.columns[index.column()][1][index.row()]
            if isinstance(value, float | np.floating):
                form = ".1%" if index.column() in self.shares else ".5g"
                return "" if np.isnan(value) else format(value, form)
            return "" if value is None else str(value)
        if role == _FONT and self.bold_first_row and index.row() == 0:
            font = QFont()
            font.setBold(True)
            return font
        if role == _TIP and self.bold_first_row and index.column() == 0:
            return tip(meaning_of(str(self.columns[0][1][index.row()])))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        name = self.columns[section][0]
        if role == _TIP and self.bold_first_row:  # other tables' headings may be the user's own
            return tip(meaning_of(name))
        shown = name.replace(" ", "\n", 1) if section in self.broken else name
        return shown if role == _DISPLAY else None


_DISPLAY, _FONT = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.FontRole)
_TIP = int(Qt.ItemDataRole.ToolTipRole)


class Table(QTableView):
    def __init__(self, name: str, bold_first_row: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._model = _Columns(bold_first_row)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setResizeContentsPrecision(12)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setStretchLastSection(True)

    def show_predictions(self, columns: dict[str, Any]) -> None:
        """In brief. An export has every column."""
        shown = {name: cells for name, cells in columns.items() if name not in DETAILS}
        self.show_columns(shown, [place for place, name in enumerate(shown) if is_share(name)])

    def show_columns(self, columns: dict[str, Any], shares: Sequence[int] = ()) -> None:
        self._model.beginResetModel()
        self._model.shares = set(shares)
        self._model.columns = list(columns.items())
        self._model.endResetModel()
        self._fit()

    def show_rows(self, rows: Sequence[Sequence[object]]) -> None:
        """The first row is the header."""
        self.show_columns({str(name): cells for name, *cells in zip(*rows, strict=True)})

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.wordWrap() and event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        """If words may wrap, columns give up the room that is lacking, and rows grow."""
        header, places = self.horizontalHeader(), range(self._model.columnCount())
        is_list = not self.wordWrap() and self._model.rowCount() > _FEW_ROWS
        names = [name for name, _ in self._model.columns] * is_list
        self._model.break_headings({n for n, name in enumerate(names) if len(name) > _LONG_HEADING})
        self.resizeColumnsToContents()
        # Only the first rows are measured, and later numbers may be longer.
        longest = self.fontMetrics().horizontalAdvance("-0.00000") + 8
        for place, (_, cells) in enumerate(self._model.columns):
            if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
                self.setColumnWidth(place, max(longest, self.columnWidth(place)))
        if not self.wordWrap():
            return
        wanted = [max(self.sizeHintForColumn(n), header.sectionSizeHint(n)) for n in places]
        phrases = [sum(" " in str(cell) for cell in cells) for _, cells in self._model.columns]
        for place in sorted(places[1:], key=phrases.__getitem__):  # so that few rows grow
            if sum(wanted) > self.viewport().width():
                self._model.break_headings({*self._model.broken, place})
                halved = self.fontMetrics().height() + wanted[place] // 2
                wanted[place] = min(wanted[place], max(header.sectionSizeHint(place), halved))
                self.setColumnWidth(place, wanted[place])
        self.resizeRowsToContents()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        chosen = sorted(index.row() for index in self.selectionModel().selectedRows())
        header = [name for name, _ in self._model.columns]
        rows = [[cells[row] for _, cells in self._model.columns] for row in chosen]
        QGuiApplication.clipboard().setText(csv_text([header, *rows], "\t"))

"""Shows what each column of a table is for, and lets the user change it."""

from typing import get_args

from PySide6.QtCore import QItemSelectionModel, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from ...common.settings import declared_settings
from ...engine.data.recipe import ROLES, DatePart, Reading, Role
from ...engine.importing.detect.roles import ColumnRoles
from ...engine.importing.tables.date_parts import calendar_part
from ...engine.importing.tables.datetimes import clock_of
from ..widgets.basic import Choice, boxed, column, described, label, row
from ..widgets.table import Table

_HELP: dict[Role, str] = {
    "input": "Changes over time, and enters the cube. Rows within one step are averaged.",
    "total": "An input whose rows within one step are added up, such as rain.",
    "target": "What the model should predict.",
    "time": "When each row was measured. Year and week, or date and time, go together.",
    "subject": "Whose row it is. Tables are joined on it, and no window spans two.",
    "centre": "A hospital, farm or year whose subjects are alike. Validation holds out each whole.",
    "person": "Whose each visit or recording is. Validation keeps a person's together.",
    "trial": "Tells apart several series of one subject.",
    "static": "One value for each subject or site, such as age.",
    "names": "In a table with one row per measurement: what was measured.",
    "values": "In a table with one row per measurement: the result.",
    "event": "In a table that lists events: when each happened. For case-crossover.",
    "threshold": "The level of the target above which to warn, for each site or each row.",
    "latitude": "Places a site in the cube when sites are side by side.",
    "longitude": "Places a site in the cube when sites are side by side.",
    "ignore": "The model never sees it.",
}


class ColumnsEditor(QWidget):
    assigned = Signal(list, str)  # columns, and their new role
    table_chosen = Signal()
    edited = Signal(str, object)  # a path in the recipe, and its new value

    def __init__(self) -> None:
        super().__init__()
        self._all_roles: list[ColumnRoles] = []
        self._names: list[str] = []
        self.table = Choice(help="Files with the same columns are read as one table.")
        self.table.on_change(self._change_table)
        self.list = Table("Columns")
        self.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.role = Choice(ROLES, "What the selected columns are for.")
        self.role.setMaxVisibleItems(len(ROLES))
        self.role.activated.connect(lambda: self.assigned.emit(self._selected(), self.role.value()))
        self._meaning = label(muted=True)
        self._meaning.setMinimumHeight(3 * self.fontMetrics().height())
        self._reading, declared = Reading(), dict(declared_settings(Reading))
        parts = {"": "None"} | {part: part.capitalize() for part in get_args(DatePart)}
        self.part = Choice(parts, declared["parts"].help)
        self.part.activated.connect(lambda: self._edit("parts", self.part.value()))
        self.missing = described(QLineEdit(), "Missing in this column", declared["missing_in"].help)
        self.missing.editingFinished.connect(self._edit_missing)
        self._part = boxed(row(("Part of the date", self.part), grow=self.part))
        self._missing = boxed(row(("Missing in this column", self.missing), grow=self.missing))
        table = row(("Table", self.table), grow=self.table)
        role = row(("Use as", self.role), grow=self.role)
        self.setLayout(
            column(
                table,
                self.list,
                role,
                self._part,
                self._missing,
                self._meaning,
                margin=8,
                grow=self.list,
            )
        )

    @property
    def table_roles(self) -> ColumnRoles | None:
        return self._all_roles[self.table.value()] if self._all_roles else None

    def show_roles(self, all_roles: list[ColumnRoles], reading: Reading) -> None:
        self._all_roles, self._reading = all_roles, reading
        self.table.offer(dict(enumerate(table_roles.table.title for table_roles in all_roles)))
        self._list(self._selected())

    def _change_table(self) -> None:
        self._list([])
        self.table_chosen.emit()

    def _list(self, selected: list[str]) -> None:
        table_roles, scrolled = self.table_roles, self.list.verticalScrollBar().value()
        roles = table_roles.columns.roles if table_roles else {}
        self._names = list(roles)
        uses = [ROLES[role] for role in roles.values()]
        self.list.show_columns({"Column": self._names, "Used as": uses})
        self.list.setColumnWidth(0, min(self.list.columnWidth(0), self.list.width() * 3 // 5))
        flags = QItemSelectionModel.SelectionFlag
        for place, name in enumerate(self._names):
            if name in selected:
                index = self.list.model().index(place, 0)
                self.list.selectionModel().setCurrentIndex(index, flags.Select | flags.Rows)
        self.list.verticalScrollBar().setValue(scrolled)
        self._show_selection()

    def _selected(self) -> list[str]:
        return [self._names[index.row()] for index in self.list.selectionModel().selectedRows()]

    def _edit(self, name: str, value: str) -> None:
        by_column = getattr(self._reading, name) | dict.fromkeys(self._selected(), value)
        self.edited.emit(f"reading.{name}", {key: each for key, each in by_column.items() if each})

    def _edit_missing(self) -> None:
        if self.missing.isModified():
            self.missing.setModified(False)
            self._edit("missing_in", self.missing.text())

    def _show_details(self, name: str) -> None:
        roles = self.table_roles
        role = roles.roles[name] if roles and name else None
        self._part.setVisible(
            role == "time" and roles is not None and not clock_of(roles.table, name)
        )
        self.part.show_value(self._reading.parts.get(name) or calendar_part(name) or "")
        self._missing.setVisible(role in ("input", "total", "target", "static"))
        self.missing.setText(self._reading.missing_in.get(name, ""))

    def _show_selection(self) -> None:
        selected, table_roles = self._selected(), self.table_roles
        self.role.setEnabled(bool(selected))
        self._show_details(selected[0] if len(selected) == 1 else "")
        if not selected or table_roles is None:
            self._meaning.setText("Select one or more columns to change what they are for.")
            return
        role, reason = table_roles.roles[selected[0]], table_roles.reasons.get(selected[0])
        self.role.show_value(role)
        self._meaning.setText(_HELP[role] + (f" Best left out: {reason}." if reason else ""))

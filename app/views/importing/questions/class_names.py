"""Renames classes. Those that get one name become one."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from ...widgets.basic import caption, column, dialog_buttons, label, scrolling

_ADVICE = "Type another name for any label. Labels with the same name become one class."


class ClassNamesDialog(QDialog):
    renamed = Signal(object)  # the new name of each label that has one

    def __init__(self, parent: QWidget, labels: Sequence[str], names: Mapping[str, str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rename or merge classes")
        self.fields = {each: QLineEdit(names.get(each, each)) for each in labels}
        form = QFormLayout()
        for each, field in self.fields.items():
            form.addRow(caption(each, field), field)
        self.setLayout(column(label(_ADVICE), scrolling(form), dialog_buttons(self), margin=12))
        self.accepted.connect(self._announce)
        self.finished.connect(self.deleteLater)

    def _announce(self) -> None:
        typed = {each: field.text().strip() for each, field in self.fields.items()}
        self.renamed.emit({each: name for each, name in typed.items() if name not in ("", each)})

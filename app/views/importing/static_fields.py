"""Fields for the static variables that a new person's files do not give."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from ...engine.studies.similarity import is_numeric
from ...engine.utils.arrays import Array
from ..widgets.basic import STRETCH, Choice, boxed, column, row

_PER_ROW = 4


class StaticFields(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QLineEdit | Choice] = {}
        self._content = QWidget()
        self._layout = column(self._content)
        self.setLayout(self._layout)

    def ask_for(self, traits: dict[str, Array]) -> None:
        """`traits` hold the values of the people already known."""
        self.fields = {name: _field(values) for name, values in traits.items()}
        for field in self.fields.values():
            changed = field.currentIndexChanged if isinstance(field, Choice) else field.textChanged
            changed.connect(lambda: self.edited.emit())
        pairs = [boxed(row((name, field))) for name, field in self.fields.items()]
        rows = [row(*pairs[n : n + _PER_ROW], STRETCH) for n in range(0, len(pairs), _PER_ROW)]
        self._content.hide()
        self._content.deleteLater()
        self._content = boxed(column(*rows))
        self._layout.addWidget(self._content)
        self.setVisible(bool(traits))

    def typed(self) -> dict[str, str]:
        texts = {
            name: field.value() if isinstance(field, Choice) else field.text().strip()
            for name, field in self.fields.items()
        }
        return {name: text for name, text in texts.items() if text}


def _field(values: Array) -> QLineEdit | Choice:
    if is_numeric(values):
        return QLineEdit(placeholderText="a number")
    return Choice({"": "Choose…"} | {name: name for name in np.unique(values).tolist() if name})

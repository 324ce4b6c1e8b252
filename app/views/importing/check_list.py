"""A list of things to tick."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from ..widgets.basic import described


class CheckList(QListWidget):
    ticked = Signal(list)

    def __init__(self, name: str, help: str) -> None:
        super().__init__()
        described(self, name, help)
        self._options: dict[str, str] = {}
        self.itemChanged.connect(self._announce)

    def offer(self, options: Mapping[str, str], chosen: Collection[str]) -> None:
        """`options` gives each value's label."""
        with QSignalBlocker(self):
            if options != self._options:
                self._options = dict(options)
                self.clear()
                for text in options.values():
                    QListWidgetItem(text, self)
            for place, value in enumerate(options):
                state = Qt.CheckState.Checked if value in chosen else Qt.CheckState.Unchecked
                self.item(place).setCheckState(state)

    def _announce(self) -> None:
        states = {value: self.item(place).checkState() for place, value in enumerate(self._options)}
        self.ticked.emit([value for value in states if states[value] == Qt.CheckState.Checked])

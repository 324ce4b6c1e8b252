"""The first thing a user sees: open data, recent files and examples."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from ...engine.importing.examples import EXAMPLES
from ..widgets.basic import STRETCH, boxed, button, column, label, row
from ..widgets.file_dialogs import recent_files


class StartPage(QWidget):
    example_chosen = Signal(object)
    path_chosen = Signal(object)

    def __init__(self, openers: list[QAction]) -> None:
        super().__init__()
        self._recent = column()
        own = _section("Your own data")
        for action in filter(QAction.isEnabled, openers):  # the others need open data
            own.addLayout(_offer(action.iconText(), action.statusTip(), action.trigger))
        own.addWidget(label("You can also drop a folder or file on this window.", muted=True))
        examples = _section("Try an example")
        for example in EXAMPLES:
            examples.addLayout(_offer(example.title, example.description, self._choosing(example)))
        recent = _section("Recent")
        recent.addLayout(self._recent)
        sections = row()
        sections.setSpacing(36)
        for section in (own, examples, recent):
            section.addStretch()
            sections.addLayout(section, 1)
        page = column(
            label("NeuCube GUI", size=2.4, bold=True),
            label(
                "Train a 3D spiking network on your time series, and see what it learned.", size=1.2
            ),
            sections,
            label("For research, not for diagnosis. Your data stay on this computer.", muted=True),
        )
        page.insertSpacing(2, 28)
        page.insertSpacing(4, 28)
        middle = boxed(page)
        middle.setMaximumWidth(1040)
        across = row(STRETCH, middle, STRETCH)
        across.setStretch(1, 100)
        self.setLayout(column(STRETCH, across, STRETCH, STRETCH, margin=24))

    def _choosing(self, example: object) -> Callable[[], None]:
        return lambda: self.example_chosen.emit(example)

    def showEvent(self, event: QShowEvent) -> None:
        self.list_recent()

    def list_recent(self) -> None:
        while (item := self._recent.takeAt(0)) is not None:
            if (widget := item.widget()) is not None:
                widget.deleteLater()
        for path in recent_files():
            self._recent.addWidget(self._recent_button(path))
        if not self._recent.count():
            self._recent.addWidget(label("Files that you open will be listed here.", muted=True))

    def _recent_button(self, path: Path) -> QPushButton:
        name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 260)
        return button(name, lambda: self.path_chosen.emit(path), str(path))


def _section(title: str) -> QBoxLayout:
    layout = column(label(title, size=1.25, bold=True))
    layout.setSpacing(12)
    return layout


def _offer(title: str, description: str, action: Callable[[], object]) -> QBoxLayout:
    opener = button(title, action)
    opener.setMinimumHeight(36)
    layout = column(opener, label(description, muted=True))
    layout.setSpacing(3)
    return layout

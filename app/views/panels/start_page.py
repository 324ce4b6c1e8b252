"""The first thing a user sees: open data, recent files and examples."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from ...engine.importing.examples import EXAMPLES
from ..widgets.basic import STRETCH, Part, boxed, button, column, label, row
from ..widgets.file_dialogs import recent_files


class StartPage(QWidget):
    example_chosen = Signal(object)
    path_chosen = Signal(object)

    def __init__(self, openers: list[QAction]) -> None:
        super().__init__()
        self._recent = column()
        own = [
            _offer(action.iconText(), action.statusTip(), action.trigger)
            for action in filter(QAction.isEnabled, openers)  # the others need open data
        ]
        hint = label("You can also drop a folder or file on this window.", muted=True)
        examples = [
            _offer(example.title, example.description, partial(self.example_chosen.emit, example))
            for example in EXAMPLES
        ]
        sections = row(spacing=36)
        sections.addLayout(_section("Your own data", *own, hint), 1)
        sections.addLayout(_section("Try an example", *examples), 1)
        sections.addLayout(_section("Recent", self._recent), 1)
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

    def showEvent(self, event: QShowEvent) -> None:
        while (item := self._recent.takeAt(0)) is not None:
            if (widget := item.widget()) is not None:
                widget.deleteLater()
        for path in recent_files():
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 260)
            self._recent.addWidget(button(name, partial(self.path_chosen.emit, path), str(path)))
        if not self._recent.count():
            self._recent.addWidget(label("Files that you open will be listed here.", muted=True))


def _section(title: str, *parts: Part) -> QBoxLayout:
    layout = column(label(title, size=1.25, bold=True), *parts, spacing=12)
    layout.addStretch()
    return layout


def _offer(title: str, description: str, action: Callable[[], object]) -> QBoxLayout:
    opener = button(title, action)
    opener.setMinimumHeight(36)
    return column(opener, label(description, muted=True), spacing=3)

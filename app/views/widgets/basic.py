"""Small building blocks. Text given to them is never read as markup."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from .theme import ORANGE

STRETCH = None
Part = QWidget | QLayout | None


def tip(text: str) -> str:
    """A tooltip that wraps."""
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>" if text else ""


def label(text: str = "", *, size: float = 1, bold: bool = False, muted: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(True)
    font = made.font()
    font.setPointSizeF(font.pointSizeF() * size)
    font.setBold(bold)
    made.setFont(font)
    if muted:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return made


def caption(text: str, buddy: QWidget) -> QLabel:
    """The name of a control, for the eye and for screen readers."""
    made = label(text)
    made.setWordWrap(False)
    made.setToolTip(buddy.toolTip())
    buddy.setAccessibleName(text)
    return made


def button(
    text: str, action: Callable[[], object], help: str = "", main: bool = False
) -> QPushButton:
    made = _MainButton() if main else QPushButton()
    made.setText(text.replace("&", "&&"))
    made.setToolTip(tip(help))
    made.setAutoDefault(False)
    made.clicked.connect(lambda: after_typing(action))
    return made


def after_typing(action: Callable[[], object]) -> None:
    """A number that is still being typed counts first: a shortcut does not move the focus."""
    if isinstance(box := QApplication.focusWidget(), QAbstractSpinBox):
        box.interpretText()
    action()


class _MainButton(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.setStyleSheet(
            "QPushButton { background: #1f6fb8; color: white; font-weight: bold; padding: 6px 14px;"
            " border: 2px solid transparent; border-radius: 4px }"
            "QPushButton:hover { background: #185c9b }"
            f"QPushButton:focus {{ border-color: {ORANGE} }}"
            "QPushButton:disabled { background: #8d96a1 }"
        )


class Choice(QComboBox):
    """A drop-down list of values, each with a label."""

    def __init__(self, options: Mapping[Any, str] | None = None, help: str = "") -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setToolTip(tip(help))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.offer(options or {})

    def offer(self, options: Mapping[Any, str]) -> None:
        """Replaces the options, keeping the chosen one if it is still there."""
        chosen = self.value()
        with QSignalBlocker(self):
            self._values = list(options)
            self.clear()
            self.addItems(list(options.values()))
        self.setMinimumContentsLength(min(15, max(map(len, options.values()), default=5) * 3 // 4))
        self.show_value(chosen)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def show_value(self, value: Any) -> None:
        """Changes the choice without announcing it."""
        if value in self._values:
            with QSignalBlocker(self):
                self.setCurrentIndex(self._values.index(value))

    def on_change(self, action: Callable[[], object]) -> "Choice":
        self.currentIndexChanged.connect(lambda: action())
        return self

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change what passes under the pointer


class Banner(QFrame):
    """A message that stays until it is dealt with."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.message, margin=6)
        layout.setStretch(0, 1)
        if closable:
            layout.addWidget(button("Dismiss", self.hide))
        self.setLayout(layout)
        self.hide()

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        tint = QColor(ORANGE)
        tint.setAlpha(70)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tint)


def row(*parts: Part, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin)


def column(*parts: Part, margin: int = 0, grow: Part = None) -> QBoxLayout:
    layout = _filled(QVBoxLayout(), parts, margin)
    if grow is not None:
        layout.setStretch(parts.index(grow), 1)
    return layout


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(content)
    return area


def side_by_side(left: QWidget, right: QWidget, share: float) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False)
    for place, (widget, size) in enumerate(((left, share), (right, 1 - share))):
        splitter.addWidget(widget)
        splitter.setStretchFactor(place, round(10 * size))
    splitter.setSizes([round(10_000 * share), round(10_000 * (1 - share))])
    return splitter


def sidebar(*controls: tuple[str, QWidget] | QWidget) -> QWidget:
    """A narrow column of controls, each under its name if it has one."""
    layout = column()
    layout.setSpacing(3)
    for control in controls:
        for part in (caption(*control), control[1]) if isinstance(control, tuple) else (control,):
            layout.addWidget(part)
    layout.addStretch()
    widget = boxed(layout)
    widget.setFixedWidth(9 * widget.fontMetrics().height())
    return widget


def tick_box(text: str, action: Callable[[], object], help: str) -> QCheckBox:
    made = QCheckBox(text.replace("&", "&&"))
    made.setToolTip(tip(help))
    made.toggled.connect(lambda: action())
    return made


def action_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return made


def dialog_buttons(dialog: QDialog) -> QDialogButtonBox:
    buttons = QDialogButtonBox(
        QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
    )
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def ask(
    parent: QWidget, text: str, answers: QMessageBox.StandardButton
) -> QMessageBox.StandardButton:
    box = QMessageBox(QMessageBox.Icon.Warning, "NeuCube GUI", text, answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = QMessageBox.StandardButton(box.exec())
    box.deleteLater()
    return answer


def is_theme_change(event: QEvent) -> bool:
    return event.type() == QEvent.Type.PaletteChange


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout

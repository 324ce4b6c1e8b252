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
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSlider,
    QSplitter,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...common.errors import without_options
from .theme import ORANGE

_MAIN_BUTTON = (
    "QPushButton { background: #1f6fb8; color: white; font-weight: bold; padding: 6px 14px;"
    " border: 2px solid transparent; border-radius: 4px }"
    "QPushButton:hover { background: #185c9b }"
    f"QPushButton:focus {{ border-color: {ORANGE} }}"
    "QPushButton:disabled { background: #8d96a1 }"
)
_ACROSS = Qt.Orientation.Horizontal


STRETCH = None
Content = QWidget | QLayout
Part = Content | tuple[str, QWidget] | None  # a pair is a control with its caption


def tip(text: str) -> str:
    """A tooltip that wraps."""
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>" if text else ""


def label(text: str = "", *, size: float = 1, bold: bool = False, muted: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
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


def described[Widget: QWidget](widget: Widget, name: str, help: str = "") -> Widget:
    """Gives a control without a caption its name for screen readers, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help))
    return widget


def button(
    text: str, action: Callable[[], object], help: str = "", main: bool = False
) -> QPushButton:
    made = QPushButton(text.replace("&", "&&"), autoDefault=False)
    if main:
        made.setStyleSheet(_MAIN_BUTTON)
    made.setToolTip(tip(help))
    made.clicked.connect(lambda: after_typing(action))
    return made


def after_typing(action: Callable[[], object]) -> None:
    """A number that is still being typed counts first: a shortcut does not move the focus."""
    if isinstance(box := QApplication.focusWidget(), QAbstractSpinBox):
        box.interpretText()
    action()


class Choice(QComboBox):
    """A drop-down list of values, each with a label."""

    def __init__(
        self, options: Mapping[Any, str] | None = None, help: str = "", name: str = ""
    ) -> None:
        super().__init__()
        self._values: list[Any] = []
        described(self, name, help)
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

    def on_value(self, use: Callable[[Any], object]) -> "Choice":
        return self.on_change(lambda: use(self.value()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change what passes under the pointer


class Banner(QFrame):
    """A message that stays until it is dealt with."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.message, margin=6, grow=self.message)
        if closable:
            layout.addWidget(button("Dismiss", self.hide))
        self.setLayout(layout)
        self.hide()

    def say(self, text: str) -> None:
        self.message.setText(without_options(text))
        self.setVisible(bool(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        tint = QColor(ORANGE)
        tint.setAlpha(70)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tint)


def row(*parts: Part, margin: int = 0, spacing: int = -1, grow: Part = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing, grow)


def column(*parts: Part, margin: int = 0, spacing: int = -1, grow: Part = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing, grow)


def _filled(
    layout: QBoxLayout, parts: tuple[Part, ...], margin: int, spacing: int, grow: Part
) -> QBoxLayout:
    """`grow` is the part that takes the spare room. A `spacing` of -1 is Qt's own."""
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, tuple):
            layout.addWidget(caption(*part))
            layout.addWidget(part[1], int(part[1] is grow))
        elif isinstance(part, QWidget):
            layout.addWidget(part, int(part is grow))
        else:
            layout.addLayout(part, int(part is grow))
    return layout


def boxed(content: Content) -> QWidget:
    """`content` as a widget."""
    if isinstance(content, QWidget):
        return content
    widget = QWidget()
    widget.setLayout(content)
    return widget


def scrolling(content: Content) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(boxed(content))
    return area


def tabbed(pages: Mapping[str, Content]) -> QTabWidget:
    tabs = QTabWidget()
    for title, page in pages.items():
        tabs.addTab(boxed(page), title)
    return tabs


def splitter(
    first: Content, second: Content, sizes: list[int], way: Qt.Orientation = _ACROSS
) -> QSplitter:
    made = QSplitter(way, childrenCollapsible=False)
    made.addWidget(boxed(first))
    made.addWidget(boxed(second))
    made.setSizes(sizes)
    return made


def side_by_side(left: Content, right: Content, share: float = 0.5) -> QSplitter:
    """`left` keeps its `share` of the width as that changes."""
    made = splitter(left, right, [round(10_000 * share), round(10_000 * (1 - share))])
    made.setStretchFactor(0, round(10 * share))
    made.setStretchFactor(1, round(10 * (1 - share)))
    return made


def sidebar(*controls: Part) -> QWidget:
    """A narrow column of controls, each under its name if it has one."""
    widget = boxed(column(*controls, STRETCH, spacing=3))
    widget.setFixedWidth(9 * widget.fontMetrics().height())
    return widget


def tick_box(text: str, action: Callable[[], object], help: str) -> QCheckBox:
    made = QCheckBox(text.replace("&", "&&"))
    made.setToolTip(tip(help))
    made.toggled.connect(lambda: action())
    return made


def slider(name: str, help: str) -> QSlider:
    return described(QSlider(_ACROSS), name, help)


def text_pane(name: str) -> QPlainTextEdit:
    return described(QPlainTextEdit(readOnly=True, tabChangesFocus=True), name)


def tool_button(text: str, help: str) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setText(text)
    made.setToolTip(tip(help))
    return made


def action_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    return made


def dialog_buttons(dialog: QDialog) -> QDialogButtonBox:
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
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


def agrees(parent: QWidget, question: str) -> bool:
    choices = QMessageBox.StandardButton
    return ask(parent, question, choices.Yes | choices.No) == choices.Yes


def is_theme_change(event: QEvent) -> bool:
    return event.type() == QEvent.Type.PaletteChange

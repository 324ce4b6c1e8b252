"""The button that halts the motors. It is never disabled."""

from PySide6.QtWidgets import QPushButton

from ..widgets.basic import button
from .state import HeadLink


def stop_button(link: HeadLink) -> QPushButton:
    made = button("Stop", link.stop, "Halt the motors at once (Esc).", main=True)
    made.setStyleSheet(
        made.styleSheet()
        + "QPushButton { background: #c0391b } QPushButton:hover { background: #9e2f16 }"
    )
    return made

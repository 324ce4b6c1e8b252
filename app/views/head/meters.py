"""How loud each ear hears."""

from PySide6.QtWidgets import QProgressBar, QWidget

from ...hardware.control.head import Status
from ..widgets.basic import caption, row, tip
from .state import HeadLink

_FLOOR_DB, _CLIPPING_DB, _FALL_DB = -70, -0.1, 2


class Meters(QWidget):
    def __init__(self, link: HeadLink) -> None:
        super().__init__()
        self.bars = [QProgressBar(minimum=_FLOOR_DB, maximum=0, value=_FLOOR_DB) for _ in "LR"]
        self.setLayout(layout := row())
        for bar, ear in zip(self.bars, ("Left ear", "Right ear"), strict=True):
            bar.setToolTip(tip("The peak level. Speech should fill about two thirds of the bar."))
            bar.setFormat("")
            layout.addWidget(caption(ear, bar))
            layout.addWidget(bar, 1)
        link.sensed.connect(self._show)

    def _show(self, status: Status) -> None:
        for bar, level in zip(self.bars, status.levels, strict=True):
            falling = bar.value() - _FALL_DB if "microphones" in status.parts else _FLOOR_DB
            bar.setValue(min(0, max(round(level), falling, _FLOOR_DB)))
            bar.setFormat("Too loud" if level > _CLIPPING_DB else "")

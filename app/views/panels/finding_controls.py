"""Picks the findings that the cube shows: by band or lag, or moment by moment."""

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from ...engine.findings.results import Findings
from ..cube.finding_scene import Focus, foci
from ..widgets.basic import Choice, row, slider, tool_button

_FRAMES, _FRAME_MILLISECONDS = 48, 110


class FindingControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._findings: Findings | None = None
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self.focus = Choice({Focus(): "All findings"}, "Show one band, lag or class.", "Focus")
        self.focus.on_change(self.changed.emit)
        self.play = tool_button("Play", "Show the effects moment by moment, if any has a time.")
        self.play.clicked.connect(lambda: self._set_playing(not self._timer.isActive()))
        self.time = slider("Time", "The moment whose effects are shown. Far left is all times.")
        self.time.setRange(-1, -1)
        self.time.setMinimumWidth(50)
        self.time.valueChanged.connect(self.changed)
        self._timer.timeout.connect(self._advance)
        self.setLayout(row(self.focus, self.play, self.time, spacing=2, grow=self.time))

    @property
    def moment(self) -> int | None:
        return None if self.time.value() < 0 else self.time.value()

    def follow(self, findings: Findings | None) -> None:
        if findings is not None and findings is not self._findings:
            self._set_playing(False)
            self.focus.offer(foci(findings))
            self.reset()
            with QSignalBlocker(self.time):
                self.time.setMaximum(findings.time_points - 1)
            points = findings.time_points
            timed = any(effect.stop - effect.start < points for effect in findings.effects)
            for control in (self.play, self.time):
                control.setEnabled(timed)
        self._findings = findings

    def reset(self) -> None:
        self.focus.show_value(Focus())
        with QSignalBlocker(self.time):
            self.time.setValue(-1)

    def _advance(self) -> None:
        later = self.time.value() + max(1, self.time.maximum() // _FRAMES)
        self.time.setValue(later if later <= self.time.maximum() else -1)
        self._set_playing(self.moment is not None)

    def _set_playing(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else "Play")
        (self._timer.start if playing else self._timer.stop)()

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)
